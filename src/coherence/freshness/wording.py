"""The words for a changed file. Nothing in them depends on the moment at which they are said."""

import os
from datetime import datetime
from typing import NamedTuple

from coherence.freshness.lines import Lines, Shown, hunks, lines_of
from coherence.freshness.renames import Renames
from coherence.freshness.sight import Sight, Stale
from coherence.freshness.store import base_of
from coherence.model.quoting import clean_lines, counted, one_line
from coherence.workspace.snapshots import ABSENT

ROOM = 2_400  # Characters of one diff.
_LONGEST_LINE = 1_000


class Diff(NamedTuple):
    lines: list[str]
    shown: Shown
    left_out: int  # Changed lines.


class Account(NamedTuple):
    """Of one stale view."""

    text: str
    to_read: str  # The path that brings the view up to date.
    diff: Diff | None
    moved_to: str | None


def short(version: str) -> str:
    return version[:8] or "none"


def when(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S %z")


def who(actor: str, name: str) -> str:
    if not actor:
        return "outside any agent"
    kind = "session" if name in ("main", "library") else f"{one_line(name, 40)} subagent"
    return f"by {kind} {one_line(actor, 80)}"


def diff(old: Lines, new: Lines, room: int = ROOM) -> Diff:
    lines: list[str] = []
    added: set[int] = set()
    removed: set[int] = set()
    changes = hunks(old, new)
    for hunk in changes:
        rows = [(" ", i, new, None) for i in range(max(hunk.new.start - 1, 0), hunk.new.start)]
        marked = [*(("-", i, old, removed) for i in hunk.old)]
        marked += (("+", i, new, added) for i in hunk.new)
        for sign, index, text, shown in [*rows, *marked]:
            if room <= 0:
                break
            limit = 100 if shown is None else _LONGEST_LINE
            lines.append(f"  {sign}{index + 1:>4} {_quoted(text[index], limit)}")
            room -= len(lines[-1])
            if shown is not None and len(text[index]) <= limit:
                shown.add(index)
    total = sum(len(hunk.old) + len(hunk.new) for hunk in changes)
    return Diff(lines, Shown(added, removed), total - len(added) - len(removed))


def diff_text(found: Diff) -> list[str]:
    heading = ["  The difference, as quoted file content:"] if found.lines else []
    rest = [f"  Not shown in full: {counted(found.left_out, 'changed line')}."]
    return heading + found.lines + (rest if found.left_out else [])


class Narrator:
    def __init__(self, sight: Sight, cwd: str) -> None:
        self._sight, self._cwd = sight, os.path.realpath(cwd)
        self._renames = Renames(sight.snapshots)

    def path(self, path: str) -> str:
        """As the actor can open it from where it stands."""
        is_here = self._sight.layout.top_of(path) == self._sight.layout.top_of(f"{self._cwd}/")
        return one_line(path.removeprefix(f"{self._cwd}/") if is_here else path, 1000)

    def account(self, stale: Stale, start: str, room: int = ROOM) -> Account:
        """What has happened since a version of the view."""
        view, file, _ = stale
        top = self._sight.layout.top_of(file.path) or ""
        subject, moved_to = self.path(view.twin_of or file.path), None
        if file.version == ABSENT:
            moved_to = self._renames.find(top, view, file.at)
        verb = "was changed" if start != ABSENT else "was created"
        if file.version == ABSENT:
            verb = f"was renamed to {self.path(moved_to)}" if moved_to else "was deleted"
        where = f" in another worktree, {one_line(top, 1000)}," if view.twin_of else ""
        saw = "It was then" if view.twin_of else "You saw"
        exact = base_of(start)
        part = " and parts of later ones" if start != exact else ""
        lines = [
            f"{subject} {verb}{where} {self._author(stale)}, after you last saw it.",
            f"  {saw} version {short(exact)}{part}; it is now {short(file.version)}.",
        ]
        if ABSENT in (start, file.version):
            del lines[1]  # "Version none" would only repeat the first line.
        if not view.at:
            lines = [f"{subject} was written {self._author(stale)}, and you have not read it."]
        found = None
        if file.version != ABSENT and room:
            old, new = (lines_of(self._sight.snapshots, v) for v in (start, file.version))
            if old is None or new is None:
                lines.append("  No diff: it may hold a secret, is binary or large, or is too old.")
            else:
                found = diff(old, new, room)
                lines += diff_text(found) or ["  Only its line ends or byte-order mark differ."]
        return Account("\n".join(lines), self.path(file.path), found, moved_to)

    def _author(self, stale: Stale) -> str:
        file, actor = stale.file, self._sight.actor.id
        if not file.writer and file.name == actor:
            return f"{who('', '')}, or by the command that you were running, at {when(file.at)}"
        if file.writer != actor:
            return f"{who(file.writer, file.name)} at {when(file.at)}"
        if change := self._sight.store.last_change(file.path, stale.view.at, not_by=actor):
            return f"{who(change.actor, change.name)} at {when(change.at)}"
        return f"{who('', '')} before your own edit at {when(file.at)}"


def _quoted(line: str, limit: int) -> str:
    """With its indent, which may be what changed."""
    text = " ".join(clean_lines(line[: limit + 1])).replace("«", '"').replace("»", '"')
    return f"«{text[:limit]}{'…' * (len(line) > limit)}»"
