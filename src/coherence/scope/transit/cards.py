"""What a component's card lists, and so how tall it is. `map.css` has the same measures."""

from collections import Counter
from collections.abc import Collection, Iterator
from math import ceil
from typing import get_args

from msgspec import Struct

from coherence.journal.runs import Place
from coherence.spec.status import BROKEN
from coherence.structure.model import Component, Map, Standing

SLIM = 30
_NARROWEST, _WIDEST, _WITH_RULES = 124, 220, 216
_LETTER, _PADDING = 8, 26
_HEAD, _ROW, _FOOT = 46, 22, 6
_NAMED, _BYPASSES = 4, 3
_CHIPS_IN_A_ROW, _MOST_CHIPS = 5, 14


class Row(Struct, frozen=True, omit_defaults=True):
    identifier: str | None = None
    rule: str | None = None  # A broken one that is stated here, and has no identifier here.
    crossing: str | None = None
    bypass: Place | None = None
    more: int = 0  # Bypasses that are not listed.


class Card(Struct, kw_only=True):
    folder: str
    above: str  # The folder that it is in, unless most are in that one.
    name: str
    rows: tuple[Row, ...]
    chips: tuple[str, ...]  # The identifiers that have no row.
    hidden: int  # Those that have no chip either.
    role: str = "station"  # Or rail, or shelved.
    x: float = 0
    y: float = 0
    width: float
    height: float


def usual_parent(folders: Collection[str]) -> str:
    counts = Counter(folder.rpartition("/")[0] for folder in folders).most_common(1)
    return next((parent for parent, count in counts if count > max(2, len(folders) / 2)), "")


def card_of(found: Map, component: Component, usual: str) -> Card:
    folder = component.folder
    parent, _, name = ("top folder" if folder == "." else folder).rpartition("/")
    above = "" if parent == usual or folder == "." else f"{parent.rpartition('/')[2] or '.'}/"
    crossings = {each.identifier: f"{each.entering} → {each.reached}" for each in found.crossings}
    own = [each for each in found.identifiers if each.component == folder]
    own.sort(key=lambda each: (each.standing != "broken", each.label not in crossings))
    own[_NAMED:] = sorted(own[_NAMED:], key=lambda each: get_args(Standing).index(each.standing))
    rows: list[Row] = []
    for each in own[:_NAMED]:
        rows += [Row(identifier=each.label)]
        rows += [Row(crossing=crossings[each.label])] if each.label in crossings else []
        rows += _bypasses(found, each.invariant) if each.standing == "broken" else ()
    homes = {each.invariant: each.component for each in found.identifiers}
    broken = (each.address for each in found.invariants if each.outcome == BROKEN)
    stated = (a for a in broken if a in component.invariants and component.standing == "broken")
    for address in [each for each in stated if homes.get(each) != folder][:_NAMED]:
        rows += [Row(rule=address), *(() if address in homes else _bypasses(found, address))]
    rest = [each.label for each in own[_NAMED:]]
    chips, hidden = tuple(rest[:_MOST_CHIPS]), len(rest[_MOST_CHIPS:])
    count = len(rows) + ceil((len(chips) + bool(hidden)) / _CHIPS_IN_A_ROW)
    wanted = _PADDING + _LETTER * max(len(above + name), len(f"{component.files:,}") + 10)
    return Card(
        folder=folder,
        above=above,
        name=name,
        rows=tuple(rows),
        chips=chips,
        hidden=hidden,
        width=max(_WITH_RULES if rows else _NARROWEST, min(_WIDEST, wanted)),
        height=_HEAD + count * _ROW + _FOOT * bool(rows),
    )


def _bypasses(found: Map, address: str) -> Iterator[Row]:
    checks = (
        check for each in found.invariants if each.address == address for check in each.checks
    )
    places = [place for check in checks for place in check.bypasses]
    yield from (Row(bypass=place) for place in places[:_BYPASSES])
    if rest := places[_BYPASSES:]:
        yield Row(more=len(rest))
