"""A pytest plugin that runs each test under one preset of the switches, to keep the usual run short."""

import re
import zlib

import pytest

from localaws.switches import PRESETS


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--both-presets", action="store_true", help="run each test under both presets")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not any(config.getoption(each) for each in ("both_presets", "full_sweep", "keyword")):
        items[:] = filter(_is_its_turn, items)


def _is_its_turn(item: pytest.Item) -> bool:
    preset = item.callspec.params.get("switches") if hasattr(item, "callspec") else None
    if not isinstance(preset, str):
        return True
    test = re.sub("|".join(PRESETS), "", item.nodeid)
    return preset == list(PRESETS)[zlib.crc32(test.encode()) % len(PRESETS)]
