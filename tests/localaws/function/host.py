"""A Lambda function: its environments, and synchronous and asynchronous invocation."""

import json
import signal
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from localaws.clock import Clock
from localaws.function.environment import Environment
from localaws.function.invocation import Invocation, Trace

CHAIN_LIMIT = 16
RETRY_DELAYS = (60, 120)


class Function:
    def __init__(
        self,
        clock: Clock,
        arn: str,
        command: Sequence[str],
        variables: Mapping[str, str | None],
        timeout: float = 900,
    ) -> None:
        self.arn = arn
        self.name = arn.split(":")[6]
        self.command = list(command)
        self.variables = {**self._reserved_variables(), **variables}
        """For environments started from now on. None leaves a variable out."""
        self.timeout = timeout
        self.retries = len(RETRY_DELAYS)
        self.repeat_hand_overs = False
        self.invocations: list[Invocation] = []
        self.environments: list[Environment] = []
        self.violations: list[str] = []
        self._clock = clock
        self._lock = threading.RLock()
        self._queued: list[Invocation] = []
        self._repeated_chains: set[str] = set()
        self._closed = False

    @property
    def idle(self) -> bool:
        """Nothing is running and nothing waits for a retry."""
        return not any(each.invocation for each in self.environments) and not self._queued

    @property
    def log(self) -> str:
        """All that was printed so far, environment by environment."""
        return "".join(each.read_log().decode(errors="replace") for each in self.environments)

    def invoke(self, event: Any) -> Invocation:
        """Runs the function once and waits for it. The event is bytes, or anything that JSON can hold."""
        invocation = self.start(Invocation(_encode(event)))
        self._clock.run_until(lambda: invocation.ended)
        return invocation

    def invoke_async(self, event: Any, trace: Trace | None = None) -> Invocation:
        """Starts the function, and gives the first of up to three attempts."""
        return self.start(Invocation(_encode(event), trace or Trace(), on_end=self._retry_if_failed))

    def hand_over(self, payload: bytes, trace: Trace) -> None:
        """An asynchronous call of the Invoke API."""
        self.invoke_async(payload, trace)
        # A copy's own hand-overs run once, or their number would double at every hop.
        if self.repeat_hand_overs and trace.root not in self._repeated_chains:
            copy = Trace(hops=trace.hops)
            self._repeated_chains.add(copy.root)
            self.invoke_async(payload, copy)

    def kill_worker(self, signal_number: int = signal.SIGKILL) -> int:
        """Signals the worker of every running invocation, and says how many there were."""
        return sum(each.kill_workers(signal_number) for each in self.environments if each.invocation)

    def recycle(self) -> None:
        """Ends every environment. Running invocations crash, and the next start is cold."""
        for environment in list(self.environments):
            environment.kill()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for environment in self.environments:
            environment.close()

    def start(self, invocation: Invocation) -> Invocation:
        with self._lock:
            self.invocations.append(invocation)
            if self._closed or invocation.trace.hops >= CHAIN_LIMIT:
                invocation.outcome, invocation.ended = "dropped", self._clock.now()
            elif not any(each.offer(invocation, self.arn, self.timeout) for each in self.environments):
                self._new_environment().offer(invocation, self.arn, self.timeout)
        return invocation

    def _new_environment(self) -> Environment:
        variables = {name: value for name, value in self.variables.items() if value is not None}
        self.environments.append(Environment(self._clock, self.command, variables, self.violations))
        return self.environments[-1]

    def _retry_if_failed(self, failed: Invocation) -> None:
        if not failed.failed or failed.attempt > self.retries:
            return
        retry = Invocation(failed.payload, failed.trace, failed.request_id, failed.attempt + 1, failed.on_end)

        def start() -> None:
            self.start(retry)
            self._queued.remove(retry)

        self._queued.append(retry)
        self._clock.after(RETRY_DELAYS[failed.attempt - 1] if self._clock.fast else 0, start)

    def _reserved_variables(self) -> dict[str, str | None]:
        region = self.arn.split(":")[3]
        return {
            "_HANDLER": "bootstrap",
            "AWS_REGION": region,
            "AWS_DEFAULT_REGION": region,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_LAMBDA_FUNCTION_NAME": self.name,
            "AWS_LAMBDA_FUNCTION_VERSION": "$LATEST",
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "128",
            "AWS_LAMBDA_INITIALIZATION_TYPE": "on-demand",
            "AWS_LAMBDA_LOG_GROUP_NAME": f"/aws/lambda/{self.name}",
            "AWS_LAMBDA_LOG_STREAM_NAME": "2026/01/01/[$LATEST]0123456789abcdef0123456789abcdef",
            "LAMBDA_TASK_ROOT": "/var/task",
            "LAMBDA_RUNTIME_DIR": "/var/runtime",
            "LANG": "en_US.UTF-8",
            "PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
            "TZ": ":UTC",
            # A sanitized build would otherwise refuse to start behind the preloaded clock.
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }


def _encode(event: Any) -> bytes:
    return event if isinstance(event, bytes) else json.dumps(event, ensure_ascii=False).encode()
