"""The rejected names that a project had already when it froze them."""

from collections import Counter
from collections.abc import Collection, Iterable

from msgspec import Struct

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


NAMES = Baseline("lexicon baseline", Tolerated)


def frozen(hits: Iterable[Hit], names: Collection[str], unknown: Iterable[str] = ()) -> Tolerated:
    hits = list(hits)
    by_line, by_spelling = Counter(map(_by_line, hits)), Counter(map(_by_spelling, hits))
    return Tolerated(dict(by_line), tuple(unknown), dict(by_spelling), tuple(sorted(names)))


def standing(records: Iterable[Record]) -> list[Tolerated]:
    return list(NAMES.read(records).values())


def is_covered(name: str, baselines: Iterable[Tolerated]) -> bool:
    return any(each.covers is None or name in each.covers for each in baselines)


def beyond(hits: list[Hit], baselines: list[Tolerated]) -> list[Hit]:
    """Those that some baseline does not tolerate, or that none speaks of."""
    covered = {name for name in {hit.name for hit in hits} if is_covered(name, baselines)}
    new = {hit for hit in hits if hit.name not in covered}
    for baseline in baselines:
        names = covered if baseline.covers is None else covered.intersection(baseline.covers)
        new.update(_beyond([hit for hit in hits if hit.name in names], baseline))
    return [hit for hit in hits if hit in new]


def _beyond(hits: list[Hit], baseline: Tolerated) -> Iterable[Hit]:
    room = Counter(baseline.spelled or baseline.rejected)
    key = _by_spelling if baseline.spelled else _by_line
    # Lines that are as they were go first, so that the one reported is the one that is new.
    for hit in sorted(hits, key=lambda hit: _by_line(hit) not in baseline.rejected):
        room[slot := key(hit)] -= 1
        if room[slot] < 0:
            yield hit


def _by_line(hit: Hit) -> str:
    return hit.fingerprint or _by_spelling(hit)


def _by_spelling(hit: Hit) -> str:
    return digest(hit.file, hit.name, hit.spelled)
