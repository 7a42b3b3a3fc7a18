"""An execution environment: one bootstrap process, which takes one invocation at a time."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from localaws.clock import Clock, Timer
from localaws.function.invocation import Invocation
from localaws.function.runtime_api import RuntimeApi

SANITIZER_REPORT = re.compile(r".*(ERROR: \w+Sanitizer|: runtime error: ).*")


class Environment:
    def __init__(
        self, clock: Clock, command: Sequence[str], variables: Mapping[str, str], violations: list[str]
    ) -> None:
        self.invocation: Invocation | None = None
        self.alive = True
        self._clock = clock
        self._command = command
        self._violations = violations
        self._changed = threading.Condition()
        self._headers: dict[str, str] = {}
        self._fetched = False
        self._deadline: Timer | None = None
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - closed by close()
        self._log_read = 0
        self._api = RuntimeApi(self)
        self._actor, clock_variables = clock.new_actor()
        self._variables = {"AWS_LAMBDA_RUNTIME_API": self._api.address, **clock_variables, **variables}
        self._process: subprocess.Popen[bytes] | None = None
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def offer(self, invocation: Invocation, function_arn: str, timeout: float) -> bool:
        """Starts the invocation, unless this environment is busy or gone."""
        with self._changed:
            if self.invocation or not self.alive:
                return False
            self._process = self._process or self._launch()
            self.invocation, self._fetched = invocation, False
            invocation.started, invocation.pid = self._clock.now(), self._process.pid
            self._clock.begin_work(self._actor)
            self._deadline = self._clock.after(timeout, lambda: self._time_out(invocation, timeout))
            self._headers = {
                "Lambda-Runtime-Aws-Request-Id": invocation.request_id,
                "Lambda-Runtime-Invocation-Id": invocation.attempt_id,
                "Lambda-Runtime-Deadline-Ms": str(int(self._deadline.when * 1000)),
                "Lambda-Runtime-Invoked-Function-Arn": function_arn,
                "Lambda-Runtime-Trace-Id": invocation.trace.header(),
            }
            self._changed.notify_all()
            return True

    def next_invocation(self) -> tuple[Invocation, dict[str, str]] | None:
        with self._changed:
            if self.invocation and self.invocation.outcome:
                self._finish()  # As on Lambda, an invocation lasts until the runtime asks for the next.
            elif self.invocation and self._fetched:
                self.complain("asked for the next event without answering the last")
            self._changed.wait_for(lambda: self.invocation or not self.alive)
            self._fetched = True
            return (self.invocation, self._headers) if self.invocation and self.alive else None

    def unanswered(self) -> Invocation | None:
        invocation = self.invocation
        return invocation if invocation and not invocation.outcome else None

    def complain(self, violation: str) -> None:
        if self.alive:
            self._violations.append(f"Lambda runtime: {violation}")

    def workers(self) -> list[int]:
        """The ids of the bootstrap's child processes."""
        if not self._process or not self.alive:
            return []
        # Not every kernel has /proc/PID/task/PID/children. The bootstrap leads a group of its own.
        pids = (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit())
        return [pid for pid in pids if pid != self._process.pid and _group_of(pid) == self._process.pid]

    def kill_workers(self, signal_number: int) -> int:
        workers = self.workers()
        for pid in workers:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal_number)
        if workers:
            self._clock.forget_sleeper(self._actor)
        return len(workers)

    def kill(self) -> None:
        """Ends the bootstrap and its children, as when Lambda loses or recycles a sandbox."""
        with self._changed:
            if self._process and self.alive:
                os.killpg(self._process.pid, signal.SIGKILL)
            self.alive = False
        if self._process:
            self._watcher.join()

    def close(self) -> None:
        self.kill()
        self._api.close()
        self._log.close()

    def read_log(self, start: int = 0) -> bytes:
        file = self._log.fileno()
        return os.pread(file, os.fstat(file).st_size - start, start)

    def _launch(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            self._command,
            env=self._variables,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )
        self._process = process
        self._watcher.start()
        return process

    def _watch(self) -> None:
        assert self._process
        # Not reaped yet, so that the group's id cannot pass to a stranger before the kill.
        os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOWAIT)
        with self._changed:
            self.alive = False
            os.killpg(self._process.pid, signal.SIGKILL)
            status = self._process.wait()
            if invocation := self.unanswered():
                invocation.fail("crash", "Runtime.ExitError", f"Runtime exited with status {status}")
            self._finish()
            self._changed.notify_all()

    def _time_out(self, invocation: Invocation, timeout: float) -> None:
        with self._changed:
            if invocation is not self.invocation:
                return
            invocation.fail("timeout", "Sandbox.Timeout", f"Task timed out after {timeout:.2f} seconds")
        self.kill()

    def _finish(self) -> None:
        invocation = self.invocation
        if not invocation or not self._deadline:
            return
        self._deadline.cancel()
        log = self.read_log(self._log_read)
        self._log_read += len(log)
        invocation.log = log.decode(errors="replace")
        if "Sanitizer" in invocation.log or "runtime error" in invocation.log:
            self._violations += [report[0] for report in SANITIZER_REPORT.finditer(invocation.log)]
        invocation.on_end(invocation)
        invocation.ended = self._clock.now()
        self.invocation = None
        self._clock.end_work(self._actor)


def _group_of(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except (ProcessLookupError, PermissionError):
        return None
