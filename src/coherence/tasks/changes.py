"""What changed while a task ran, by whose doing, and by how much."""

import difflib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

from coherence.freshness.store import snapshot_of
from coherence.hosts.headless.registry import RUNS
from coherence.model.quoting import visible
from coherence.tasks.model import Change, Start, Task
from coherence.tasks.store import Store
from coherence.trust.manifests import UnreadableError
from coherence.trust.scan import score_text
from coherence.workspace.config import Config, load_config
from coherence.workspace.past import Earlier, content_at, differences
from coherence.workspace.registry import top_of
from coherence.workspace.snapshots import LARGEST, may_be_copied

_LONGEST_DIFF = 60_000
_OURS = "session IN (SELECT session FROM task_sessions WHERE task = ?)"


def changes_of(store: Store, task: Task, start: Start) -> list[Change]:
    root = Path(task.root)
    top, config = top_of(root), load_config(root)[0]
    litter = tuple(name for run in RUNS.values() for name in run.litter)
    written, others = _writes(store, task, top, start)
    found = []
    for path, was, now in differences(top, start, written):
        if path.startswith(litter):
            continue
        by: Literal["agent", "agent and another", "unattributed"] = "unattributed"
        if task.branch:
            by = "agent"
        elif path in written:
            last = written[path]
            is_shared = path in others or _has_other_hand(store, task, top / path, was, last)
            by = "agent and another" if is_shared else "agent"
        old = b"" if was.version and not was.version.hash else was.content
        is_small = now.hash and (top / path).lstat().st_size <= LARGEST
        new = content_at(top / path) if is_small else None if now.hash else b""
        lines = _diff(old, new)
        may_show = may_be_copied(path, old or b"") and may_be_copied(path, new or b"")
        is_new = was.version is not None and not was.version.hash
        found.append(
            Change(
                path=path,
                how="added" if is_new else "changed" if now.hash else "deleted",
                by=by,
                added=_count(lines, "+"),
                removed=_count(lines, "-"),
                trust_before=None if is_new else _trust(root, top / path, old, config),
                trust_after=_trust(root, top / path, new, config) if now.hash else None,
                diff=_shown(lines) if lines and may_show else "",
                before=was.version,
                after=now,
            )
        )
    return found


def _writes(store: Store, task: Task, top: Path, start: Start) -> tuple[dict[str, float], set[str]]:
    """When the task last wrote each path, and the paths that other sessions wrote meanwhile."""
    query = (
        f"SELECT root, path, at, {_OURS} FROM touches WHERE act = 'wrote' AND at >= ? ORDER BY at"
    )
    own, others = dict(task.wrote), set()
    for root, path, at, is_ours in store.run(query, task.id, start.at):
        if top_of(Path(root)) == top:
            name = Path(root, path).relative_to(top).as_posix()
            if is_ours:
                own[name] = max(at, own.get(name, 0))
            else:
                others.add(name)
    return own, others


def _has_other_hand(store: Store, task: Task, file: Path, was: Earlier, last: float) -> bool:
    """Whether it also changed before, between or after the task's own writes."""
    if file.is_file() and file.lstat().st_mtime > last:
        return True
    query = f"SELECT before, after FROM changes WHERE path = ? AND {_OURS} ORDER BY rowid"
    seen = {was.version.hash} if was.version else set()
    for before, after in store.run(query, str(file), task.id):
        if seen and before is not None and snapshot_of(before) not in seen:
            return True
        seen.add(snapshot_of(after))
    return False


def _is_text(content: bytes) -> bool:
    return b"\0" not in content and len(content) <= 2 * LARGEST


def _diff(old: bytes | None, new: bytes | None) -> list[str] | None:
    if old is None or new is None or not _is_text(old + new):
        return None
    before, after = (
        [line.decode(errors="replace") for line in text.splitlines(keepends=True)]
        for text in (old, new)
    )
    return [line.rstrip("\r\n") for line in difflib.unified_diff(before, after)][2:]


def _count(lines: Collection[str] | None, sign: str) -> int | None:
    return None if lines is None else sum(line.startswith(sign) for line in lines)


def _shown(lines: Collection[str]) -> str:
    text = visible("\n".join(lines))
    return (
        text if len(text) <= _LONGEST_DIFF else f"{text[:_LONGEST_DIFF]}\n@@ The rest is left out."
    )


def _trust(root: Path, file: Path, content: bytes | None, config: Config) -> int | None:
    if content is not None and _is_text(content):
        name = file.relative_to(root if file.is_relative_to(root) else top_of(root)).as_posix()
        with suppress(UnreadableError):
            return score_text(name, content, config).score
    return None
