"""What this machine has seen, which a base alone cannot tell.

A base moves: on a default branch with no upstream, each commit becomes the base. And it lacks
the rules that a branch added. So an open weakening is kept with the rules that it weakened.
"""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from coherence.model.weakenings import Weakening
from coherence.weakening.rules import Rules
from coherence.workspace.state import State, read_state

_HELD = (
    "SELECT kind, subject, earlier FROM weakenings "
    "WHERE root = ? AND (kind = 'approval' OR (branch = ? AND earlier IS NOT NULL))"
)


class Held(NamedTuple):
    earlier: list[tuple[Rules, set[str]]]  # Each with the subjects that are held to it.
    forged: set[str]  # The ids of approvals that an agent wrote.


class Sighting(NamedTuple):
    owner: str | None
    at: float  # When it was first seen.


class LastLook(Struct, frozen=True):
    """How things stood before a tool call."""

    base: str
    rules: Rules  # At HEAD, and of the invariants only those that an agent had bypassed.
    approvals: frozenset[str]


def read_held(root: Path, branch: str, state: State | None = None) -> Held:
    """Without `state` it only reads, as a command in a sandbox must."""
    if state:
        with state.transaction() as db:
            rows = db.execute(_HELD, (str(root), branch)).fetchall()
    else:
        rows = read_state(root, _HELD, str(root), branch)
    subjects: dict[bytes, set[str]] = {}
    for _, subject, earlier in (row for row in rows if row[2]):
        subjects.setdefault(earlier, set()).add(subject)
    held = Held([], {subject for kind, subject, _ in rows if kind == "approval"})
    for earlier, own in subjects.items():
        with suppress(msgspec.DecodeError):  # Another version wrote it.
            held.earlier.append((msgspec.json.decode(earlier, type=Rules), own))
    return held


def weakened_roots(state: State) -> set[str]:
    with state.transaction() as db:
        return {row[0] for row in db.execute("SELECT root FROM weakenings")}


def note_confirmed(state: State, weakening: str) -> None:
    """A person approved it at this machine's terminal."""
    with state.transaction() as db:
        db.execute("INSERT INTO confirmed VALUES (?)", (weakening,))


class Memory:
    def __init__(self, root: Path, state: State) -> None:
        self._root, self._state = str(root), state

    def settle(
        self, branch: str, found: Collection[Weakening], earlier: Mapping[str, Rules]
    ) -> dict[str, Sighting]:
        """Keeps the open ones and forgets this branch's others."""
        with self._state.transaction() as db:
            self._state.revise(self._root)
            for each in found:
                rules = msgspec.json.encode(earlier[each.id]) if each.id in earlier else None
                db.execute(
                    "INSERT INTO weakenings VALUES (?, ?, ?, ?, ?, ?, NULL, ?) ON CONFLICT DO "
                    "UPDATE SET branch = coalesce(nullif(excluded.branch, ''), branch)",
                    (self._root, each.id, each.kind, each.subject, branch, rules, time.time()),
                )
            ids = [each.id for each in found]
            db.execute(
                "DELETE FROM weakenings WHERE root = ? AND branch = ? AND kind != 'approval' "
                "AND id NOT IN (SELECT value FROM json_each(?))",
                (self._root, branch, msgspec.json.encode(ids).decode()),
            )
            query = "SELECT id, owner, at FROM weakenings WHERE root = ?"
            return {row[0]: Sighting(*row[1:]) for row in db.execute(query, (self._root,))}

    def credit(self, actor: str, id: str) -> None:
        with self._state.transaction() as db:
            self._state.revise(self._root)
            query = "UPDATE weakenings SET owner = ? WHERE root = ? AND id = ?"
            db.execute(query, (actor, self._root, id))

    def is_confirmed(self, weakening: str) -> bool:
        query = "SELECT count(*) FROM confirmed WHERE weakening = ?"
        with self._state.transaction() as db:
            return bool(db.execute(query, (weakening,)).fetchone()[0])

    def own_bypasses(self) -> tuple[int, list[tuple[str, str]]]:
        """The state's revision, and the rule and file of each bypass that an agent owns."""
        query = (
            "SELECT DISTINCT rule, file FROM breaches "
            "WHERE root = ? AND owner IS NOT NULL AND kind = 'bypass' ORDER BY 1, 2"
        )
        with self._state.transaction() as db:
            return self._state.revision(self._root), db.execute(query, (self._root,)).fetchall()

    def last_look(self) -> LastLook | None:
        with self._state.transaction() as db:
            row = db.execute("SELECT look FROM looks WHERE root = ?", (self._root,)).fetchone()
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(row[0], type=LastLook) if row else None
        return None

    def keep_look(self, look: LastLook) -> None:
        with self._state.transaction() as db:
            row = self._root, msgspec.json.encode(look)
            db.execute("INSERT OR REPLACE INTO looks VALUES (?, ?)", row)
