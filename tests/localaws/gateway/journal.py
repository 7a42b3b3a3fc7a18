"""The record of one signed call."""

from dataclasses import dataclass

from localaws.services.api import Json, is_read


@dataclass
class Call:
    service: str
    operation: str
    params: Json
    time: float
    caller: str
    # "ok", an error code, "dropped" (done, but unanswered) or "silent" (neither done nor answered).
    outcome: str = "pending"
    was_stale: bool = False  # The answer was an earlier one, and differed from the true one.

    @property
    def was_throttled(self) -> bool:
        return self.outcome in ("Throttling", "ThrottlingException", "TooManyRequestsException")

    @property
    def is_write(self) -> bool:
        return not is_read(self.operation)
