"""The gaps that a team has accepted for now, so that only new ones ask for a look."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from coherence.journal.baselines import Baseline, intersection
from coherence.journal.records import Record
from coherence.structure.model import Entrance

Gap = tuple[str, str]  # A component and an entrance's name.


class Gaps(Struct, frozen=True):
    gaps: tuple[Gap, ...]


GAPS = Baseline("structure baseline", Gaps)


class Accepted(NamedTuple):
    gaps: frozenset[Gap] = frozenset()
    records: tuple[str, ...] = ()  # The ids that it is the intersection of, oldest first.


NONE_ACCEPTED = Accepted()


def accepted_gaps(records: Iterable[Record]) -> Accepted:
    """Pass the retractions too, unless the records are known to stand."""
    found = GAPS.read(records)
    kept = intersection(Counter(each.gaps) for each in found.values()) if found else ()
    return Accepted(frozenset(kept), tuple(found))


def gap_of(entrance: Entrance) -> Gap:
    """With the folder of the spec that declares it, which is the same in every view."""
    name = entrance.name
    return (entrance.declared or "").removesuffix(f"/{name}") or entrance.component, name


def standing_for(entrances: Sequence[Entrance], accepted: Accepted) -> dict[str, Gap]:
    """By an entrance's id, the accepted gap that it is.

    Components change as specs are added, so they only tell apart entrances of one name.
    """
    names = Counter(entrance.name for entrance in entrances)
    by_name = {name: (component, name) for component, name in sorted(accepted.gaps)}
    found = {}
    for entrance in (each for each in entrances if each.gap):
        own = gap_of(entrance)
        if own in accepted.gaps:
            found[entrance.id] = own
        elif names[entrance.name] == 1 and entrance.name in by_name:
            found[entrance.id] = by_name[entrance.name]
    return found
