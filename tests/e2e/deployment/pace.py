"""Measures of the watch on one deployment, in simulated time. The tests and the benchmark share them."""

from e2e.deployment.releases import Releases
from localaws.account import LocalAws

LONG_CANARY = "CodeDeployDefault.ECSCanary10Percent15Minutes"
MAX_FAILED_TASKS = 3  # The default.


def calls_a_minute_in_a_canary(aws: LocalAws) -> float:
    site = Releases(aws, DeploymentConfigName=LONG_CANARY)
    aws.slow_down()
    assert site.update(Image="web:2") == "UPDATE_COMPLETE", site.stack
    (began, _), (ended, _) = site.deployments[0].shifts
    return sum(began <= call.time < ended for call in aws.gateway.journal) * 60 / (ended - began)


def seconds_to_report_shift(aws: LocalAws, fraction: float) -> float:
    """`fraction`, from 0 to 1, varies where between two polls the shift falls."""
    site = Releases(aws)
    aws.slow_down(task_boot=30 + 10 * fraction)
    aws.clock.advance(fraction)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE", site.stack
    shifted_at = site.deployments[0].shifted_at
    assert shifted_at
    return answered_at(aws) - shifted_at


def seconds_to_report_crash(aws: LocalAws, lifetime: float) -> float:
    """Tasks that live for more than 30 seconds crash during the canary, when polls are rarest."""
    site = Releases(aws, DeploymentConfigName=LONG_CANARY)
    aws.slow_down()
    aws.cloud.ecs.crash_image("bad", after_seconds=lifetime)
    assert site.update(Image="bad") == "UPDATE_ROLLBACK_COMPLETE", site.stack
    assert "MaxFailedTasks" in site.reason, site.reason
    tasks = site.service.cluster.tasks.values()
    crashes = sorted(task.ending["stoppedAt"] for task in tasks if any(task.exit_codes.values()))
    return answered_at(aws) - float(crashes[MAX_FAILED_TASKS - 1])


def answered_at(aws: LocalAws) -> float:
    """When the first Update of the deployment was answered."""
    updates = (each for each in aws.requests if each.type == "Update")
    return next(each.answers[0].time for each in updates if each.event["LogicalResourceId"] == "Deployment")
