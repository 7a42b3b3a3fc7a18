"""Answers a read as it would have been answered earlier."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from botocore import xform_name

from localaws.errors import AwsError, BadRequest
from localaws.gateway.faults import Fault
from localaws.gateway.journal import Call
from localaws.past import LINKED_SERVICES
from localaws.services.api import Json, clone, is_read

if TYPE_CHECKING:
    from localaws.cloud import Cloud


@dataclass(frozen=True)
class Outcome:
    """A reply or an error. "Not found" is as much an old answer as any other."""

    reply: Json
    error: tuple[str, str, int] | None = None


class Staleness:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self.lags: dict[str, float] = {}

    def prepare(self, operation: str | None, seconds: float = math.inf) -> None:
        """Starts keeping the past of the services that have this read, or of all."""
        services = [name for name in self._cloud.models if self.can_answer_late(name, operation)]
        if not services:
            raise ValueError(f"{operation} is not a read that the local AWS serves")
        with self._cloud.lock:
            for service in services:
                self._cloud.past.keep(service, seconds)

    def set_lag(self, operation: str, seconds: float) -> None:
        self.prepare(operation, seconds)
        self.lags[operation] = seconds

    def perform(self, call: Call, fault: Fault | None) -> Json:
        """Runs one of the provider's calls, under the cloud's lock."""
        lag = self.lags.get(call.operation)
        if call.is_write or not (fault or lag):
            return self._cloud.perform(call.service, call.operation, call.params)
        timeline = self._cloud.past.timeline(call.service)
        if fault:
            timeline.take_picture()
        answer = truth = _outcome(self._cloud, call)
        if fault:
            answer = self._before_changes(call, truth, fault)
        elif lag and (then := timeline.at(self._cloud.now() - lag)):
            answer = _outcome(then, call)
        call.was_stale = answer != truth
        if answer.error:
            raise AwsError(*answer.error)
        return answer.reply

    def can_answer_late(self, service: str, operation: str | None) -> bool:
        model = self._cloud.models[service]
        if service not in LINKED_SERVICES and not hasattr(model, "picture"):
            return False
        return operation is None or (is_read(operation) and hasattr(model, xform_name(operation)))

    def _before_changes(self, call: Call, truth: Outcome, fault: Fault) -> Outcome:
        answer, changes_missed = truth, 0
        for moment in self._cloud.past.timeline(call.service).earlier_moments():
            if changes_missed == fault.changes or moment.until < self._cloud.now() - fault.within:
                break
            earlier = _outcome(moment.open(), call)
            changes_missed += earlier != answer
            answer = earlier
        return answer


def _outcome(cloud: Cloud, call: Call) -> Outcome:
    try:
        return Outcome(clone(cloud.perform(call.service, call.operation, call.params)))
    except BadRequest:
        raise
    except AwsError as error:
        return Outcome({}, (error.code, error.message, error.status))
