"""What a component's card lists, and so how tall it is. `map.css` has the same measures."""

from collections.abc import Iterator
from math import ceil
from typing import get_args

from msgspec import Struct

from coherence.journal.runs import Place
from coherence.structure.model import Map, Standing

WIDTH, SLIM = 176, 30
_WIDE = 236  # With rules to name.
_HEAD, _ROW, _FOOT = 46, 22, 6
_NAMED, _BYPASSES = 4, 3
_CHIPS_IN_A_ROW, _MOST_CHIPS = 5, 14


class Row(Struct, frozen=True, omit_defaults=True):
    identifier: str | None = None
    crossing: str | None = None
    bypass: Place | None = None
    more: int = 0  # Bypasses that are not listed.


class Card(Struct, kw_only=True):
    folder: str
    rows: tuple[Row, ...]
    chips: tuple[str, ...]  # The identifiers that have no row.
    hidden: int  # Those that have no chip either.
    role: str = "station"  # Or rail, or shelved.
    x: float = 0
    y: float = 0
    width: float
    height: float


def card_of(found: Map, folder: str) -> Card:
    crossings = {each.identifier: f"{each.entering} → {each.reached}" for each in found.crossings}
    own = [each for each in found.identifiers if each.component == folder]
    own.sort(key=lambda each: (each.standing != "broken", each.label not in crossings))
    own[_NAMED:] = sorted(own[_NAMED:], key=lambda each: get_args(Standing).index(each.standing))
    rows: list[Row] = []
    for each in own[:_NAMED]:
        rows += [Row(identifier=each.label)]
        rows += [Row(crossing=crossings[each.label])] if each.label in crossings else []
        rows += _bypasses(found, each.invariant) if each.standing == "broken" else ()
    rest = [each.label for each in own[_NAMED:]]
    chips, hidden = tuple(rest[:_MOST_CHIPS]), len(rest[_MOST_CHIPS:])
    count = len(rows) + ceil((len(chips) + bool(hidden)) / _CHIPS_IN_A_ROW)
    return Card(
        folder=folder,
        rows=tuple(rows),
        chips=chips,
        hidden=hidden,
        width=_WIDE if own else WIDTH,
        height=_HEAD + count * _ROW + _FOOT * bool(own),
    )


def _bypasses(found: Map, address: str) -> Iterator[Row]:
    checks = (
        check for each in found.invariants if each.address == address for check in each.checks
    )
    places = [place for check in checks for place in check.bypasses]
    yield from (Row(bypass=place) for place in places[:_BYPASSES])
    if rest := places[_BYPASSES:]:
        yield Row(more=len(rest))
