"""Seeded random histories of several services in one stack. `--histories N` plays more of them."""

import random

from e2e.fleet import SURGE
from e2e.fleet_history import STEPS, FleetHistory
from e2e.lagging_reads import lag_in_every_fifth_history
from e2e.test_histories import WORLDS

STEPS_IN_A_HISTORY = 3


def test_no_history_drops_traffic_or_a_login_or_keeps_an_instance(make_aws, fleet_history_seed):
    seed = fleet_history_seed
    aws = make_aws(WORLDS[seed % len(WORLDS)], provider_parameters=SURGE)
    chance = random.Random(seed)
    lag_in_every_fifth_history(aws, seed)
    history = FleetHistory(aws, chance)
    try:
        for step in chance.choices(STEPS, k=STEPS_IN_A_HISTORY):
            history.play(step)
        history.log.append("delete")
        assert history.stack.delete().status == "DELETE_COMPLETE", history.stack
        assert aws.cloud.leftovers() == []
        aws.verify()
    except Exception as failure:
        steps = "\n".join(f"  {number}. {step}" for number, step in enumerate(history.log, 1))
        replay = f"--first-history {seed} --histories 1"
        raise AssertionError(f"Seed {seed} ({replay}) failed at the last of:\n{steps}") from failure
