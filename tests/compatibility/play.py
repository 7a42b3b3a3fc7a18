"""Drives a request into a wait, and there swaps its hand-over for the one that the release wrote."""

import re
from collections.abc import Callable
from typing import Any

from compatibility.relay import Relay
from compatibility.stage import Stage
from compatibility.summary import changes, summarise
from contract.subject import Subject
from localaws.account import LocalAws
from localaws.errors import AwsError
from localaws.gateway.faults import Kind
from localaws.stack.responses import Request
from localaws.stack.template import Json

HANDED_OVER_AT = 1_800_000_000
"""The clock of every fixture, in seconds since the epoch, at the moment of its hand-over."""
DAY = 86_400
MOST_STEPS = 60


class Play(Stage):
    """Without a `recorded` hand-over, the binary's own is recorded and passed on."""

    def __init__(self, aws: LocalAws, subject: Subject, recorded: Json | None, **parameters: Any) -> None:
        super().__init__(aws, subject, **parameters)
        self.recorded = recorded
        self._at_first = summarise(self.cloud)
        self._remedies: list[Callable[[], object]] = []
        self._relay: Relay
        self._handed_over = 0.0

    def start(self, request: Request, slow_call: str | None = None) -> None:
        self._relay = Relay(self.aws, request, slow_call)

    def run_to(self, wait: str, *, undoing: bool = False, when: Callable[[], object] = lambda: True) -> None:
        """Steps until the request hands over in a wait whose text matches the pattern `wait`."""
        waits: list[str] = []
        while (saved := self._relay.saved) and len(waits) < MOST_STEPS:
            if re.search(wait, saved["WaitingFor"]) and ("Failure" in saved) == undoing and when():
                return
            waits.append(saved["WaitingFor"])
            if re.match(r"AWS to show any recent change|instance \S+ to drain", saved["WaitingFor"]):
                self.clock.advance(5)  # An invocation of one step has no time for the pause.
            # A chain is limited to a few invocations, and this one uses one for every step.
            self._relay.step(saved | {"Hop": 1})
        raise AssertionError(f"Never waited for {wait!r}, only {waits}: {self._relay.request.answer}")

    def swap(self, late: float = 0) -> None:
        """Runs one step from the recorded hand-over, which Lambda delivers `late` by so many seconds."""
        self._handed_over = self.clock.now()
        elapsed = int(self._handed_over) - HANDED_OVER_AT
        if self.recorded is None:
            self.recorded = self.names.hide(_shifted(self._relay.saved, self._handed_over, -elapsed))
        given = self.names.fill(_shifted(self.recorded, HANDED_OVER_AT, elapsed))
        self.clock.advance(late)
        self._relay.step(given)
        if passed_on := self._relay.saved:
            assert (passed_on["Started"], passed_on["Ends"]) == (given["Started"], given["Ends"])
            assert passed_on["Hop"] == given["Hop"] + 1

    def swap_at(self, request: Request, wait: str, late: float = 0) -> None:
        self.start(request)
        self.run_to(wait)
        self.swap(late)

    @property
    def is_waiting(self) -> bool:
        return self._relay.saved is not None

    def seconds_until(self, minutes: int) -> float:
        """Until the request is so many minutes old, by the hand-over that is being held."""
        assert self._relay.saved
        return float(self._relay.saved["Started"] / 1000 + 60 * minutes - self.clock.now())

    def outcome(self) -> Json:
        """Finishes the request, and gives its answer and what the account has come to."""
        self._relay.finish()
        (answer,) = self._relay.request.answers
        self.mend()
        self.sit_out()
        outcome = {
            "Status": answer.status,
            "PhysicalResourceId": answer.physical_id,
            "Reason": answer.reason,
            "Data": answer.data,
            "Account": changes(self._at_first, summarise(self.cloud)),
        }
        return dict(self.names.hide({name: value for name, value in outcome.items() if value}))

    def seconds_of_patience(self) -> int:
        """From the hand-over to the first write after it, or else to the answer."""
        moments = [call.time for call in self.site.writes_after(self._handed_over) if call.outcome == "ok"]
        moments += [answer.time for answer in self._relay.request.answers]
        return round(min(moments) - self._handed_over)

    def obstruct(self, kind: Kind, operation: str) -> None:
        """Strikes every such call, until `mend`."""
        fault = self.gateway.inject(kind, operation, always=True)
        self._remedies.append(lambda: self.gateway.faults.remove(fault))

    def override(self, model: object, name: str, value: object) -> None:
        """Replaces a method or a setting of the local AWS, until `mend`."""
        earlier = getattr(model, name)
        setattr(model, name, value)
        self._remedies.append(lambda: setattr(model, name, earlier))

    def refuse(self, model: object, method: str, code: str) -> None:
        def refusal(_: Json) -> None:
            raise AwsError(code, "The request is refused.")

        self.override(model, method, refusal)

    def mend(self) -> None:
        while self._remedies:
            self._remedies.pop()()


def _shifted(value: Any, around: float, seconds: int) -> Any:
    """Moves every number that is a time near `around`, in seconds or in milliseconds."""
    if isinstance(value, dict):
        return {name: _shifted(member, around, seconds) for name, member in value.items()}
    for unit in (1, 1000):
        if isinstance(value, int) and abs(value / unit - around) < DAY:
            return value + seconds * unit
    return value
