"""The record of one signed call."""

from dataclasses import dataclass

from localaws.services.api import Json

READ_PREFIXES = ("Describe", "Get", "List", "BatchGet")


@dataclass
class Call:
    service: str
    operation: str
    params: Json
    time: float
    caller: str
    # "ok", an error code, "dropped" (done, but unanswered) or "silent" (neither done nor answered).
    outcome: str = "pending"

    @property
    def is_write(self) -> bool:
        return not self.operation.startswith(READ_PREFIXES)
