"""Visits resources in dependency order, one at a time or side by side."""

import contextlib
import random
from collections.abc import Callable, Mapping
from typing import Literal

from localaws.clock import Condition, Process
from localaws.stack.resource import Cancelled, ResourceFailed

Order = Literal["template", "reversed"] | int
"""Which of several independent resources goes first. A number is the seed of a shuffle."""


class Walk:
    def __init__(
        self,
        waits_for: Mapping[str, set[str]],
        visit: Callable[[str], Process],
        order: Order,
        parallel: bool,
    ) -> None:
        self.failed: list[str] = []
        self._waits_for = waits_for
        self._visit = visit
        self._parallel = parallel
        self._pending = _arrange(list(waits_for), order)
        self._running: dict[str, tuple[Process, Condition]] = {}
        self._unfinished = set(waits_for)

    def run(self, stop: Condition = lambda: False) -> Process:
        """Goes as far as failures allow. Once `stop` holds, whatever is running is cancelled."""
        while not stop():
            if name := self._resumable():
                self._resume(name)
            elif name := self._startable():
                self._pending.remove(name)
                self._running[name] = (self._visit(name), lambda: True)
            elif self._running:
                yield lambda: stop() or self._resumable()
            else:
                return
        self._cancel_the_rest()

    def _resumable(self) -> str | None:
        return next((name for name, (_, condition) in self._running.items() if condition()), None)

    def _startable(self) -> str | None:
        if self._running and not self._parallel:
            return None
        return next((name for name in self._pending if not self._waits_for[name] & self._unfinished), None)

    def _resume(self, name: str) -> None:
        process, _ = self._running.pop(name)
        try:
            self._running[name] = (process, next(process))
        except StopIteration:
            self._unfinished.remove(name)
        except ResourceFailed:
            self.failed.append(name)

    def _cancel_the_rest(self) -> None:
        for name, (process, _) in self._running.items():
            self.failed.append(name)
            with contextlib.suppress(Cancelled):
                process.throw(Cancelled())


def _arrange(names: list[str], order: Order) -> list[str]:
    if isinstance(order, int):
        random.Random(order).shuffle(names)
    return names[::-1] if order == "reversed" else names
