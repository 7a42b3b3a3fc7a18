"""The build keeps the layers apart, and no two files depend on each other."""

import graphlib
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from localaws.account import ROOT


@pytest.fixture(scope="module")
def compiled():
    """The development build's command for each file of the product."""
    commands = json.loads((ROOT / "build/dev/compile_commands.json").read_text())
    by_file = {Path(each["file"]).relative_to(ROOT): each for each in commands}
    return {file: each for file, each in by_file.items() if file.parts[0] in ("runtime", "handlers")}


def can_include(compiled, layer, header):
    command = next(each for file, each in compiled.items() if file.is_relative_to(layer))
    compiler, *words = shlex.split(command["command"])
    paths = [word for word in words if word.startswith("-I")]
    result = subprocess.run(
        [compiler, *paths, "-E", "-x", "c", "-"],
        input=f'#include "{header}"',
        cwd=command["directory"],
        capture_output=True,
        text=True,
        check=False,
    )
    return result.returncode == 0


@pytest.mark.parametrize(
    ("layer", "allowed", "forbidden"),
    [
        ("handlers/services", "aws.h", ["handler.h", "schema.h", "bluegreen/pair.h", "base/log.h"]),
        ("handlers/bluegreen", "services/ecs.h", ["handler.h", "schema.h", "resources/common/claims.h"]),
        ("handlers/resources", "handler.h", ["cfn/event.h", "steps/loop.h"]),
        ("runtime/steps", "aws/client.h", ["handler.h", "cfn/event.h", "services/ecs.h"]),
    ],
)
def test_a_layer_sees_only_those_below_it(compiled, layer, allowed, forbidden):
    assert can_include(compiled, layer, allowed)
    assert [header for header in forbidden if can_include(compiled, layer, header)] == []


def symbols(command, which):
    output = re.search(r" -o (\S+)", command["command"])[1]
    listing = subprocess.check_output(["nm", "-gP", which, output], cwd=command["directory"], text=True)
    return {line.split()[0] for line in listing.splitlines()}


def test_no_files_call_each_other_in_a_circle(compiled):
    homes = {name: file for file, each in compiled.items() for name in symbols(each, "--defined-only")}
    uses = {
        file: {homes[name] for name in symbols(each, "--undefined-only") if name in homes}
        for file, each in compiled.items()
    }
    assert set(graphlib.TopologicalSorter(uses).static_order()) == set(compiled)
