"""What a feature found in a file before a tool call, so that only what the call added is told.

Files that differ from HEAD are noted in the database. For the others, git knows.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import msgspec

from coherence.lifecycle.context import Context
from coherence.model.events import Event, Write
from coherence.workspace.git import committed_text, git, head, split_paths

_MOST_CHANGED = 300  # Beyond this git has moved the tree, and is asked what differs.
_VERSIONS_KEPT = 4
_LOOK = ""  # The path of the row that says how far changes have been noted.
_UNREAD = b""  # The hits of a file that there was no room to read.
_OF_FILE = "FROM sightings WHERE kind = ?1 AND root = ?2 AND path = ?3"


class Sighting(Protocol):
    @property
    def file(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def text(self) -> str: ...


Hit = TypeVar("Hit", bound=Sighting)


@dataclass(frozen=True, slots=True)
class Reader(Generic[Hit]):
    kind: str
    basis: str  # When it changes, what was noted no longer holds.
    hit: type[Hit]
    reads: Callable[[str], bool]
    in_file: Callable[[str], list[Hit]]
    in_text: Callable[[str, bytes], list[Hit]]
    identity: Callable[[Hit], Hashable]  # Hits that share it can stand for each other.
    room: float = math.inf  # Bytes that catching up may read. The latest changes go first.


def about_to_change(event: Event, context: Context) -> list[str]:
    edits = event.action.edits if isinstance(event.action, Write) else ()
    paths = (context.relative(p) for edit in edits for p in (edit.path, edit.moved_from) if p)
    return list(filter(None, paths))


def catch_up(context: Context, reader: Reader[Hit], needed: Iterable[str] = ()) -> None:
    tree, owner = context.project.tree, (reader.kind, str(context.root))
    basis = reader.basis.encode()
    with context.state.transaction() as db:
        row = db.execute(f"SELECT version, hits {_OF_FILE}", (*owner, _LOOK)).fetchone()
    mark, known_basis = row or (0, b"")
    changed = tree.changed_since(mark) if known_basis == basis else None
    is_afresh = changed is None or len(changed) > _MOST_CHANGED
    changed = _uncommitted(context) if changed is None or is_afresh else changed
    there = (path for path in changed if path in tree.followed and reader.reads(path))
    room, read, unread = reader.room, set(needed), []
    for path in sorted(there, key=tree.followed.__getitem__, reverse=True):
        if (room := room - tree.followed[path].size) >= 0:
            read.add(path)
        else:
            unread.append((*owner, path, tree.followed[path].changed, _UNREAD, time.time()))
    if is_afresh or mark != tree.mark:
        with context.state.transaction() as db:
            query = "DELETE FROM sightings WHERE kind = ? AND root = ? AND (? OR path = ?)"
            db.execute(query, (*owner, is_afresh, _LOOK))
            rows = [(*owner, _LOOK, tree.mark, basis, time.time()), *unread]
            db.executemany("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?, ?)", rows)
    for path in read:
        present(context, reader, path)


def present(context: Context, reader: Reader[Hit], path: str) -> list[Hit]:
    signed = context.project.tree.followed.get(path)
    if signed is None or not reader.reads(path):
        return []
    key = reader.kind, str(context.root), path, signed.changed
    with context.state.transaction() as db:
        row = db.execute(f"SELECT hits {_OF_FILE} AND version = ?4", key).fetchone()
    if row and row[0] != _UNREAD:
        return _decoded(reader, row[0])
    hits = reader.in_file(path)
    with context.state.transaction() as db:
        row = *key, msgspec.json.encode(hits), time.time()
        db.execute("INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?)", row)
        db.execute(
            f"DELETE {_OF_FILE} AND version < "
            f"(SELECT version {_OF_FILE} ORDER BY version DESC LIMIT 1 OFFSET ?4)",
            (*key[:3], _VERSIONS_KEPT - 1),
        )
    return hits


def added(context: Context, reader: Reader[Hit], paths: Collection[str], since: float) -> list[Hit]:
    """A hit that moved among these files, or whose line was edited around it, is not new."""
    now = [hit for path in paths for hit in present(context, reader, path)]
    earlier = {path: _before(context, reader, path, since) for path in paths if now}
    before = [hit for hits in earlier.values() for hit in hits or ()]
    room, old_lines = Counter(map(reader.identity, before)), {hit.text for hit in before}
    new = []
    for hit in sorted(now, key=lambda hit: hit.text not in old_lines):
        room[reader.identity(hit)] -= 1
        if room[reader.identity(hit)] < 0 and earlier[hit.file] is not None:
            new.append(hit)
    return sorted(new, key=lambda hit: (hit.file, hit.line))


def _before(context: Context, reader: Reader[Hit], path: str, since: float) -> list[Hit] | None:
    """None where it is not known."""
    signed = context.project.tree.followed.get(path)
    with context.state.transaction() as db:
        row = db.execute(
            f"SELECT hits {_OF_FILE} AND version <= ?4 AND version != ?5 ORDER BY version DESC",
            (reader.kind, str(context.root), path, int(since * 1e9), signed[0] if signed else 0),
        ).fetchone()
    if row:
        return None if row[0] == _UNREAD else _decoded(reader, row[0])
    text = committed_text(context.root, path) if reader.reads(path) else ""
    return reader.in_text(path, text.encode())


def _decoded(reader: Reader[Hit], hits: bytes) -> list[Hit]:
    return [msgspec.convert(each, reader.hit) for each in msgspec.json.decode(hits)]


def _uncommitted(context: Context) -> list[str]:
    root = context.root
    if head(root) is None:
        return list(context.project.tree.followed)
    edited = git(root, "diff-index", "-z", "--name-only", "--relative", "HEAD")
    return split_paths(edited + git(root, "ls-files", "-z", "--others", "--exclude-standard"))
