"""A fault at each AWS call in turn. A sample runs by default, and all of it with --full-sweep."""

import random

import pytest

from contract import scenarios, sweep
from contract.ecs_scenarios import ECS_SCENARIOS
from contract.judgement import judge
from localaws.switches import FLIPPED, USUAL

SCENARIOS = scenarios.SCENARIOS | ECS_SCENARIOS
FAULTS_IN_A_SAMPLE = 4


def assert_survives(scenario, switches, choose):
    """`choose` picks from all the scenario's faults. Returns how many it picked."""
    clean = sweep.run(scenario, switches)
    assert (clean.status, clean.reason, clean.problems) == (scenario.ends_in, "", [])
    faults = choose(sweep.faults_of(clean))
    assert faults
    findings = []
    for fault in faults:
        outcome = sweep.run(scenario, switches, fault)
        if wrong := judge(scenario, fault, outcome, clean):
            findings.append(f"{fault}: {outcome.status} {outcome.reason}" + "\n    ".join(["", *wrong]))
    assert not findings, "\n".join(findings)
    return len(faults)


@pytest.mark.parametrize("name", SCENARIOS)
def test_no_fault_leaves_anything_orphaned_or_doubled(name, switches, request):
    def choose(faults):
        if kinds := request.config.getoption("--sweep-kinds"):
            faults = [each for each in faults if {each.kind, each.lagging and "lag"} & set(kinds.split(","))]
        if SCENARIOS[name].only_lags:
            faults = [each for each in faults if each.kind == "lag"]
        if not faults:
            pytest.skip("it has no such fault")
        if request.config.getoption("--full-sweep"):
            return faults
        chance = random.Random(f"{request.config.getoption('--sweep-seed')} {request.node.name}")
        return chance.sample(faults, min(len(faults), FAULTS_IN_A_SAMPLE))

    request.node.user_properties.append(("faults", assert_survives(SCENARIOS[name], switches, choose)))


@pytest.mark.parametrize(
    ("name", "kind", "operation"),
    [
        # A request that backed off wrote after its own rollback.
        ("EcsDeploymentGroup-create", "cancel", "CreateDeploymentGroup"),
        ("BlueGreenListener-update", "cancel", "DescribeServices"),
        ("EcsDeployment-update", "cancel", "CreateDeployment"),
        ("EcsDeployment-surge", "cancel", "SetDesiredCapacity"),
        # A continued rollback stopped its own restoration and began another.
        ("EcsDeployment-restore", "kill", "CreateDeployment"),
        # A rollback gave up at the first denial, and left a rule that no later event would remove.
        ("TargetGroupAssociation-rollback", "deny", "DeleteRule"),
        ("BlueGreenListenerRule-rollback", "deny", "ModifyRule"),
        # An Update that first saw its stack after the rollback had begun was taken for that rollback.
        ("BlueGreenListenerRule-update", "cancel", "DescribeStacks"),
        # A rollback that could not read its stack at once was taken for an Update.
        ("EcsDeployment-rollback", "deny", "DescribeStacks"),
        # CodeDeploy's rollback was too new to be found, and the group was deleted under it.
        ("EcsDeploymentGroup-delete-while-shifting", "stale", "GetDeployment"),
        # A stack's deletion went by one old read, and left an entry on another stack's listener.
        ("TargetGroupAssociation-ecs-delete-while-shifting", "stale", "DescribeRules"),
        # One denial left borrowed instances running.
        ("EcsDeployment-surge", "deny", "TerminateInstanceInAutoScalingGroup"),
    ],
)
def test_a_fault_that_once_did_harm(name, kind, operation, switches):
    def choose(faults):
        return [each for each in faults if (each.kind, each.operation, each.lagging) == (kind, operation, ())]

    assert_survives(SCENARIOS[name], switches, choose)


def lags_of(read):
    return lambda faults: [fault for fault in faults if (fault.kind, fault.lagging) == ("lag", (read,))]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        # Both looks of a rollback saw a picture from before the Update, and it took nothing back.
        ("BlueGreenListener-rollback", "DescribeListeners"),
        ("EcsDeploymentGroup-rollback", "GetDeploymentGroup"),
        # A rollback dropped its claim before what it should have removed could be seen.
        ("TargetRegistration-undo-create", "DescribeTargetHealth"),
        ("TargetGroupAssociation-rollback", "DescribeRules"),
        # One call found what another did not know yet, or no longer knew.
        ("EcsDeployment-restore", "GetDeploymentTarget"),
        ("BlueGreenService-delete", "DescribeServices"),
        # The attributes were those of the release before.
        ("EcsDeployment-update", "DescribeServices"),
    ],
)
def test_a_lag_that_once_did_harm(name, read, switches):
    assert_survives(SCENARIOS[name], switches, lags_of(read))


def test_a_new_group_whose_reply_was_lost_is_found_though_its_tags_lag():
    assert_survives(SCENARIOS["EcsDeploymentGroup-create"], FLIPPED, lags_of("ListTagsForResource"))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        # The cancelled request dropped its claim on a target that it could not see yet.
        ("TargetRegistration-update", "RegisterTargets"),
        ("TargetRegistration-function", "DeregisterTargets"),
        # The rollback closed a loan whose raise it could not see yet.
        ("EcsDeployment-surge", "SetDesiredCapacity"),
        # The rollback counted on the room of an instance that had just been drained.
        ("EcsDeployment-surge", "UpdateContainerInstancesState"),
    ],
)
def test_a_cancel_that_once_did_harm_while_reads_lagged(name, write):
    def choose(faults):
        return [each for each in faults if (each.kind, each.operation) == ("cancel", write) and each.lagging]

    assert_survives(SCENARIOS[name], USUAL, choose)


@pytest.mark.parametrize("name", [name for name, each in SCENARIOS.items() if each.title == "update"])
def test_a_permission_that_stays_missing_does_not_get_an_update_stuck(name):
    """But for a deployment that may not be watched: its rollback cannot tell that the old release is back."""
    operations = {call.operation for call in sweep.run(SCENARIOS[name], USUAL).calls} - {"GetDeployment"}
    for operation in sorted(operations):
        outcome = sweep.run(SCENARIOS[name], USUAL, sweep.Fault("deny", operation, 1, lasts=True))
        assert (outcome.was_stuck, outcome.problems) == (False, []), (operation, outcome.reason)
        assert operation in outcome.reason + outcome.warnings
