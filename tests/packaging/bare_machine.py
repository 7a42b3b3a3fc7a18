"""A machine with a POSIX shell and the AWS CLI, and neither a compiler nor apt."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from localaws.user import UserEndpoint

POSIX_TOOLS = ["awk", "cat", "cut", "dirname", "expr", "grep", "paste", "sed", "sh", "sort", "tr"]


def write_script(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def bare_path(folder: Path, programs: Iterable[str]) -> Path:
    """A folder to be the whole PATH."""
    folder.mkdir()
    for name in programs:
        (folder / name).symlink_to(shutil.which(name) or name)
    return folder


class BareMachine:
    """Its AWS CLI is the real one, and reaches only the local AWS."""

    def __init__(self, home: Path, account: UserEndpoint) -> None:
        self.home = home
        self.programs = bare_path(home / "bin", POSIX_TOOLS)
        write_script(self.programs / "aws", f'exec {shlex.quote(sys.executable)} -m awscli "$@"')
        self.variables = {**account.environment(), "PATH": str(self.programs), "HOME": str(home)}

    def add(self, program: str) -> None:
        (self.programs / program).symlink_to(shutil.which(program) or program)

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.home, env=self.variables, capture_output=True, text=True, check=False
        )

    def succeed(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        result = self.run(*command)
        assert result.returncode == 0, result.stderr
        return result
