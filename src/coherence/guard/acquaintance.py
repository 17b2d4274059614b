"""What a session has had to do with each file, which decides whose work deleting it would lose."""

import time
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from coherence.guard.situation import Acquaintance
from coherence.workspace.state import State, read_state


class Acquaintances:
    """Of one session. Nothing is read until a rule asks."""

    def __init__(self, root: Path, session: str) -> None:
        self._root, self._session = root, session

    def __call__(self, absolute: str) -> Acquaintance:
        path = absolute.removeprefix(f"{self._root}/")
        act, was_named = self._first_acts.get(path), self._created.get(path)
        if was_named and act == "wrote":
            return "made"
        return "appeared" if was_named == 0 else "seen" if act else None

    def note(
        self, state: State, new: Collection[str], named: Collection[str], gone: Collection[str]
    ) -> None:
        """After a call. If a file of someone else's is `gone`, a `new` one may be that file."""
        if new and all(path in self._created for path in gone):
            who, now = (str(self._root), self._session), time.time()
            rows = [(*who, path, path in named, now) for path in new]
            with state.transaction() as db:
                db.executemany("INSERT OR IGNORE INTO creations VALUES (?, ?, ?, ?, ?)", rows)

    @cached_property
    def _first_acts(self) -> dict[str, str]:
        query = "SELECT path, act FROM touches WHERE session = ? AND root = ? ORDER BY rowid DESC"
        return dict(read_state(self._root, query, self._session, str(self._root)))

    @cached_property
    def _created(self) -> dict[str, int]:
        query = "SELECT path, named FROM creations WHERE session = ? AND root = ?"
        return dict(read_state(self._root, query, self._session, str(self._root)))
