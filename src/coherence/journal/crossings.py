"""Writes that crossed a work order's boundary. They are kept on this machine only."""

import time
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from coherence.journal.stamp import timestamp
from coherence.workspace.state import State, read_state


class Crossing(Struct, frozen=True):
    path: str
    session: str
    agent: str
    inside: bool  # True: another agent wrote inside the order. False: its owner wrote outside.
    at: str


def note_crossing(
    state: State, order_id: str, path: str, actor: str, agent: str = "main", inside: bool = False
) -> bool:
    """`actor` is the writer's session. Returns whether this crossing is new."""
    row = order_id, path, actor, agent, inside, time.time()
    with state.transaction() as db:
        added = db.execute("INSERT OR IGNORE INTO crossings VALUES (?, ?, ?, ?, ?, ?)", row)
        return added.rowcount == 1


def crossings(root: Path) -> dict[str, list[Crossing]]:
    """By order, oldest first."""
    found: dict[str, list[Crossing]] = {}
    query = "SELECT work, path, actor, name, inside, at FROM crossings ORDER BY at"
    for work, path, actor, name, inside, at in read_state(root, query):
        when = timestamp(datetime.fromtimestamp(at, UTC))
        found.setdefault(work, []).append(Crossing(path, actor, name, bool(inside), when))
    return found
