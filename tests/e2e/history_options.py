"""A pytest plugin that chooses which random histories are played."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--histories", type=int, default=25, help="how many random histories to play")
    parser.addoption("--first-history", type=int, default=0, help="the seed of the first of them")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "history_seed" in metafunc.fixturenames:
        first = metafunc.config.getoption("first_history")
        metafunc.parametrize("history_seed", range(first, first + metafunc.config.getoption("histories")))
