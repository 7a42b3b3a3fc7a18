"""Judges a run with a fault against the run without any."""

from contract.scenarios import Scenario
from contract.states import Difference, differences
from contract.sweep import FATAL, Fault, Outcome

ROLLED_BACK = ("ROLLBACK_COMPLETE", "UPDATE_ROLLBACK_COMPLETE")


def judge(scenario: Scenario, fault: Fault, outcome: Outcome, clean: Outcome) -> list[str]:
    """What is wrong with the outcome. Each exception to the rule has a function below that explains it."""
    if outcome.status == clean.status:
        wrong = [str(each) for each in differences(outcome.state, clean.state)]
        left = [each for given in outcome.attributes for each in differences(given, clean.attributes[0])]
        wrong += [f"attribute {each}" for each in left if not _could_not_be_read(scenario, each, outcome)]
        if outcome.deployments != clean.deployments:
            wrong.append(f"{outcome.deployments} deployments were made, not {clean.deployments}")
    elif outcome.status in ROLLED_BACK and fault.kind in FATAL:
        left = (
            []
            if _stays_after_traffic_moved(scenario, outcome, clean)
            else differences(outcome.state, outcome.earlier)
        )
        wrong = [str(each) for each in left if not _stays_after_adoption(scenario, each, outcome, clean)]
    else:
        wrong = [f"it should have ended in {clean.status}"]
    if outcome.reason and fault.kind not in FATAL and scenario.ends_in != "UPDATE_ROLLBACK_COMPLETE":
        wrong.append("a passing fault failed a request")
    if outcome.was_stuck and fault.kind not in FATAL:
        wrong.append("a passing fault got the stack stuck")
    cause = {"deny": f"{fault.operation} failed: AccessDenied", "kill": "killed"}.get(fault.kind, "")
    if outcome.reason and cause not in outcome.reason:
        wrong.append("the reason does not name the cause")
    return outcome.problems + wrong


def _is_as_in(clean: Outcome, left: Difference, outcome: Outcome) -> bool:
    return left.path not in {each.path for each in differences(outcome.state, clean.state)}


def _stays_after_adoption(scenario: Scenario, left: Difference, outcome: Outcome, clean: Outcome) -> bool:
    """An adoption that is rolled back releases the resource, but keeps the template's settings that it wrote.

    The rollback is a Delete, and nothing stores what the resource was like before.
    """
    return scenario.title == "adopt" and _is_as_in(clean, left, outcome) and "cfn-bluegreen:" not in left.path


def _stays_after_traffic_moved(scenario: Scenario, outcome: Outcome, clean: Outcome) -> bool:
    """A Create's rollback is a Delete, which leaves the service alone once the traffic has moved."""
    return scenario.name == "EcsDeployment-deploy-on-create" and not differences(outcome.state, clean.state)


def _could_not_be_read(scenario: Scenario, attribute: Difference, outcome: Outcome) -> bool:
    """A group reads its pair only for the pre-flight checks, which a denial turns into a warning."""
    is_of_the_pair = scenario.subject.name == "EcsDeploymentGroup" and "TargetGroup" in attribute.path
    return is_of_the_pair and attribute.found == "" and "AccessDenied" in outcome.warnings
