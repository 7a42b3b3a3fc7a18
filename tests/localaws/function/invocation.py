"""One attempt at running the function, and how it ended."""

import json
import re
import secrets
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

Outcome = Literal["response", "error", "crash", "timeout", "dropped"]


@dataclass(frozen=True)
class Trace:
    """The X-Ray header, in which Lambda counts the invocations of a chain."""

    root: str = field(default_factory=lambda: f"1-{secrets.token_hex(4)}-{secrets.token_hex(12)}")
    hops: int = 0

    @classmethod
    def following(cls, header: str | None) -> "Trace":
        """The trace of an invocation whose caller sent `header`."""
        match = re.search(r"Root=([^;]+).*;Lineage=\w+:(\d+)", header or "")
        return cls(match[1], int(match[2]) + 1) if match else cls()

    def header(self) -> str:
        return f"Root={self.root};Parent={secrets.token_hex(8)};Sampled=0;Lineage=a87bd80c:{self.hops}"


@dataclass(eq=False)
class Invocation:
    payload: bytes = field(repr=False)
    trace: Trace = field(default_factory=Trace)
    request_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    attempt: int = 1
    on_end: Callable[["Invocation"], None] = field(default=lambda _: None, repr=False)
    started: float = 0
    ended: float | None = None
    pid: int = 0
    """Of the bootstrap process, so equal for invocations that shared a warm environment."""
    outcome: Outcome | None = None
    body: bytes = b""
    log: str = field(default="", repr=False)

    @property
    def attempt_id(self) -> str:
        return f"{self.request_id}-{self.attempt}"

    @property
    def event(self) -> Any:
        return json.loads(self.payload)

    @property
    def result(self) -> Any:
        return json.loads(self.body)

    @property
    def failed(self) -> bool:
        """Whether Lambda calls this a function error."""
        return self.outcome in ("error", "crash", "timeout")

    def fail(self, outcome: Outcome, error_type: str, message: str) -> None:
        self.outcome = outcome
        self.body = json.dumps({"errorType": error_type, "errorMessage": message}).encode()
