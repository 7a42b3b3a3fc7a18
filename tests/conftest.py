"""Fixtures that put the real binary in a local AWS."""

import gc
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import Any

import pytest

from localaws.account import LocalAws
from localaws.switches import PRESETS, Switches

pytest_plugins = ["contract.options", "e2e.history_options", "switch_option", "terraform_option"]

ACCOUNTS = pytest.StashKey[list[LocalAws]]()
LOG_LINES_SHOWN = 60


def pytest_collection_finish() -> None:
    """The API models and the collected tests live to the end, so the collector need not scan them."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(params=PRESETS)
def switches(request: pytest.FixtureRequest) -> Switches:
    """Runs a test once for each answer to what is uncertain about AWS."""
    return PRESETS[request.param]


@pytest.fixture
def make_aws(request: pytest.FixtureRequest) -> Iterator[Callable[..., LocalAws]]:
    """Takes the arguments of LocalAws. Any violation or unexpected breach fails the test at its end."""
    accounts = request.node.stash.setdefault(ACCOUNTS, [])
    with ExitStack() as cleanup:

        def make(*arguments: Any, **options: Any) -> LocalAws:
            accounts.append(cleanup.enter_context(LocalAws(*arguments, **options)))
            return accounts[-1]

        yield make
        for account in accounts:
            account.verify()


@pytest.fixture
def aws(make_aws: Callable[..., LocalAws], switches: Switches) -> LocalAws:
    """The dynamically linked build, on the fast clock."""
    return make_aws(switches)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Shows, beside a failure, what a user would look at: the stack events and the function's log."""
    report = yield
    if report.failed and report.when == "call":
        for account in item.stash.get(ACCOUNTS, []):
            stacks = [stack for stack in account.cloudformation.stacks if stack is not account.provider]
            events = [str(event) for stack in stacks for event in stack.latest_events]
            log = account.function.log.splitlines()[-LOG_LINES_SHOWN:]
            report.sections += [("stack events", "\n".join(events)), ("function log", "\n".join(log))]
    if report.when == "teardown" and ACCOUNTS in item.stash:
        del item.stash[ACCOUNTS]  # pytest keeps every item until the session ends.
    return report
