"""The packaged binary in the memory of the smallest Lambda function."""

from collections.abc import Iterator
from contextlib import contextmanager

from limits import memory
from localaws.account import PACKAGE, LocalAws

CAP = 128 * memory.MIB
PAGE_SIZE = 400  # the largest page that ELB gives


@contextmanager
def capped_aws() -> Iterator[LocalAws]:
    """The kernel holds each process to the cap. Their sum is checked at the end."""
    with LocalAws(package=PACKAGE, command=["prlimit", f"--as={CAP}"], page_size=PAGE_SIZE) as aws:
        yield aws
        aws.settle()
        peak = memory.peak_resident(aws.function.invocations[-1].pid)
        assert 0 < peak <= CAP, f"The two processes peaked at {peak / memory.MIB:.0f} MiB"
        aws.verify()
