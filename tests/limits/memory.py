"""How much memory a runtime's processes use, from /proc. Figures are in bytes."""

import os
import re
from contextlib import suppress
from pathlib import Path

MIB = 1024 * 1024


def processes_led_by(leader: int) -> list[int]:
    members = []
    for pid in (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit()):
        with suppress(ProcessLookupError):
            if os.getpgid(pid) == leader:
                members.append(pid)
    return members


def proportional(leader: int) -> int:
    """PSS, which counts a shared page once."""
    return _total(leader, "smaps_rollup", "Pss")


def peak_resident(leader: int) -> int:
    """The sum of each process's highest RSS, which is more than they ever held together."""
    return _total(leader, "status", "VmHWM")


def allocated(leader: int) -> int:
    """Heap and other writable mappings, touched or not."""
    return _total(leader, "status", "VmData")


def _total(leader: int, file: str, field: str) -> int:
    texts = (Path(f"/proc/{pid}/{file}").read_text() for pid in processes_led_by(leader))
    return sum(
        int(size) * 1024 for text in texts for size in re.findall(rf"^{field}:\s+(\d+) kB", text, re.M)
    )
