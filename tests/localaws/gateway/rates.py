"""Rate limits on the provider's calls, as token buckets."""

from collections.abc import Mapping
from dataclasses import dataclass

from localaws.gateway.journal import Call


@dataclass(frozen=True)
class Rate:
    per_second: float
    burst: int


ASSUMED_RATES = {
    "cloudformation": Rate(10, 10),
    "codedeploy": Rate(10, 20),
    "codedeploy writes": Rate(2, 5),
    "ecs": Rate(20, 50),
    "elbv2": Rate(10, 40),
}
"""Assumptions, not measurements. A service's writes share its bucket unless they have their own."""


class Bucket:
    def __init__(self, rate: Rate, now: float) -> None:
        self._rate = rate
        self._tokens = float(rate.burst)
        self._filled_at = now

    def take(self, now: float) -> bool:
        self._tokens = min(self._rate.burst, self._tokens + (now - self._filled_at) * self._rate.per_second)
        self._filled_at = now
        if self._tokens < 1:
            return False
        self._tokens -= 1
        return True


class RateLimits:
    def __init__(self, rates: Mapping[str, Rate], now: float) -> None:
        self._buckets = {name: Bucket(rate, now) for name, rate in rates.items()}

    def admit(self, call: Call, now: float) -> bool:
        bucket = self._buckets.get(call.service)
        if call.is_write:
            bucket = self._buckets.get(f"{call.service} writes", bucket)
        return bucket is None or bucket.take(now)
