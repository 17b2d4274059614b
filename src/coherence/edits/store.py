"""Edits and their pictures, in the user's state folder."""

import fcntl
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

from coherence.edits.model import Edit
from coherence.model.problems import CoherenceError, InputError
from coherence.model.quoting import quoted
from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import state_folder
from coherence.workspace.snapshots import version_of
from coherence.workspace.state import State, read_state
from coherence.workspace.stored import decoded, encoded

WITH_PICTURES = 20  # Edits, the latest of each project.


class Store:
    """A project's own. Only the IDs that were given out are shared with other worktrees."""

    def __init__(self, root: Path) -> None:
        self.root, self._state = root, State(root)
        self._folder = state_folder(root) / "edits"

    def close(self) -> None:
        self._state.close()

    def save(self, edit: Edit) -> None:
        # Snapshots first: an edit that is on record must be able to roll back.
        is_open = edit.status in ("open", "rolling back")
        earlier = edit.past.files.values() if edit.status != "rolled back" else ()
        self._state.spare(edit.id, (version.hash for version in earlier), for_good=is_open)
        reserved = int(edit.free_ids[-1].rpartition("-")[2]) if is_open and edit.free_ids else 0
        self._run(
            "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "status = excluded.status, declared = excluded.declared, "
            "highest_id = excluded.highest_id, body = excluded.body",
            *(edit.id, str(self.root), edit.status, time.time(), json.dumps(edit.declared)),
            *(max(edit.highest_id, reserved), encoded(edit)),
        )

    def latest(self, limit: int = 1) -> list[Edit]:
        query = "SELECT body FROM edits WHERE root = ? ORDER BY rowid DESC LIMIT ?"
        return [decoded(body, Edit) for (body,) in self._run(query, str(self.root), limit)]

    def unfinished(self) -> Edit | None:
        query = "SELECT body FROM edits WHERE root = ? AND status IN ('open', 'rolling back')"
        return next((decoded(body, Edit) for (body,) in self._run(query, str(self.root))), None)

    def find(self, given: str) -> Edit:
        """By its id, or the start of it."""
        start = "e-" + given.strip().lower().removeprefix("e-")
        query = "SELECT body FROM edits WHERE root = ? AND instr(id, ?) = 1 LIMIT 2"
        rows = self._run(query, str(self.root), start)
        if len(rows) != 1 or start == "e-":
            how = "More than one edit starts with" if rows[1:] else "No edit is"
            raise InputError(f"{how} {quoted(given)}. `coherence edit list` shows them.")
        return decoded(rows[0][0], Edit)

    def highest_id(self) -> int:
        return int(self._run("SELECT max(highest_id) FROM edits")[0][0] or 0)

    def renders(self) -> bool:
        return not self._run("SELECT 1 FROM renders_off WHERE root = ?", str(self.root))

    def set_renders(self, on: bool) -> None:
        off = "INSERT OR IGNORE INTO renders_off VALUES (?)"
        self._run("DELETE FROM renders_off WHERE root = ?" if on else off, str(self.root))

    def keep_image(self, edit: str, png: bytes) -> str:
        name = version_of(png)[:24]
        if not (file := self.image_file(edit, name)).exists():
            replace_file(file, png)
        return name

    def image_file(self, edit: str, name: str) -> Path:
        return self._folder / edit / f"{name}.png"

    def discarded_folder(self, edit: str) -> Path:
        """For what its rollback takes away. It lasts as long as the edit's pictures."""
        return self._folder / edit / "discarded"

    def drop_old_images(self) -> None:
        query = "SELECT id FROM edits WHERE root = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        for (id,) in self._run(query, str(self.root), WITH_PICTURES):
            shutil.rmtree(self._folder / id, ignore_errors=True)

    def _run(self, query: str, *values: object) -> list[Any]:
        with self._state.transaction() as db:
            return db.execute(query, values).fetchall()


def edit_news(root: Path) -> object:
    """Differs from the last answer when an edit has begun, been verified or ended."""
    query = "SELECT id, status, length(body) FROM edits WHERE root = ? ORDER BY rowid DESC LIMIT 3"
    return read_state(root, query, str(root))


@contextmanager
def exclusively(root: Path) -> Iterator[Store]:
    """For whatever builds or writes: one at a time in a project."""
    with (
        closing(Store(root)) as store,
        (state_folder(root) / f"edits-{crc32(bytes(root)):08x}.lock").open("w") as lock,
    ):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CoherenceError(
                "Another `coherence edit` is at work in this project. Try again when it has ended."
            ) from None
        yield store
