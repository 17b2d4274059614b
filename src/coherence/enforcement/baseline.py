"""The bypasses that are frozen: how many each file and symbol may keep, and never which line."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec import Struct

from coherence.journal.baselines import Baseline, intersection
from coherence.journal.records import Record
from coherence.spec.model import Invariant

Slot = tuple[str, str]  # A file, and a symbol in it.


class Freeze(Struct, frozen=True):
    """What one record says of one rule."""

    component: str
    name: str
    sites: dict[str, dict[str, int]]  # By file and then symbol, the number of uses.
    # With these, a rule is recognised after it is renamed or its spec is moved.
    protects: str = ""
    chokepoint: str = ""
    # Digests of the frozen lines. They only tell which line to show when a symbol has too many.
    texts: tuple[str, ...] = ()

    @property
    def counts(self) -> Counter[Slot]:
        sites = self.sites.items()
        return +Counter({(file, symbol): n for file, own in sites for symbol, n in own.items()})


BYPASSES = Baseline("bypass baseline", Freeze)


class Frozen(NamedTuple):
    """One rule's baseline."""

    counts: Counter[Slot]
    records: tuple[str, ...]  # The ids that it is the intersection of, oldest first.
    texts: frozenset[str]


def frozen_sites(records: Iterable[Record], rules: Collection[Invariant]) -> dict[str, Frozen]:
    """By address, the baselines that these records give these rules.

    Pass every rule of the project, and the retractions unless the records are known to stand.
    """
    freezes = BYPASSES.read(records)
    named = {(rule.component, rule.name) for rule in rules}
    found = {}
    for rule in rules if freezes else ():
        own = {
            id: freeze
            for id, freeze in freezes.items()
            if (name := (freeze.component, freeze.name)) == (rule.component, rule.name)
            or (name not in named and (freeze.protects, freeze.chokepoint) == meaning(rule))
        }
        if own and rule.is_searched:
            counts = intersection(freeze.counts for freeze in own.values())
            texts = frozenset(text for freeze in own.values() for text in freeze.texts)
            found[rule.address] = Frozen(counts, tuple(own), texts)
    return found


def meaning(rule: Invariant) -> tuple[str, str] | None:
    form = rule.chokepoint
    return (form.protects.text, ", ".join(sorted(d.text for d in form.doors))) if form else None
