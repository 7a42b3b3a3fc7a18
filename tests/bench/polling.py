"""What watching a deployment costs, and how promptly it answers, on a local AWS that moves by time."""

from collections.abc import Callable
from statistics import mean
from typing import Any, NamedTuple

from bench.fleet import fleet_template
from bench.recording import PAGE_SIZE
from bench.table import print_table
from e2e.deployment.pace import calls_a_minute_in_a_canary, seconds_to_report_crash, seconds_to_report_shift
from localaws.account import LocalAws

SHIFTS = 20
REAL_SECONDS_FOR_A_FLEET = 900


class FleetRelease(NamedTuple):
    seconds: float
    throttled_share: float


def measure_polling() -> None:
    print("Watching a deployment, in simulated time. A task runs after 30 s, and is healthy 30 s later.")
    canary = _in_new_account(calls_a_minute_in_a_canary)
    shift = mean(_in_new_account(seconds_to_report_shift, each / SHIFTS) for each in range(SHIFTS))
    crash = max(_in_new_account(seconds_to_report_crash, lifetime) for lifetime in range(40, 56))
    one, thirty, hundred = (_in_new_account(release_fleet, services) for services in (1, 30, 100))
    rows = [
        ("Calls a minute through a canary's interval", f"{canary:.1f}", "at most 15"),
        ("From an all-at-once shift to the answer, on average", f"{shift:.2f} s", "at most 1.5 s"),
        (
            "From the crash that reaches `MaxFailedTasks` to FAILED, at worst",
            f"{crash:.0f} s",
            "at most 30 s",
        ),
        ("A release of 1 service", f"{one.seconds:.0f} s", ""),
        ("A release of 30 services at once", f"{thirty.seconds:.0f} s", ""),
        ("Its calls that are throttled", f"{thirty.throttled_share:.1%}", "under 10%"),
        ("A release of 100 services at once", f"{hundred.seconds:.0f} s", "under 160 s"),
        ("Its calls that are throttled", f"{hundred.throttled_share:.1%}", ""),
    ]
    print_table(("Measure", "Result", "Goal"), rows)


def release_fleet(aws: LocalAws, services: int) -> FleetRelease:
    """One stack update that gives every service a new image, under rate limits."""
    aws.clock.patience = REAL_SECONDS_FOR_A_FLEET
    aws.cloudformation.parallel = True
    stack = aws.create_stack(fleet_template(services), Image="web:1")
    assert stack.status == "CREATE_COMPLETE", stack
    aws.cloud.settle()
    aws.slow_down()
    aws.gateway.limit_rates()
    began, earlier_calls = aws.clock.now(), len(aws.gateway.journal)
    assert stack.update(Image="web:2").status == "UPDATE_COMPLETE", stack
    calls = aws.gateway.journal[earlier_calls:]
    return FleetRelease(aws.clock.now() - began, mean("Throttl" in call.outcome for call in calls))


def _in_new_account(measure: Callable[..., Any], *arguments: float) -> Any:
    with LocalAws(page_size=PAGE_SIZE) as aws:
        result = measure(aws, *arguments)
        aws.verify()
    return result
