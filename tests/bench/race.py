"""The layer beside its peers: cold start with and without a network's delay, warm event and peak memory."""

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
LATENCY_MS = 20
FIGURES = ("cold", "cold_with_latency", "warm", "memory")
PEERS = ROOT / "build/bench"
PYTHON_PEER = [sys.executable, str(ROOT / "tests/bench/peers/handler.py")]


@dataclass
class Entrant:
    name: str
    command: list[str]
    cold: list[float] = field(default_factory=list)
    cold_with_latency: list[float] = field(default_factory=list)
    warm: list[float] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)


def race(runs: int, folder: Path) -> None:
    recording = record()
    ours = Entrant("cfn-bluegreen", [str(unpack(PACKAGE, folder))])
    peers = _peers()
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
    headings = ("Handler", "Cold ms", f"Cold ms, {LATENCY_MS} ms a request", "Warm ms", "Peak PSS MiB")
    leads = ["The best peer's figure over ours", *(f"{_lead(ours, peers, each):.2f}" for each in FIGURES)]
    print_table(headings, [*map(_row, entrants), leads])
    print(*(f"{figure}={_lead(ours, peers, figure):.1f}" for figure in ("cold", "memory", "warm")))


def _peers() -> list[Entrant]:
    node, go_peer = shutil.which("node") or "node", str(PEERS / "handler-go")
    node_version = subprocess.check_output([node, "--print", "process.versions.node"], text=True).strip()
    go_version = subprocess.check_output(["go", "version", go_peer], text=True).rpartition(" go")[2].strip()
    return [
        Entrant(f"Go {go_version}, SDK v2", [go_peer]),
        Entrant(f"Node {node_version}, SDK v3", [node, str(PEERS / "handler.cjs")]),
        Entrant(f"Python {platform.python_version()}, boto3", PYTHON_PEER),
    ]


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

    aws.latency = LATENCY_MS / 1000
    with sandbox.running(entrant.command) as started:
        sandbox.invoke(aws.event())
        entrant.cold_with_latency.append((aws.answered_at() - started) * 1000)
    aws.latency = 0


def _row(entrant: Entrant) -> list[str]:
    figures = (getattr(entrant, figure) for figure in FIGURES)
    return [entrant.name, *(f"{median(each):.1f} ({min(each):.1f}-{max(each):.1f})" for each in figures)]


def _lead(ours: Entrant, peers: list[Entrant], figure: str) -> float:
    """The best peer's figure over ours."""
    return float(min(median(getattr(peer, figure)) for peer in peers) / median(getattr(ours, figure)))
