"""Seeded random histories of the example stack. `--histories N` plays more of them."""

import dataclasses
import random

from e2e.history import STEPS, History
from e2e.lagging_reads import lag_in_every_fifth_history
from e2e.service.history import STEPS as SERVICE_STEPS
from e2e.service.history import ServiceHistory
from localaws.switches import FLIPPED, USUAL

STEPS_IN_A_HISTORY = 12
# Both shapes that CodeDeploy leaves, under both answers to everything else that is uncertain.
WORLDS = [
    dataclasses.replace(preset, weighted_after_shift=weighted)
    for preset in (USUAL, FLIPPED)
    for weighted in (True, False)
]
# The seeds go through the worlds with a native service, then with a custom one, and so on.
STACKS = [(History, STEPS), (ServiceHistory, SERVICE_STEPS)]


def test_no_history_drops_traffic_blocks_a_deployment_or_leaves_anything(make_aws, history_seed):
    aws, chance = make_aws(WORLDS[history_seed % len(WORLDS)]), random.Random(history_seed)
    kind, possible_steps = STACKS[history_seed // len(WORLDS) % len(STACKS)]
    lag_in_every_fifth_history(aws, history_seed)
    history = kind(aws, chance)
    try:
        for step in chance.choices(possible_steps, k=STEPS_IN_A_HISTORY):
            history.play(step)
        history.play(History.stack_deployment)
        history.log.append("delete")
        assert history.stack.delete().status == "DELETE_COMPLETE", history.stack
        assert aws.cloud.leftovers() == []
        aws.verify()
    except Exception as failure:
        steps = "\n".join(f"  {number}. {step}" for number, step in enumerate(history.log, 1))
        replay = f"--first-history {history_seed} --histories 1"
        raise AssertionError(f"Seed {history_seed} ({replay}) failed at the last of:\n{steps}") from failure
