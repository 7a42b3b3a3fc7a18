"""The fault sweep's command-line options."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fault sweep")
    group.addoption("--full-sweep", action="store_true", help="try every fault at every call, not a sample")
    group.addoption("--sweep-kinds", help="only these kinds of fault, such as stale,edit")
    group.addoption("--sweep-seed", type=int, default=1, help="chooses the sample")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    runs = sum(value for report in reports for name, value in report.user_properties if name == "faults")
    if runs:
        terminalreporter.write_line(f"The fault sweep made {runs} runs with a fault.")
