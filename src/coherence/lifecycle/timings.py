"""How long each hook call took, from the start of its process."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from coherence.model.events import STARTS, Event
from coherence.model.findings import Reply
from coherence.model.timing import Timing, summarize
from coherence.workspace.state import State
from coherence.workspace.state_damage import StateError

if TYPE_CHECKING:
    from coherence.lifecycle.context import Context

_KEPT = 20_000  # Calls.


def with_timing(reply: Reply, event: Event, context: "Context", started: float) -> Reply:
    """Keeps the call's time, and tells the person if it was over budget."""
    seconds, budget = time.monotonic() - started, context.config.latency_budget
    # What the reply says is already noted as said, so it must not be lost over this.
    with suppress(StateError), context.state.transaction() as db:
        call = event.name, seconds * 1000, event.actor.session, time.time()
        row = db.execute("INSERT INTO timings VALUES (?, ?, ?, ?)", call)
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
    with state.transaction() as db:
        return summarize(db.execute("SELECT event, ms FROM timings").fetchall())
