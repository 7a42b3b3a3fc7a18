"""How long things take when the account moves by time, and the beat that moves it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields

from localaws.clock import Clock

BEAT_SECONDS = 1


@dataclass(frozen=True)
class Timing:
    """In seconds. Every figure is an assumption: none was measured on AWS."""

    task_start: float = 30
    """From a task's launch until it runs."""
    task_boot: float = 30
    """From then until it would pass a health check."""
    first_health_check: float = 20
    """How long a target is `initial`, once it is registered and its group is on a listener."""
    nlb_registration: float = 180
    """What a Network Load Balancer adds to that. Public reports range from 70 to 300."""
    task_stop: float = 300
    """How long a serving task that ECS stops is DEACTIVATING. It keeps its place on an instance."""
    instance_start: float = 30
    """From an instance's launch until it is InService."""
    instance_join: float = 60
    """From then until it is in its cluster."""


INSTANT = Timing(*(0 for _ in fields(Timing)))
"""For an account that moves by polls."""


class Beat:
    """Ticks once in every BEAT_SECONDS for which the clock runs, whether or not anyone is looking."""

    def __init__(self, clock: Clock, tick: Callable[[], bool]) -> None:
        self._clock = clock
        self._tick = tick
        self._is_moving = True
        clock.after(BEAT_SECONDS, self._strike)

    def run_until_still(self) -> None:
        self._is_moving = True
        self._clock.run_until(lambda: not self._is_moving)

    def _strike(self) -> None:
        self._is_moving = self._tick()
        self._clock.after(BEAT_SECONDS, self._strike)
