"""The second source: each artifact's standing, and what an actor changed. Moves no view."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from msgspec import Struct

from coherence.freshness.policy import Tracking
from coherence.freshness.repository import Layout, Repository
from coherence.freshness.store import VIEW, Change, File, View, base_of
from coherence.freshness.twins import Twins
from coherence.journal.stamp import timestamp
from coherence.model.problems import InputError, Problem
from coherence.model.quoting import one_line, quoted
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.snapshots import ABSENT, version_on_disk
from coherence.workspace.state import read_state

_ACTIVE_FOR = 24 * 3600  # Hosts do not reliably say that a session has ended.
_SHORTEST_PREFIX = 6


class Who(Struct, frozen=True):
    id: str
    name: str  # "main", "library", or the kind of subagent.


class Reader(Who, frozen=True):
    seen: str | None  # The last version that it knew completely.
    stale: bool
    worktree: str | None = None  # Where it read the file, if that is another one.


class Artifact(Struct, frozen=True, rename="camel"):
    path: str
    strict: bool
    version: str | None  # Its SHA-256. None: it is gone, and someone has yet to hear.
    changed_at: str | None
    last_writer: Who | None  # None: outside any agent.
    readers: list[Reader]  # Those active in the last day.

    @property
    def stale(self) -> list[Reader]:
        return [reader for reader in self.readers if reader.stale]


class Written(Struct, frozen=True, rename="camel"):
    path: str  # From the root, or absolute if it is in another worktree.
    by: str  # The actor: a session answers for its subagents too.
    at: str
    deleted: bool
    changed_since: bool  # The file no longer holds exactly what it wrote.


def artifacts(root: Path) -> tuple[list[Artifact], list[Problem]]:
    """Those of one worktree, the stale and then the read ones first, and faults in the lists."""
    layout = Repository(root).now()
    files = {row[0]: File(*row) for row in read_state(root, "SELECT * FROM files")}
    views = defaultdict(list)
    active = "SELECT actor FROM views WHERE at > ?1 UNION SELECT actor FROM touches WHERE at > ?1"
    query = f"SELECT {VIEW} FROM views WHERE actor IN ({active}) ORDER BY actor"
    everywhere = list(map(View._make, read_state(root, query, time.time() - _ACTIVE_FOR)))
    for view in everywhere:
        if not view.twin_of:
            views[view.path].append(view)
    across: dict[str, dict[str, Reader]] = defaultdict(dict)
    for path, reader in _stale_across(layout, everywhere):
        across[path][reader.id] = reader
    labels = {
        path: max((view.label for view in each), key=layout.tracking)
        for path, each in views.items()
        if path.startswith(f"{root}/") and layout.top_of(path) == layout.top
    }
    folder = f"{root}/".removeprefix(f"{layout.top}/")
    for path in list_files(root, Exclusions(root, ())):
        if layout.tracking(folder + path) and (place := layout.place(f"{root}/{path}")):
            labels.setdefault(place.path, place.label)
    found = [
        _artifact(root, path, tracking, files.get(path), views[path], across[path])
        for path, label in labels.items()
        if (tracking := layout.tracking(label))
        and (os.access(path, os.R_OK) or not os.path.exists(path))
    ]
    found = [each for each in found if each.version or each.stale]
    found.sort(key=lambda each: (not each.stale, not each.readers, each.path))
    return found, layout.problems


def written_by(root: Path, given: str) -> tuple[str, list[Written]]:
    """The actor's whole id, and the files that it changed. A change that it undid is none."""
    actor, layout = _actor_named(root, given), Repository(root).now()
    query = "SELECT * FROM changes WHERE actor = ?1 OR session = ?1 ORDER BY rowid"
    by_path = defaultdict(list)
    for change in map(Change._make, read_state(root, query, actor)):
        by_path[change.path].append(change)
    return actor, [
        Written(
            path=_shown(root, layout, path),
            by=last.actor,
            at=_time(last.at),
            deleted=last.after == ABSENT,
            changed_since=version_on_disk(path) != last.after,
        )
        for path, changes in sorted(by_path.items())
        if changes[0].before != (last := changes[-1]).after
    ]


def _stale_across(layout: Layout, views: list[View]) -> Iterator[tuple[str, Reader]]:
    """Who is stale in or because of another worktree, each with the file's path in this one."""
    twins, own = Twins(layout), {view[:2]: view for view in views}
    version_of, top_of = cache(version_on_disk), cache(layout.top_of)
    keep = cache(layout.repository.snapshots.take)
    for view in views:
        read = view.twin_of or view.path
        home, tracking = top_of(read), layout.tracking(view.label)
        if not tracking or home not in twins.tops or (home == layout.top and not view.twin_of):
            continue
        with suppress(OSError):  # A sandbox may hide the other worktree.
            if view.seen != (version := version_of(view.path)) and view.twin_of:
                view = twins.settled(view, own.get((view.actor, read)), keep(view.path))
            reader = _reader(view, tracking, version, None if home == layout.top else home)
            if reader.stale:
                yield layout.top + read.removeprefix(home), reader


def _reader(view: View, tracking: Tracking, version: str, worktree: str | None = None) -> Reader:
    seen = view.seen if tracking is Tracking.STRICT else view.known
    return Reader(view.actor, view.name, base_of(seen) or None, seen != version, worktree)


def _artifact(
    root: Path,
    path: str,
    tracking: Tracking,
    file: File | None,
    views: list[View],
    across: dict[str, Reader],
) -> Artifact:
    version, is_strict = version_on_disk(path), tracking is Tracking.STRICT
    file = file if file and file.version == version else None
    here = {view.actor: _reader(view, tracking, version) for view in views}
    readers = list((here | across).values())
    at = file.at if file else os.stat(path).st_ctime if version else None
    writer = Who(file.writer, file.name) if file and file.writer else None
    changed_at = _time(at) if at else None
    return Artifact(
        os.path.relpath(path, root), is_strict, version or None, changed_at, writer, readers
    )


def _actor_named(root: Path, given: str) -> str:
    """By its id or the start of that, or by its kind if there is one subagent of the kind."""
    query = (
        "SELECT actor, name FROM views UNION SELECT actor, name FROM touches "
        "UNION SELECT actor, name FROM changes UNION SELECT session, '' FROM changes"
    )
    known, wanted = read_state(root, query), given.strip()
    for found in (
        {actor for actor, _ in known if actor == wanted},
        {a for a, _ in known if len(wanted) >= _SHORTEST_PREFIX and a.startswith(wanted)},
        {actor for actor, name in known if wanted and name == wanted},
    ):
        if len(found) > 1:
            listed = one_line(", ".join(sorted(found)))
            raise InputError(f"{quoted(given)} could be any of {listed}. Give the whole id.")
        if found:
            return str(found.pop())
    return wanted  # It never read or wrote anything, which is an answer too.


def _shown(root: Path, layout: Layout, path: str) -> str:
    return os.path.relpath(path, root) if layout.top_of(path) == layout.top else path


def _time(moment: float) -> str:
    return timestamp(datetime.fromtimestamp(moment, UTC))
