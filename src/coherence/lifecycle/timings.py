"""How long each hook call took, from the start of its process."""

import math
import time
from collections import defaultdict
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from coherence.model.events import STARTS, Event
from coherence.model.findings import Reply
from coherence.workspace.state import State

if TYPE_CHECKING:
    from coherence.lifecycle.context import Context

_KEPT = 20_000  # Calls.


class Timing(Struct, frozen=True, rename="camel"):
    calls: int
    median_ms: float
    p95_ms: float
    max_ms: float


def with_timing(reply: Reply, event: Event, context: "Context", started: float) -> Reply:
    """Keeps the call's time, and tells the person if it was over budget."""
    seconds, budget = time.monotonic() - started, context.config.latency_budget
    with context.state.transaction() as db:
        row = db.execute("INSERT INTO timings VALUES (?, ?)", (event.name, seconds * 1000))
        db.execute("DELETE FROM timings WHERE rowid <= ? - ?", (row.lastrowid, _KEPT))
    # A start has no budget: it warms the language servers, so that the others stay within theirs.
    if seconds <= budget or event.moment in STARTS:
        return reply
    slow = (
        f"Coherence: the {event.name} hook took {seconds:.2g} s, over the latencyBudget of "
        f"{budget:g} s. `coherence hooks status` shows the usual times."
    )
    return replace(reply, notice=f"{reply.notice}\n{slow}".strip())


def timings(state: State) -> dict[str, Timing]:
    """By the host's name for the event."""
    from statistics import median  # Slow to import, and every hook loads this module.

    times = defaultdict(list)
    with state.transaction() as db:
        for event, ms in db.execute("SELECT event, round(ms, 1) FROM timings ORDER BY ms"):
            times[event].append(ms)
    return {
        event: Timing(len(ms), round(median(ms), 1), ms[math.ceil(0.95 * len(ms)) - 1], ms[-1])
        for event, ms in times.items()
    }
