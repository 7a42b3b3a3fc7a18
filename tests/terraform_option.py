"""A pytest plugin: tests marked `terraform` need a large download, so they run only with --terraform."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--terraform", action="store_true", help="also run OpenTofu, from .tools/terraform")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "terraform: runs OpenTofu and its AWS provider")


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("terraform") and not item.config.getoption("--terraform"):
        pytest.skip("needs ./build.sh test --terraform")
