"""Which files each actor read and wrote, and when it stopped. A log in the state database."""

import time
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from coherence.model.events import Actor
from coherence.workspace.state import State, read_state


class Act(StrEnum):
    READ = "read"  # It was shown the whole file.
    GLANCED = "glanced"  # It was shown a part.
    WROTE = "wrote"  # Or deleted.
    STOPPED = "stopped"  # Has no path.


class Touch(NamedTuple):
    actor: Actor
    act: Act
    path: str  # From the root, with links followed.
    at: float


def note(state: State, root: Path, actor: Actor, acts: Iterable[tuple[Act, str]]) -> None:
    who = str(root), actor.id, actor.session, actor.name
    if rows := [(*who, act.value, path, time.time()) for act, path in acts]:
        with state.transaction() as db:
            db.executemany(
                "INSERT INTO touches (root, actor, session, name, act, path, at) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                rows,
            )


def read_touches(root: Path) -> list[Touch]:
    """Those in one worktree, oldest first."""
    query = "SELECT actor, session, name, act, path, at FROM touches WHERE root = ? ORDER BY rowid"
    return [
        Touch(Actor(session, None if actor == session else actor, name), Act(act), path, at)
        for actor, session, name, act, path, at in read_state(root, query, str(root))
    ]


def written_in(state: State, root: Path, session: str) -> list[tuple[str, str]]:
    """Each actor of a session with a path that it wrote, latest first."""
    query = (
        "SELECT actor, path FROM touches WHERE session = ? AND act = 'wrote' AND root = ? "
        "GROUP BY actor, path ORDER BY max(rowid) DESC"
    )
    with state.transaction() as db:
        return db.execute(query, (session, str(root))).fetchall()
