"""A summary of how long some calls took."""

import math
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct


class Timing(Struct, frozen=True, rename="camel"):
    calls: int
    median_ms: float
    p95_ms: float
    max_ms: float


def summarize(calls: Iterable[tuple[str, float]]) -> dict[str, Timing]:
    """Each call is a name and its milliseconds."""
    from statistics import median  # Slow to import, and every hook loads this module.

    times = defaultdict(list)
    for name, took in sorted(calls):
        times[name].append(round(took, 1))
    return {
        name: Timing(len(ms), round(median(ms), 1), ms[math.ceil(0.95 * len(ms)) - 1], ms[-1])
        for name, ms in times.items()
    }
