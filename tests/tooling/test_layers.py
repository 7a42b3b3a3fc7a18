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
        ("handlers/commands", "bluegreen/pair.h", ["handler.h", "resources/types.h", "aws/client.h"]),
        ("runtime/cli", "steps/loop.h", ["handler.h", "cfn/event.h", "commands/report.h"]),
        ("runtime/steps", "aws/client.h", ["handler.h", "cfn/event.h", "services/ecs.h"]),
    ],
)
def test_a_layer_sees_only_those_below_it(compiled, layer, allowed, forbidden):
    assert can_include(compiled, layer, allowed)
    assert [header for header in forbidden if can_include(compiled, layer, header)] == []


def symbols(compiled, which):
    """Pairs of a source file and a name, from one run of nm."""
    sources = {re.search(r" -o (\S+)", each["command"])[1]: file for file, each in compiled.items()}
    listing = subprocess.check_output(["nm", "-gPA", which, *sources], cwd=ROOT / "build/dev", text=True)
    return [(sources[output], name) for output, name in re.findall(r"^(\S+): (\S+)", listing, re.MULTILINE)]


def test_no_files_call_each_other_in_a_circle(compiled):
    homes = {name: file for file, name in symbols(compiled, "--defined-only")}
    uses = {file: set() for file in compiled}
    for file, name in symbols(compiled, "--undefined-only"):
        if name in homes:
            uses[file].add(homes[name])
    assert any(uses.values())
    assert set(graphlib.TopologicalSorter(uses).static_order()) == set(compiled)
