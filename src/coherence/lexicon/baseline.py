"""The rejected names that a project had already when it froze them."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from coherence.journal.baselines import Baseline
from coherence.journal.records import Record
from coherence.lexicon.finder import Hit
from coherence.lexicon.words import digest


class Tolerated(Struct, frozen=True, omit_defaults=True):
    rejected: dict[str, int]  # By file, name and line.
    unknown: tuple[str, ...]
    # By file, name and spelling, which outlives an edit of the rest of the line.
    spelled: dict[str, int] = {}
    # The names that were rejected at the time. One rejected later can have its own first baseline.
    covers: tuple[str, ...] | None = None
    # For each file, a mark of each line with a finding. They let a moved file be recognised.
    files: dict[str, tuple[str, ...]] = {}


NAMES = Baseline("lexicon baseline", Tolerated)


def frozen(hits: Iterable[Hit], names: Collection[str], unknown: Iterable[str] = ()) -> Tolerated:
    hits = list(hits)
    by_line, by_spelling = Counter(map(_by_line, hits)), Counter(map(_by_spelling, hits))
    files = {file: tuple(sorted(marks)) for file, marks in _marks_by_file(hits).items()}
    return Tolerated(dict(by_line), tuple(unknown), dict(by_spelling), tuple(sorted(names)), files)


def standing(records: Iterable[Record]) -> list[Tolerated]:
    return list(NAMES.read(records).values())


def is_covered(name: str, baselines: Iterable[Tolerated]) -> bool:
    return any(each.covers is None or name in each.covers for each in baselines)


def beyond(root: Path, hits: list[Hit], baselines: list[Tolerated]) -> list[Hit]:
    """Those that some baseline does not tolerate, or that none speaks of."""
    covered = {name for name in {hit.name for hit in hits} if is_covered(name, baselines)}
    new = {hit for hit in hits if hit.name not in covered}
    moves = [_moves(root, hits, baseline) for baseline in baselines]
    # A baseline from before files were kept has them where the first that keeps them does.
    first = next((each for each, b in zip(moves, baselines, strict=True) if b.files), {})
    for baseline, moved in zip(baselines, moves, strict=True):
        names = covered if baseline.covers is None else covered.intersection(baseline.covers)
        own = [hit for hit in hits if hit.name in names]
        new.update(_beyond(own, baseline, moved if baseline.files else first))
    return [hit for hit in hits if hit in new]


def _beyond(hits: list[Hit], baseline: Tolerated, moved: Mapping[str, str]) -> Iterable[Hit]:
    room = Counter(baseline.spelled or baseline.rejected)
    key = _by_spelling if baseline.spelled else _by_line

    def is_changed(hit: Hit) -> bool:
        if hit.file in moved:
            return _mark(hit) not in baseline.files.get(moved[hit.file], ())
        return _by_line(hit) not in baseline.rejected

    # Lines that are as they were go first, so that the one reported is the one that is new.
    for hit in sorted(hits, key=is_changed):
        room[slot := key(replace(hit, file=moved[hit.file]) if hit.file in moved else hit)] -= 1
        if room[slot] < 0:
            yield hit


def _moves(root: Path, hits: list[Hit], baseline: Tolerated) -> dict[str, str]:
    """The former path of each new file that holds at least half the frozen lines of one now gone.

    Git is not asked, since a shallow clone would answer otherwise.
    """
    arrived = _marks_by_file(hit for hit in hits if hit.file not in baseline.files)
    holders = defaultdict(list)
    for old in baseline.files if arrived else ():
        for mark in () if os.path.lexists(root / old) else baseline.files[old]:
            holders[mark].append(old)
    shared = Counter(
        (new, old) for new in arrived for mark in arrived[new] for old in holders[mark]
    )

    def likeness(pair: tuple[str, str]) -> tuple[int, bool]:
        return shared[pair], os.path.basename(pair[0]) == os.path.basename(pair[1])

    moves: dict[str, str] = {}
    taken = set()
    for new, old in sorted(sorted(shared), key=likeness, reverse=True):
        if (
            new not in moves
            and old not in taken
            and 2 * shared[new, old] >= len(baseline.files[old])
        ):
            moves[new] = old
            taken.add(old)
    return moves


def _marks_by_file(hits: Iterable[Hit]) -> dict[str, set[str]]:
    marks = defaultdict(set)
    for hit in hits:
        marks[hit.file].add(_mark(hit))
    return marks


def _mark(hit: Hit) -> str:
    """The same in any file."""
    return digest(hit.name, hit.text if hit.line else hit.spelled)[:8]


def _by_line(hit: Hit) -> str:
    return hit.fingerprint or _by_spelling(hit)


def _by_spelling(hit: Hit) -> str:
    return digest(hit.file, hit.name, hit.spelled)
