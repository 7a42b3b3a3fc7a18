"""Lets the reads of some random histories lag."""

import random

from localaws.account import LocalAws
from localaws.past import LINKED_SERVICES
from localaws.services import api

LAG_SECONDS = (2, 7, 14)
"""The provider allows for less than 15."""


def lag_in_every_fifth_history(aws: LocalAws, seed: int) -> None:
    """About half of the reads then lag, each by its own time."""
    if seed % 5 != 1:
        return
    chance = random.Random(f"lags {seed}")
    for service in LINKED_SERVICES:
        for operation in api.service(service).operation_names:
            if aws.gateway.can_lag(service, operation) and chance.random() < 0.5:
                aws.gateway.lag(chance.choice(LAG_SECONDS), operation)


def let_lags_pass(aws: LocalAws) -> None:
    """For what takes longer than any lag on AWS and no time here, such as starting a stack update."""
    if aws.gateway.has_lags:
        aws.clock.advance(max(LAG_SECONDS) + 1)
