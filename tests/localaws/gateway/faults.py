"""Faults that a test plans for the provider's calls."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from localaws.gateway.journal import Call

Kind = Literal["throttle", "server_error", "drop_reply", "deny", "silence", "stale", "before", "after"]


@dataclass
class Fault:
    kind: Kind
    operation: str | None
    nth: int
    always: bool
    run: Callable[[Call], object] | None
    changes: int = 1
    within: float = math.inf
    seen: int = 0
    fired: int = 0

    def strikes(self, call: Call) -> bool:
        if self.operation not in (None, call.operation):
            return False
        self.seen += 1
        due = self.seen >= self.nth if self.always else self.seen == self.nth
        self.fired += due
        return due
