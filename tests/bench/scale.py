"""How quickly input past a limit is refused, and how cost grows with input below the limits."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from bench.table import print_table
from limits import memory, shapes, workloads
from limits.capped import capped_aws
from limits.shapes import HOLE
from localaws.account import LocalAws
from localaws.stack.responses import Request

RUNS = 3
Workload = Callable[[LocalAws, int], workloads.Events]


def measure_scale() -> None:
    print(f"From a cold start to FAILED, under a cap of 128 MiB. Medians of {RUNS} runs.")
    print_table(("Input", "ms"), [(name, f"{median(each) * 1000:.0f}") for name, each in _refusals()])

    print(f"CPU time of both processes, and the sum of their highest RSS. Medians of {RUNS} runs.")
    rows = [
        (f"{count:,} {workload.__name__}", *_median_cost(workload, count))
        for workload, largest in workloads.LARGEST.items()
        for count in (largest // 10, largest // 2, largest)
    ]
    print_table(("Size", "CPU ms", "MiB"), rows)


def _refusals() -> Iterator[tuple[str, list[float]]]:
    def oversized(size: int) -> Callable[[Request], bytes]:
        return lambda request: shapes.filled(request.event, "numbers", size)

    events = {
        "An event of 1 MiB and a byte": oversized(shapes.EVENT_LIMIT + 1),
        "An event of 6 MiB": oversized(6 * memory.MIB),
        "A list of 500,000 targets": oversized(shapes.EVENT_LIMIT),
        "500,000 levels": lambda request: shapes.nested(request.event, 500_000),
    }
    for name, payload in events.items():
        yield name, [_refuse_event(payload) for _ in range(RUNS)]
    replies = {
        "A reply of 16 MiB and a byte": ("ECS", shapes.REPLY_LIMIT + 1, 1),
        "A JSON reply of 2 million values": ("ECS", shapes.REPLY_LIMIT, 2_000_000),
        "An XML reply of 2 million values": ("CLOUDFORMATION", shapes.REPLY_LIMIT, 2_000_000),
    }
    for name, reply in replies.items():
        body = shapes.padded_reply(*reply)
        yield name, [_refuse_reply(reply[0], body) for _ in range(RUNS)]


def _refuse_event(payload: Callable[[Request], bytes]) -> float:
    with capped_aws() as aws:
        request = aws.request(
            "Create", "Custom::TargetRegistration", {"TargetGroupArn": "fleet", "Targets": HOLE}
        )
        return _seconds_to_refuse(aws, request, payload(request))


def _refuse_reply(service: str, body: bytes) -> float:
    with capped_aws() as aws, shapes.replying(aws, service, body) as request:
        return _seconds_to_refuse(aws, request)


def _seconds_to_refuse(aws: LocalAws, request: Request, payload: bytes | None = None) -> float:
    began = time.perf_counter()
    answer = aws.deliver(request, payload)
    assert answer.status == "FAILED" and "limit" in answer.reason, answer
    return time.perf_counter() - began


def _median_cost(workload: Workload, count: int) -> list[str]:
    costs = [_cost(workload, count) for _ in range(RUNS)]
    return [f"{median(figures):.0f}" for figures in zip(*costs, strict=True)]


def _cost(workload: Workload, count: int) -> tuple[float, float]:
    """The simulator takes far longer than the binary, so this counts CPU time and not the clock's."""
    with capped_aws() as aws:
        send_events = workload(aws, count)
        aws.settle()
        aws.function.recycle()
        send_events()
        leader = aws.function.invocations[-1].pid
        schedules = (Path(f"/proc/{pid}/schedstat") for pid in memory.processes_led_by(leader))
        nanoseconds = sum(int(each.read_text().split()[0]) for each in schedules)
        return nanoseconds / 1e6, memory.peak_resident(leader) / memory.MIB
