"""Whether a path holds work that exists nowhere else. Deleting, overwriting and git all ask."""

import os
import re
from collections.abc import Iterable
from glob import escape, glob
from itertools import takewhile

from msgspec.structs import replace

from coherence.guard.kinds import is_disposable, is_irreplaceable
from coherence.guard.model import Rule
from coherence.guard.repository import Entry
from coherence.guard.saved import Saved
from coherence.guard.situation import Situation, is_within
from coherence.shell.model import Access

Verdict = tuple[Rule, str] | None  # The rule that objects, and what is at stake.

_STALE_OR_OURS = re.compile(r"\.git/(?:hooks/.+|.*\.lock|gc\.log|.*\.swp)\Z")


def lost_work(
    entries: Iterable[Entry], top: str, situation: Situation, is_named: bool = False
) -> list[str]:
    """The paths of those entries that would be gone for good.

    What turned up during the session's calls is likely a program's output, but may be a person's:
    it can go when it `is_named`, and not in a sweep.
    """
    own = ("made", "appeared") if is_named else ("made",)

    def is_work(entry: Entry) -> bool:
        path = f"{top}/{entry.path}"
        if entry.state == "!!":
            return is_irreplaceable(entry.path) or _holds_a_repository(entry.path, top)
        if entry.is_tracked:
            return not is_disposable(os.path.basename(entry.path))
        return not is_disposable(entry.path) and situation.acquaintance(path) not in own

    if not (work := list(filter(is_work, entries))):
        return []
    saved = Saved(situation, in_a_sweep=not is_named)
    return [entry.path for entry in work if not saved.holds_entry(top, entry)]


def _holds_a_repository(relative: str, top: str) -> bool:
    """As an ignored folder of worktrees does."""
    folder = escape(f"{top}/{relative}")
    return not is_disposable(relative) and bool(glob(f"{folder}/.git") or glob(f"{folder}/*/.git"))


def is_history(relative: str) -> bool:
    return is_within(relative, ".git") and not _STALE_OR_OURS.match(relative)


def is_disposable_outside(path: str, situation: Situation) -> bool:
    """The folders that it shares with the project say nothing about it."""
    return is_disposable(os.path.relpath(path, os.path.commonpath([path, situation.top])))


def fixed_part(access: Access) -> str:
    """The folder above its first wildcard."""
    if not access.pattern:
        return access.path
    pairs = zip(access.path.split("/"), access.pattern.split("/"), strict=False)
    names = [name for name, _ in takewhile(lambda pair: escape(pair[0]) == pair[1], pairs)]
    return "/".join(names) or "/"


def resolved(access: Access, follow: bool) -> Access:
    """Through the links above it. Deleting a link itself leaves what it points at."""
    fixed = fixed_part(access)
    if fixed == access.path and not follow:
        fixed = os.path.dirname(fixed)
    if (real := os.path.realpath(fixed)) == fixed:
        return access
    pattern = access.pattern and escape(real) + access.pattern[len(escape(fixed)) :]
    return replace(access, path=real + access.path[len(fixed) :], pattern=pattern)
