"""A pytest plugin that chooses which random histories are played."""

import pytest

USUAL_NUMBERS = {"history_seed": 12, "fleet_history_seed": 2}
"""By the fixture that gives each kind its seed."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--histories", type=int, help="how many random histories of each kind to play")
    parser.addoption("--first-history", type=int, default=0, help="the seed of the first of them")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    first, asked = metafunc.config.getoption("first_history"), metafunc.config.getoption("histories")
    for fixture, usual in USUAL_NUMBERS.items():
        if fixture in metafunc.fixturenames:
            metafunc.parametrize(fixture, range(first, first + (usual if asked is None else asked)))
