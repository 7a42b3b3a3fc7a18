"""Which reads the fault sweep lets lag together."""

from localaws.gateway.journal import Call
from localaws.past import LINKED_SERVICES

EVERY_SERVICE = (*LINKED_SERVICES, "cloudformation")
Reads = tuple[str, ...]


def widest_groups(calls: list[Call]) -> list[Reads]:
    """A stack that lags holds the request up until the other lags have passed, so one group leaves it out."""
    return _distinct([_reads(calls, *LINKED_SERVICES), _reads(calls, *EVERY_SERVICE)])


def groups_of_reads(calls: list[Call]) -> list[Reads]:
    """Each read, each service's reads, and all."""
    single: list[Reads] = [(operation,) for operation in _reads(calls, *EVERY_SERVICE)]
    return _distinct([*single, *(_reads(calls, each) for each in EVERY_SERVICE), *widest_groups(calls)])


def _reads(calls: list[Call], *services: str) -> Reads:
    return tuple(sorted({call.operation for call in calls if call.service in services and not call.is_write}))


def _distinct(groups: list[Reads]) -> list[Reads]:
    return sorted(set(filter(None, groups)))
