"""The layer beside its peers: cold start, warm event and peak memory."""

import platform
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from bench.canned import CannedAws
from bench.recording import record
from bench.sandbox import Sandbox
from bench.switchboard import Switchboard
from bench.table import print_table
from limits import memory
from localaws.account import PACKAGE, ROOT, unpack

WARM_EVENTS = 6
PYTHON_PEER = [sys.executable, str(ROOT / "tests/bench/peers/handler.py")]


@dataclass
class Entrant:
    name: str
    command: list[str]
    cold: list[float] = field(default_factory=list)
    warm: list[float] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)


def race(runs: int, folder: Path) -> None:
    recording = record()
    ours = Entrant("cfn-bluegreen", [str(unpack(PACKAGE, folder))])
    node = shutil.which("node") or "node"
    node_version = subprocess.check_output([node, "--print", "process.versions.node"], text=True).strip()
    peers = [
        Entrant(f"Node {node_version}, SDK v3", [node, str(ROOT / "build/bench/handler.cjs")]),
        Entrant(f"Python {platform.python_version()}, boto3", PYTHON_PEER),
    ]
    entrants = [ours, *peers]
    with closing(Switchboard()) as switchboard:
        aws = CannedAws(switchboard, recording, folder)
        sandbox = Sandbox(switchboard, aws.environment())
        for entrant in entrants:
            run_once(Entrant("to fill the page cache", entrant.command), sandbox, aws)
        for run in range(runs):
            for turn in range(len(entrants)):
                run_once(entrants[(run + turn) % len(entrants)], sandbox, aws)
        roots = aws.bundle.read_text().count("BEGIN CERTIFICATE")

    print(f"One Create of a deployment group: {len(recording.exchanges)} AWS calls, none of them repeated.")
    print(f"TLS with {roots} trusted roots. Medians of {runs} interleaved runs, with the least and the most.")
    print_table(("", "Cold ms", "Warm ms", "Peak PSS MiB"), [_row(entrant) for entrant in entrants])
    print(*(f"{figure}={_lead(ours, peers, figure):.1f}" for figure in ("cold", "memory", "warm")))


def run_once(entrant: Entrant, sandbox: Sandbox, aws: CannedAws) -> None:
    def milliseconds_to_answer() -> float:
        began = sandbox.invoke(aws.event())
        return (aws.answered_at() - began) * 1000

    samples: list[int] = []
    with sandbox.running(entrant.command) as started:
        sandbox.invoke(aws.event())
        entrant.cold.append((aws.answered_at() - started) * 1000)
        # Reading PSS takes milliseconds, so it has an event of its own. That is the second, which spares
        # the peers what their heaps grow by later.
        aws.on_request = lambda: samples.append(memory.proportional(sandbox.pid))
        milliseconds_to_answer()
        aws.on_request = lambda: None
        entrant.warm.append(median(milliseconds_to_answer() for _ in range(WARM_EVENTS)))
    entrant.memory.append(max(samples) / memory.MIB)


def _row(entrant: Entrant) -> list[str]:
    figures = (entrant.cold, entrant.warm, entrant.memory)
    return [entrant.name, *(f"{median(each):.1f} ({min(each):.1f}-{max(each):.1f})" for each in figures)]


def _lead(ours: Entrant, peers: list[Entrant], figure: str) -> float:
    """The best peer's figure over ours."""
    return float(min(median(getattr(peer, figure)) for peer in peers) / median(getattr(ours, figure)))
