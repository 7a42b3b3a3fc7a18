"""Compares snapshots of the account."""

import re
from typing import Any, NamedTuple

CLAIMS_TAG = "cfn-bluegreen:claims:"
# It outlives a replacement that was rolled back, but means nothing once the service that it names is gone.
REPLACED_TAG = "cfn-bluegreen:replaced-by"


class Difference(NamedTuple):
    path: str
    found: Any
    wanted: Any

    def __str__(self) -> str:
        return f"{self.path} is {self.found}, not {self.wanted}"


def differences(found: Any, wanted: Any, path: str = "") -> list[Difference]:
    if isinstance(found, dict) and isinstance(wanted, dict):
        keys = sorted((found.keys() | wanted.keys()) - {REPLACED_TAG})
        return [
            each for key in keys for each in differences(found.get(key), wanted.get(key), f"{path}/{key}")
        ]
    is_same = _claimed(found) == _claimed(wanted) if CLAIMS_TAG in path else found == wanted
    return [] if is_same else [Difference(path, found, wanted)]


def _claimed(tag: str | None) -> list[str]:
    """Claims have no order, and the mark for made or found matters only until their operation has ended."""
    return sorted(re.findall(r"[+=](.{6})", tag or ""))
