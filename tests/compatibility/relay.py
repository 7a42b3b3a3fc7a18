"""Makes a request hand over after every step, and holds each hand-over until the test passes it on."""

import json
from typing import NamedTuple

from localaws.account import LocalAws
from localaws.function.invocation import Trace
from localaws.gateway.journal import Call
from localaws.stack.responses import Request
from localaws.stack.template import Json

MEMBER = "CfnBlueGreen"


class Lap(NamedTuple):
    """An invocation whose first AWS call lasts until it is too late for a second step."""

    timeout: int
    seconds_left: int


# The first timeout decides how long the whole chain may last, and this one allows the full hour.
FIRST_LAP = Lap(timeout=340, seconds_left=45)
LATER_LAP = Lap(timeout=40, seconds_left=15)


class Relay:
    def __init__(self, aws: LocalAws, request: Request, slow_call: str | None = None) -> None:
        """With `slow_call`, the first invocation runs freely until it makes that call."""
        self.request = request
        self.saved: Json | None = None
        """What the last invocation added to the event. None once the request is answered."""
        self._aws = aws
        self._slow_call = slow_call
        self._late_from = 0.0
        self._usual_timeout = aws.function.timeout
        self._fault = aws.gateway.inject("before", always=True, run=self._use_up_the_time)
        vars(aws.function)["hand_over"] = self._hold
        self._run(request.event, FIRST_LAP)
        self._slow_call = None

    def step(self, saved: Json) -> None:
        self._run(self.request.event | {MEMBER: saved}, LATER_LAP)

    def finish(self) -> None:
        """Lets the request run to its end at its own pace."""
        function = self._aws.function
        del vars(function)["hand_over"]
        self._aws.gateway.faults.remove(self._fault)
        function.timeout = self._usual_timeout
        if self.saved:
            function.invoke_async(self.request.event | {MEMBER: self.saved})
        self._aws.settle()

    def _run(self, event: Json, lap: Lap) -> None:
        self.saved = None
        self._aws.function.timeout = lap.timeout
        self._late_from = self._aws.clock.now() + lap.timeout - lap.seconds_left
        self._aws.function.invoke(event)

    def _use_up_the_time(self, call: Call) -> None:
        if self._slow_call in (None, call.operation):
            self._aws.clock.skip(max(self._late_from - self._aws.clock.now(), 0))

    def _hold(self, payload: bytes, _: Trace) -> None:
        event = json.loads(payload)
        self.saved = event.pop(MEMBER)
        assert event == self.request.event, "a hand-over changed the event itself"
