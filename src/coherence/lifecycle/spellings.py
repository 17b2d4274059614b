"""Which rejected names a file held before a tool call, so that only the added ones are told.

Files that differ from HEAD are noted in the database. For the others, git knows.
"""

import time
from collections import Counter
from collections.abc import Collection, Iterable

import msgspec

from coherence.lexicon.finder import Finder, Hit
from coherence.lifecycle.context import Context
from coherence.workspace.git import committed_text, git, head, split_paths

_MOST_CHANGED = 300  # Beyond this git has moved the tree, and is asked what differs.
_VERSIONS_KEPT = 4
_LOOK = ""  # The path of the row that says how far changes have been noted.

Spelling = tuple[str, str]


def spelling(hit: Hit) -> Spelling:
    return hit.name, hit.spelled


def catch_up(context: Context, finder: Finder, about_to_change: Iterable[str] = ()) -> None:
    tree, root = context.project.tree, str(context.root)
    basis = finder.lexicon.basis.encode()
    with context.state.transaction() as db:
        query = "SELECT version, hits FROM spellings WHERE root = ? AND path = ?"
        mark, known_basis = db.execute(query, (root, _LOOK)).fetchone() or (0, b"")
    changed = tree.changed_since(mark) if known_basis == basis else None
    is_afresh = changed is None or len(changed) > _MOST_CHANGED
    changed = _uncommitted(context) if changed is None or is_afresh else changed
    with context.state.transaction() as db:
        if is_afresh or mark != tree.mark:
            query = "DELETE FROM spellings WHERE root = ? AND (? OR path = ?)"
            db.execute(query, (root, is_afresh, _LOOK))
            look = root, _LOOK, tree.mark, basis, time.time()
            db.execute("INSERT INTO spellings VALUES (?, ?, ?, ?, ?)", look)
    for path in {*changed, *about_to_change}:
        present(context, finder, path)


def present(context: Context, finder: Finder, path: str) -> list[Hit]:
    signed = context.project.tree.followed.get(path)
    if signed is None or not finder.reads(path):
        return []
    key = str(context.root), path, signed.changed
    with context.state.transaction() as db:
        query = "SELECT hits FROM spellings WHERE root = ? AND path = ? AND version = ?"
        if row := db.execute(query, key).fetchone():
            return msgspec.json.decode(row[0], type=list[Hit])
    hits = finder.in_file(path)
    with context.state.transaction() as db:
        row = *key, msgspec.json.encode(hits), time.time()
        db.execute("INSERT OR REPLACE INTO spellings VALUES (?, ?, ?, ?, ?)", row)
        db.execute(
            "DELETE FROM spellings WHERE root = ?1 AND path = ?2 AND version < (SELECT version "
            "FROM spellings WHERE root = ?1 AND path = ?2 ORDER BY version DESC LIMIT 1 OFFSET ?3)",
            (*key[:2], _VERSIONS_KEPT - 1),
        )
    return hits


def added(context: Context, finder: Finder, paths: Collection[str], since: float) -> list[Hit]:
    """A name that moved among these files, or whose line was edited, is not new."""
    now = [hit for path in paths for hit in present(context, finder, path)]
    before = [hit for path in paths if now for hit in _before(context, finder, path, since)]
    room, old_lines = Counter(map(spelling, before)), {hit.text for hit in before}
    new = []
    for hit in sorted(now, key=lambda hit: hit.text not in old_lines):
        room[spelling(hit)] -= 1
        if room[spelling(hit)] < 0:
            new.append(hit)
    return sorted(new)


def _before(context: Context, finder: Finder, path: str, since: float) -> list[Hit]:
    signed = context.project.tree.followed.get(path)
    with context.state.transaction() as db:
        row = db.execute(
            "SELECT hits FROM spellings WHERE root = ? AND path = ? AND version <= ? "
            "AND version != ? ORDER BY version DESC",
            (str(context.root), path, int(since * 1e9), signed.changed if signed else 0),
        ).fetchone()
    if row:
        return msgspec.json.decode(row[0], type=list[Hit])
    text = committed_text(context.root, path) if finder.reads(path) else ""
    return finder.in_text(path, text.encode())


def _uncommitted(context: Context) -> list[str]:
    root = context.root
    if head(root) is None:
        return list(context.project.tree.followed)
    edited = git(root, "diff-index", "-z", "--name-only", "--relative", "HEAD")
    return split_paths(edited + git(root, "ls-files", "-z", "--others", "--exclude-standard"))
