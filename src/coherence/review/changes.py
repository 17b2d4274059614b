"""Tells which of a rule's bypasses a branch added, and which it fixed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from coherence.code.model import TOP_LEVEL
from coherence.enforcement.baseline import Slot
from coherence.enforcement.report import Line
from coherence.lifecycle.matching import pair


class Change(NamedTuple):
    new: list[Line]  # As the working tree has them.
    fixed: list[Line]  # As the base had them.
    moved: list[tuple[Line, Line]]  # To another file or symbol: where from, and where to.


def compare(before: Iterable[Line], after: Iterable[Line], root: Path) -> Change:
    """A use has moved only if its old home is gone. Otherwise one was fixed and one is new."""
    old, present = _by_slot(before), _by_slot(after)
    lost: list[Line] = []
    gained: list[Line] = []
    for slot in sorted(old.keys() | present.keys()):
        pairs = pair(old[slot], present[slot])
        lost += _without(old[slot], pairs.values())
        gained += _without(present[slot], pairs)
    homeless = [line for line in lost if gained and _is_homeless(line, root)]
    pairs = pair(homeless, gained)
    moved = [(homeless[source], gained[target]) for target, source in pairs.items()]
    for line, _ in moved:
        lost.remove(line)
    return Change(_once(_without(gained, pairs)), _once(lost), moved)


def _by_slot(lines: Iterable[Line]) -> dict[Slot, list[Line]]:
    """One for each use, so that joining or splitting lines changes nothing."""
    found = defaultdict(list)
    for line in lines:
        for symbol in line.uses or [line.symbol]:
            found[line.file, symbol].append(Line(line.file, line.line, symbol, line.text))
    return found


def _without(lines: Sequence[Line], indexes: Iterable[int]) -> list[Line]:
    taken = set(indexes)
    return [line for index, line in enumerate(lines) if index not in taken]


def _once(lines: Iterable[Line]) -> list[Line]:
    by_place = {(line.file, line.line): line for line in lines}
    return [by_place[place] for place in sorted(by_place)]


def _is_homeless(line: Line, root: Path) -> bool:
    try:
        words = set(re.findall(r"[\w$]+", (root / line.file).read_text(errors="replace")))
    except OSError:
        return True
    return line.symbol != TOP_LEVEL and not words >= set(re.findall(r"[\w$]+", line.symbol))
