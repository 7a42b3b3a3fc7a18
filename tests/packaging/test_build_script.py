"""build.sh as a user meets it: its arguments, and what it does on a machine that lacks something."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bare_machine import POSIX_TOOLS, bare_path, write_script
from shipped import layer_zip

from localaws.account import RELEASED_EXAMPLES, ROOT

SCRIPT_TOOLS = [*POSIX_TOOLS, "bash", "cmp", "cp", "mkdir", "rm", "uname"]


def build_sh(*arguments, folder=ROOT, **options):
    command = [folder / "build.sh", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def test_help_names_every_command():
    result = build_sh("--help")
    assert result.returncode == 0
    commands = ("demo", "trial", "deploy", "release", "check", "test", "lint", "fuzz", "bench", "dev")
    for command in (*commands, "generate"):
        assert f"\n  {command} " in result.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("tset", "unknown command 'tset'"),
        ("--fast", "unknown argument '--fast'"),
        ("--arch", "--arch needs a value"),
        ("--arch riscv", "--arch is x86_64 or arm64, not 'riscv'"),
        ("lint all", "lint takes no argument, but got 'all'"),
        ("demo --fast", "demo takes no argument, but got '--fast'"),
        ("trial --yes", "unknown argument '--yes'"),
        ("trial --region", "--region needs a value"),
        ("trial --clean-up=production", "--clean-up takes a trial's name"),
        ("check", "check needs a template"),
        ("check /missing.yaml", "there is no file '/missing.yaml'"),
        ("fuzz 0", "fuzz takes a number of seconds, not '0'"),
        ("release now", "release takes no argument, but got 'now'"),
        ("deploy", "--bucket NAME is needed"),
        ("deploy AlowSurge=true", "not 'AlowSurge'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_done(arguments, complaint):
    result = build_sh(*arguments.split(), env={"PATH": os.defpath})
    assert (result.returncode, result.stdout) == (2, "")
    (message,) = result.stderr.splitlines()
    assert complaint in message


@pytest.mark.parametrize("shell", [["dash"], ["bash", "-c", 'BASH_VERSION="3.2.57(1)-release"; . "$0"']])
def test_an_older_shell_is_told_what_to_do(shell):
    result = subprocess.run([*shell, ROOT / "build.sh", "demo"], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr.startswith("build.sh: this needs bash 4.4") and "docker run" in result.stderr


@pytest.fixture
def scripts_only(tmp_path):
    """A checkout with nothing built and no tools."""
    checkout = tmp_path / "my checkout"
    shutil.copytree(ROOT / "scripts", checkout / "scripts")
    for file in ("build.sh", "VERSION"):
        shutil.copy(ROOT / file, checkout)
    return checkout


@pytest.fixture
def without_apt(tmp_path):
    return {"PATH": str(bare_path(tmp_path / "bin", SCRIPT_TOOLS)), "HOME": str(tmp_path)}


def test_check_lints_a_template_in_the_callers_folder_without_apt(tmp_path, without_apt):
    example = (RELEASED_EXAMPLES / "nlb.yaml").read_text()
    (tmp_path / "my stack.yaml").write_text(example.replace("ListenerArns:", "ListenerArn:", 1))
    result = build_sh("check", "my stack.yaml", cwd=tmp_path, env=without_apt)
    assert result.returncode != 0 and "Did you mean ListenerArns?" in result.stdout


def test_without_apt_demo_runs_if_the_layer_is_built(scripts_only, without_apt):
    tools = scripts_only / ".tools/python"
    write_script(tools / "bin/python", 'echo "python $*"')
    shutil.copy(ROOT / "scripts/tools/python-pypi.txt", tools / "installed.txt")
    result = build_sh("demo", folder=scripts_only, env=without_apt)
    assert result.returncode == 1 and "this needs Debian or Ubuntu" in result.stderr

    (scripts_only / "dist").mkdir()
    shutil.copy(layer_zip(), scripts_only / "dist")
    result = build_sh("demo", folder=scripts_only, env=without_apt)
    assert (result.returncode, result.stdout) == (0, "python -m demo\n"), result.stderr


def test_micromamba_takes_over_after_pypi_has_failed(scripts_only, without_apt):
    programs, tools = Path(without_apt["PATH"]), scripts_only / ".tools/python"
    check = ("check", scripts_only / "VERSION")
    write_script(programs / "python3", 'mkdir -p "$3"; : >"$3/pyvenv.cfg"')  # A venv without a working pip.
    assert build_sh(*check, folder=scripts_only, env=without_apt).returncode == 1
    assert (tools / "pyvenv.cfg").exists()

    write_script(programs / "python", "exit 0")
    make_environment = f'mkdir "$4" "$4/conda-meta" "$4/bin" && cp "{programs}/python" "$4/bin"'
    write_script(programs / "micromamba", make_environment)
    result = build_sh(*check, folder=scripts_only, env=without_apt)
    assert result.returncode == 0, result.stderr
    assert (tools / "installed.txt").read_text() == (ROOT / "scripts/tools/python-conda.txt").read_text()


def test_the_aws_cli_of_the_tools_starts_in_a_path_with_a_space(scripts_only):
    (scripts_only / ".tools").mkdir()
    (scripts_only / ".tools/python").symlink_to(sys.prefix)
    version = subprocess.check_output([scripts_only / "scripts/tools/bin/aws", "--version"], text=True)
    assert version.startswith("aws-cli/")
