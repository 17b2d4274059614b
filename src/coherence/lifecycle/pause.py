"""A person's pause of their own hooks in one repository."""

import time
from pathlib import Path

from coherence.workspace.state import State, read_state


def pause_for(state: State, seconds: float) -> None:
    """Zero ends a pause."""
    with state.transaction() as db:
        db.execute("DELETE FROM pause")
        db.execute("INSERT INTO pause VALUES (?)", (time.time() + seconds,))


def paused_until(state: State) -> float | None:
    with state.transaction() as db:
        row = db.execute("SELECT until FROM pause WHERE until > ?", (time.time(),)).fetchone()
    return float(row[0]) if row else None


def is_paused(root: Path) -> bool:
    """Without writing, so also on a full disk."""
    return bool(read_state(root, "SELECT 1 FROM pause WHERE until > ?", time.time()))
