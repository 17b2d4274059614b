"""Who is running a `coherence` command."""

import sys
import time
from contextlib import closing
from pathlib import Path

from coherence.workspace.state import State

# A host sends no closing event for a call that was refused or interrupted.
_CALL_LIFETIME = 600


def identify_caller(root: Path, session: str | None, agent: str | None) -> tuple[str, str]:
    """The session and agent given, else those of whoever is calling."""
    if session:
        return session, agent or "main"
    found_session, found_agent = (
        ("person", "person") if sys.stdin.isatty() else _calling_agent(root)
    )
    return found_session, agent or found_agent


def _calling_agent(root: Path) -> tuple[str, str]:
    with closing(State(root)) as state, state.transaction() as db:
        callers = db.execute(
            "SELECT DISTINCT actor, name FROM calls WHERE root = ? AND at > ? AND runs_coherence",
            (str(root), time.time() - _CALL_LIFETIME),
        ).fetchall()
    # With two candidates, a guess would put one agent's words in another's mouth.
    return (callers[0][0], callers[0][1]) if len(callers) == 1 else ("unknown", "unknown")
