"""Runs the binary as a person does: from a shell, with the permissions that docs/commands.md lists."""

import json
import os
import pty
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from localaws.account import BOOTSTRAP, ROOT, LocalAws
from localaws.gateway.journal import Call
from tooling.markdown import first_code_block

MANUAL = ROOT / "docs/commands.md"
READ_POLICY = json.loads(first_code_block(MANUAL, "json"))
WRITES = ["elasticloadbalancing:ModifyListener", "elasticloadbalancing:ModifyRule"]
WRITE_POLICY = {"Statement": {"Effect": "Allow", "Action": WRITES, "Resource": "*"}}
SHELL = "/bin/sh"


@dataclass
class Result:
    status: int
    out: str
    err: str
    calls: list[Call]

    @property
    def json(self) -> Any:
        return json.loads(self.out)

    @property
    def findings(self) -> list[str]:
        """Of a JSON report, each as its severity and its code."""
        return [f"{each['Severity']} {each['Code']}" for each in self.json["Findings"]]

    @property
    def writes(self) -> list[str]:
        return [call.operation for call in self.calls if call.is_write]

    @property
    def suggested_command(self) -> str:
        """The last line, which is where a command to paste stands."""
        return self.out.splitlines()[-1]

    def complaint(self, status: int) -> str:
        """The one line of a command that gave no report."""
        assert (self.status, self.out, self.err.count("\n")) == (status, "", 1), self
        return self.err


class Terminal:
    """Only `folder` is on its PATH, so `aws` is missing until `install` makes a stand-in."""

    def __init__(self, aws: LocalAws, folder: Path) -> None:
        self.aws = aws
        self.folder = folder
        (folder / "cfn-bluegreen").symlink_to(BOOTSTRAP)

    def install(self, name: str, script: str) -> None:
        (self.folder / name).write_text(f"#!{SHELL}\n{script}\n")
        (self.folder / name).chmod(0o755)

    def status(self, options: str = "", **variables: str | None) -> Result:
        return self.run(f"cfn-bluegreen status --cluster main --service web {options}", variables)

    def repair(self, options: str = "") -> Result:
        return self.run(f"cfn-bluegreen repair --cluster main --service web {options}")

    def run(self, line: str, variables: Mapping[str, str | None] | None = None, tty: bool = False) -> Result:
        """A variable that is None is unset. With `tty`, `out` is all that the terminal got."""
        gateway = self.aws.gateway
        since, providers_policy = len(gateway.journal), gateway.policy
        gateway.policy = [READ_POLICY, WRITE_POLICY] if "--yes" in line else READ_POLICY
        try:
            if tty:
                status, out, err = self._run_on_tty(line, variables or {})
            else:
                status, out, err = self._run_redirected(line, variables or {})
        finally:
            gateway.policy = providers_policy
        return Result(status, out, err, gateway.journal[since:])

    def _run_redirected(self, line: str, variables: Mapping[str, str | None]) -> tuple[int, str, str]:
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
            status = self._wait_for(line, variables, out.fileno(), err.fileno())
            out.seek(0)
            err.seek(0)
            return status, out.read(), err.read()

    def _run_on_tty(self, line: str, variables: Mapping[str, str | None]) -> tuple[int, str, str]:
        """For output that fits the terminal's buffer."""
        screen, device = pty.openpty()
        status = self._wait_for(line, variables, device, device)
        os.write(device, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(screen, 4096)
        os.close(device)
        os.close(screen)
        return status, shown[:-1].decode().replace("\r\n", "\n"), ""

    def _wait_for(self, line: str, variables: Mapping[str, str | None], out: int, err: int) -> int:
        clock = self.aws.clock
        actor, on_the_clock = clock.new_actor()
        given = {
            "PATH": str(self.folder),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
            **self.aws.gateway.environment(),
            **on_the_clock,
            **variables,
        }
        environment = {name: value for name, value in given.items() if value is not None}
        clock.begin_work(actor)
        process = subprocess.Popen(
            [SHELL, "-c", f"exec {line}"], env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        )

        def watch() -> None:
            process.wait()
            clock.end_work(actor)

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            clock.run_until(lambda: process.returncode is not None)
        finally:
            process.kill()
            watcher.join()
        return process.returncode
