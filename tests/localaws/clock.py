"""Simulated time, shared with the binary through fastclock.c.

It is real time plus an offset. Whoever waits (`run_until`, `advance`) drives it: once every running
invocation is asleep, the offset jumps to the earliest wake-up or timer. Between waits sleepers stay
asleep, so a test can look at a half-finished request in peace.
"""

import heapq
import itertools
import math
import mmap
import os
import selectors
import socket
import struct
import tempfile
import threading
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from pathlib import Path

Condition = Callable[[], object]
Process = Generator[Condition, None, None]
"""Work that takes simulated time. It yields a condition, and is resumed once that holds."""

SLEEP_REQUEST = struct.Struct("qq")  # The actor, and when to wake it in nanoseconds.
LULL_SECONDS = 1.0


class Stalled(AssertionError):
    """What a test waits for will not happen, or is taking too much real time."""


@dataclass(order=True)
class Timer:
    when: float
    sequence: int
    callback: Callable[[], object] = field(compare=False)
    cancelled: bool = field(default=False, compare=False)

    def cancel(self) -> None:
        self.cancelled = True


@dataclass
class Sleeper:
    actor: int
    until: float


class Clock:
    """With a `library` (libfastclock.so) time jumps. Without one it is real, as a static binary needs."""

    def __init__(self, library: Path | None = None, patience: float = 120) -> None:
        self.fast = library is not None
        self.patience = patience
        """The real seconds that one wait may take."""
        self._folder = tempfile.TemporaryDirectory(prefix="clock-")
        if library:  # LD_PRELOAD cannot hold a path with a space, which the checkout's may have.
            Path(self._folder.name, "library.so").symlink_to(library.resolve())
        self._offset = _shared_integer(Path(self._folder.name, "offset"))
        self._sequence = itertools.count(1)
        self._timers: list[Timer] = []
        self._processes: dict[Process, Condition] = {}
        self._working: set[int] = set()
        self._sleepers: dict[socket.socket, Sleeper] = {}
        self._state = threading.RLock()
        self._driver = threading.RLock()
        self._closed = False

        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind(f"{self._folder.name}/socket")
        self._listener.listen(socket.SOMAXCONN)
        self._doorbell = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._selector.register(self._doorbell, selectors.EVENT_READ)

    def now(self) -> float:
        return time.time() + self._offset[0] / 1e9

    def at(self, when: float, callback: Callable[[], object]) -> Timer:
        """Runs `callback` at a simulated time, in the thread that is waiting then."""
        timer = Timer(when, next(self._sequence), callback)
        with self._state:
            heapq.heappush(self._timers, timer)
        self.notify()
        return timer

    def after(self, seconds: float, callback: Callable[[], object]) -> Timer:
        return self.at(self.now() + seconds, callback)

    def when(self, condition: Condition, callback: Callable[[], object]) -> None:
        """Runs `callback` once, at the first pause in which `condition` holds."""

        def watch() -> Process:
            yield condition
            self.after(0, callback)

        self.spawn(watch())

    def advance(self, seconds: float) -> None:
        """Lets time pass, running every sleeper and timer that falls due on the way."""
        self.run(self.sleep(seconds))

    def skip(self, seconds: float) -> None:
        """Jumps at once. For a gateway callback, where `advance` would wait for the very call it holds up."""
        assert self.fast, "a real clock cannot skip"
        with self._state:
            self._offset[0] += round(seconds * 1e9)
        self.notify()

    def run_until(self, condition: Condition) -> None:
        give_up = time.monotonic() + self.patience
        while not self._driver.acquire(timeout=0.005):  # Another thread is driving already.
            if condition():
                return
        try:
            self._drive(condition, give_up)
        finally:
            self._driver.release()

    def run(self, process: Process) -> None:
        for condition in process:
            self.run_until(condition)

    def spawn(self, process: Process) -> None:
        """Runs `process` in the background of every wait."""
        self._processes[process] = lambda: True
        self.notify()

    def sleep(self, seconds: float) -> Process:
        yield from self.wait(lambda: False, seconds)

    def wait(self, condition: Condition, seconds: float) -> Process:
        """Ends when `condition` holds or the time is up."""
        timer = self.after(seconds, lambda: None)
        try:
            yield lambda: condition() or self.now() >= timer.when
        finally:
            timer.cancel()

    def notify(self) -> None:
        """Tells the waiting thread that another one has changed something."""
        with self._state:
            if not self._closed:
                os.eventfd_write(self._doorbell, 1)

    def new_actor(self) -> tuple[int, dict[str, str]]:
        """A number for a process and its children, and the variables that put them on this clock."""
        actor = next(self._sequence)
        if not self.fast:
            return actor, {}
        return actor, {
            "LD_PRELOAD": f"{self._folder.name}/library.so",
            "FASTCLOCK_OFFSET": f"{self._folder.name}/offset",
            "FASTCLOCK_SOCKET": f"{self._folder.name}/socket",
            "FASTCLOCK_ACTOR": str(actor),
        }

    def begin_work(self, actor: int) -> None:
        """From now until `end_work`, time jumps only while this actor sleeps."""
        with self._state:
            self._working.add(actor)

    def end_work(self, actor: int) -> None:
        with self._state:
            self._working.discard(actor)
        self.notify()

    def forget_sleeper(self, actor: int) -> None:
        """For a sleeper that was just killed: time must not jump before its connection closes."""
        with self._state:
            self._wake(lambda sleeper: sleeper.actor == actor)

    def close(self) -> None:
        with self._state:
            self._closed = True
            self._wake(lambda _: True)
        self._selector.close()
        self._listener.close()
        os.close(self._doorbell)
        self._folder.cleanup()

    def _drive(self, condition: Condition, give_up: float) -> None:
        lull = False
        while time.monotonic() < give_up:
            # Moving on only when all is quiet makes runs repeatable. The lull is for an invocation
            # that is blocked in real time, which must not hold up everyone else.
            quiet = self._is_quiet()
            if quiet or lull:
                lull = False
                if self._resume_processes():
                    continue
                if condition():
                    return
            if self._run_what_is_due():
                continue
            if quiet and self.fast:
                self._jump()
            else:
                timeout = min(LULL_SECONDS, self._next_event() - self.now())
                lull = not self._listen(timeout) and timeout == LULL_SECONDS
        raise Stalled(f"still waiting after {self.patience} s of real time")

    def _is_quiet(self) -> bool:
        with self._state:
            return self._working <= {sleeper.actor for sleeper in self._sleepers.values()}

    def _resume_processes(self) -> bool:
        ready = [process for process, condition in list(self._processes.items()) if condition()]
        for process in ready:
            del self._processes[process]
            if condition := next(process, None):
                self._processes[process] = condition
        return bool(ready)

    def _run_what_is_due(self) -> bool:
        now = self.now()
        with self._state:
            if self._next_timer() > now:
                return self._wake(lambda sleeper: sleeper.until <= now)
            timer = heapq.heappop(self._timers)
        timer.callback()
        return True

    def _next_timer(self) -> float:
        while self._timers and self._timers[0].cancelled:
            heapq.heappop(self._timers)
        return self._timers[0].when if self._timers else math.inf

    def _next_event(self) -> float:
        with self._state:
            return min([self._next_timer(), *(sleeper.until for sleeper in self._sleepers.values())])

    def _jump(self) -> None:
        with self._state:
            if self._listen(0) or not self._is_quiet():
                return
            target = self._next_event()
            if target == math.inf:
                raise Stalled("nothing is running or scheduled, so the wait would never end")
            self._offset[0] += max(0, math.ceil((target - self.now()) * 1e9))

    def _listen(self, timeout: float) -> bool:
        events = self._selector.select(max(0, timeout))
        for key, _ in events:
            if key.fileobj is self._listener:
                self._admit_sleeper()
            elif key.fd == self._doorbell:
                os.eventfd_read(self._doorbell)
            else:
                self._hang_up(key.data)  # The sleeper was killed.
        return bool(events)

    def _admit_sleeper(self) -> None:
        line, _ = self._listener.accept()
        request = line.recv(SLEEP_REQUEST.size)
        if not request:
            line.close()
            return
        actor, until = SLEEP_REQUEST.unpack(request)
        with self._state:
            self._sleepers[line] = Sleeper(actor, until / 1e9)
            self._selector.register(line, selectors.EVENT_READ, line)

    def _wake(self, chosen: Callable[[Sleeper], bool]) -> bool:
        lines = [line for line, sleeper in self._sleepers.items() if chosen(sleeper)]
        for line in lines:
            self._hang_up(line)
        return bool(lines)

    def _hang_up(self, line: socket.socket) -> None:
        with self._state:
            if self._sleepers.pop(line, None):
                self._selector.unregister(line)
                line.close()


def _shared_integer(path: Path) -> memoryview:
    path.write_bytes(bytes(8))
    with path.open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 8)).cast("q")
