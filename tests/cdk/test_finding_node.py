"""Where scripts/cdk.sh gets Node from, on a machine whose installers are stand-ins."""

import shutil
import subprocess

import pytest

from localaws.account import ROOT

TOOLS = ("cmp", "cp", "ln", "mkdir", "rm", "sort")
SCRIPT = """
set -eu
for each in messages packages tools; do source "scripts/$each.sh"; done
VERSION=1
source scripts/cdk.sh

write_node() {
    mkdir -p "$1"
    printf '#!/bin/sh\\necho %s\\n' "$2" >"$1/node"
    /bin/chmod +x "$1/node"
    cp "$1/node" "$1/npm"
}
need_packages() { [[ $* != *nodejs* ]] || write_node bin "$IN_APT"; }
install_from_conda() { write_node "$1/bin" v22.0.0; }
conda_program() { [[ $CONDA ]]; }

[[ -z $INSTALLED ]] || write_node bin "$INSTALLED"
need_node
node --version
"""


@pytest.mark.parametrize(
    ("installed", "conda", "in_apt", "outcome"),
    [
        ("v18.20.4", "yes", "", "v18.20.4"),
        ("v18.9.0", "yes", "", "v22.0.0"),
        ("", "yes", "", "v22.0.0"),
        ("", "", "v18.20.4", "v18.20.4"),
        ("", "", "v12.22.9", "needs Node 18.18.0 or later"),
    ],
)
def test_node_is_installed_only_if_it_is_missing_or_too_old(tmp_path, installed, conda, in_apt, outcome):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "bin").mkdir()
    for tool in TOOLS:
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    variables = {"PATH": str(tmp_path / "bin"), "INSTALLED": installed, "CONDA": conda, "IN_APT": in_apt}
    command = [shutil.which("bash"), "-c", SCRIPT]
    result = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=False)
    assert outcome in result.stdout + result.stderr
