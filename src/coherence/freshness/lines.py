"""Compares texts by line, and brings one up to date with the part of another that was shown."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from coherence.freshness.store import snapshot_of
from coherence.workspace.snapshots import ABSENT, LARGEST, Snapshots, version_of

Lines = Sequence[str]
# What grep, nl and `cat -n` put before a line.
_PREFIXES = re.compile(r"\s*\d+[:\t→-]"), re.compile(r"[^:]+:"), re.compile(r".+?[:-]\d+[:-]")
_UNRELIABLE = re.compile(r"[^!-~]+")  # Hosts differ in what they make of the rest.
_LARGEST_PAGED = 4 * LARGEST
_ENOUGH = 200  # Characters of one line. Hosts cut long lines.


class Hunk(NamedTuple):
    old: range
    new: range


class Shown(NamedTuple):
    """Which lines of a change someone was shown, by their index."""

    added: Collection[int]
    removed: Collection[int]


def text_of(snapshots: Snapshots, version: str) -> str | None:
    """None if it is binary, or no copy was kept."""
    content = b"" if version == ABSENT else snapshots.read(snapshot_of(version))
    return None if content is None or b"\0" in content else content.decode("utf-8-sig", "replace")


def lines_of(snapshots: Snapshots, version: str) -> list[str] | None:
    text = text_of(snapshots, version)
    return None if text is None else split(text)


def lines_on_disk(path: str, version: str) -> list[str] | None:
    """For a version of which no copy is kept. None if the file no longer holds it, or is huge."""
    with suppress(OSError):
        if os.path.getsize(path) <= _LARGEST_PAGED:
            content = Path(path).read_bytes()
            if version_of(content) == version:
                return split(content.decode("utf-8-sig", "replace"))
    return None


def split(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def hunks(old: Lines, new: Lines) -> list[Hunk]:
    start, end, most = 0, 0, min(len(old), len(new))
    while start < most and old[start] == new[start]:
        start += 1
    while end < most - start and old[-1 - end] == new[-1 - end]:
        end += 1
    matcher = SequenceMatcher(None, old[start : len(old) - end], new[start : len(new) - end])
    return [
        Hunk(range(start + a, start + b), range(start + c, start + d))
        for tag, a, b, c, d in matcher.get_opcodes()
        if tag != "equal"
    ]


def blended(old: Lines, new: Lines, shown: Shown) -> list[str]:
    """`old`, with only the changes that were shown."""
    result: list[str] = []
    done = 0
    for hunk in hunks(old, new):
        result += old[done : hunk.old.start]
        result += (old[index] for index in hunk.old if index not in shown.removed)
        result += (new[index] for index in hunk.new if index in shown.added)
        done = hunk.old.stop
    return [*result, *old[done:]]


def rebased(view: Lines, before: Lines, after: Lines) -> list[str]:
    """An outdated view, with an edit that was made to a later text. Where the two differ, the
    edit's new lines are added and nothing is taken out."""
    theirs, result = hunks(before, view), list(view)
    for hunk in reversed(hunks(before, after)):
        start, stop = hunk.old.start, hunk.old.stop
        overlapping = [h for h in theirs if h.old.start < stop and start < h.old.stop]
        shift = sum(len(h.new) - len(h.old) for h in theirs if h.old.stop <= start)
        at = overlapping[0].new.start if overlapping else start + shift
        result[at : at if overlapping else stop + shift] = (after[index] for index in hunk.new)
    return result


def keeps(text: Lines, old: Lines, new: Lines) -> bool:
    """Whether a text has the lines that `new` added to `old`, and lacks those that it removed."""
    had, has, here = (Counter(filter(None, map(str.strip, each))) for each in (old, new, text))
    return all(here[line] >= has[line] for line in has - had) and all(
        here[line] <= has[line] for line in had - has
    )


def shows_all(output: str, lines: Lines) -> bool:
    squeezed, at = _UNRELIABLE.sub("", output), 0
    for line in lines:
        wanted = _UNRELIABLE.sub("", line)[:_ENOUGH]
        if (at := squeezed.find(wanted, at)) < 0:
            return False
        at += len(wanted)
    return True


def found_in(output: str, lines: Lines) -> set[int]:
    """The lines that an output shows. One that the text repeats counts only where that is sure."""
    keys = [_key(line) for line in lines]
    in_file = Counter(keys)
    printed = [next((k for k in _readings(line) if k in in_file), None) for line in split(output)]
    in_output = Counter(printed)
    found = {index for index, key in enumerate(keys) if key and in_output[key] >= in_file[key]}
    only_place = {keys[index]: index for index in found if in_file[keys[index]] == 1}
    for step in (1, -1):
        at = None
        for key in printed[::step]:
            follows = at is not None and 0 <= at + step < len(keys) and keys[at + step] == key
            at = at + step if at is not None and follows else only_place.get(key or "")
            found.update(() if at is None else (at,))
    return found


def shown_by_read(old: Lines, new: Lines, found: Collection[int], is_search: bool) -> Shown:
    """A line is seen to be gone by the one in its place or, outside a search, by its neighbours."""
    removed: set[int] = set()
    for hunk in hunks(old, new):
        around = (i for i in (hunk.new.start - 1, hunk.new.stop) if 0 <= i < len(new))
        if not is_search and all(index in found for index in hunk.new or around):
            removed.update(hunk.old)
        removed.update(was for was, now in zip(hunk.old, hunk.new, strict=False) if now in found)
    return Shown(found, removed)


def shown_by_diff(old: Lines, new: Lines, output: str) -> Shown:
    """By the output of `git diff` or the like."""
    marked = {(line[0], _key(line[1:])) for line in split(output) if line}
    return Shown(
        {index for index, line in enumerate(new) if ("+", _key(line)) in marked},
        {index for index, line in enumerate(old) if ("-", _key(line)) in marked},
    )


def _key(line: str) -> str:
    return line.rstrip()


def _readings(line: str) -> Iterator[str]:
    yield _key(line)
    for prefix in _PREFIXES:
        if found := prefix.match(line, 0, 1000):
            yield _key(line[found.end() :])
