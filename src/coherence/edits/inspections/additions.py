"""Tells what an edit added from what it kept or moved."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from coherence.edits.app.source import GENERATED

Changed = Mapping[str, tuple[str, str]]  # Each path's text before and after. Empty where absent.


class Spot(NamedTuple):
    file: str
    line: int
    text: str


Finder = Callable[[str, str], Iterable[Spot]]


def added(changed: Changed, find: Finder) -> list[Spot]:
    """What is found more often than before. `find` takes a path and a text."""
    spare: Counter[str] = Counter()  # Gone from one file, so it may turn up in another.
    fresh = []
    for path, (before, after) in sorted(changed.items()):
        had = Counter(spot.text for spot in find(path, before)) if before else Counter[str]()
        spots = list(find(path, after)) if after else []
        old, lines = set(map(str.strip, before.split("\n"))), after.split("\n")
        # Those on lines that were there before are the likeliest to be the old ones.
        for spot in sorted(spots, key=lambda spot: lines[spot.line - 1].strip() not in old):
            had[spot.text] -= 1
            if had[spot.text] < 0:
                fresh.append(spot)
        spare += +had
    found = []
    for spot in fresh:
        spare[spot.text] -= 1
        if spare[spot.text] < 0:
            found.append(spot)
    return sorted(set(found))


def spot_at(path: str, text: str, offset: int, found: str) -> Spot:
    return Spot(path, text.count("\n", 0, offset) + 1, found)


def is_generated(text: str) -> bool:
    return GENERATED in text.partition("\n")[0]
