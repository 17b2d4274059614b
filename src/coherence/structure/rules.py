"""The invariants as the map shows them: a label, a standing and the code of their chokepoints."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, get_args

from coherence.code.codebase import Codebase
from coherence.code.targets import Target
from coherence.enforcement.anchors import Anchor, resolve
from coherence.enforcement.extent import Extent
from coherence.journal.runs import Verdict
from coherence.spec.model import Invariant, Specs, Thing
from coherence.spec.status import Status
from coherence.structure.model import Standing
from coherence.workspace.config import Config


class Rule(NamedTuple):
    label: str
    invariant: Invariant
    doors: tuple[Target, ...]


class Finder:
    """Finds the code that a spec names."""

    def __init__(self, code: Codebase, config: Config) -> None:
        self._code, self._test_folders = code, config.test_folders
        self._extent = Extent(code.tree.root, code.tree.root, config)

    def target(self, thing: Thing, component: str) -> Target | None:
        found = resolve(self._code, thing, component, self._test_folders, self._extent)
        return found.target if isinstance(found, Anchor) else None


def rules_of(specs: Specs, finder: Finder) -> Iterator[Rule]:
    counts: Counter[str] = Counter()
    for invariant in specs.invariants:
        if not invariant.boundary:
            counts[letter := "X" if invariant.crossing else "C"] += 1
            things = invariant.chokepoint.doors if invariant.chokepoint else ()
            doors = (finder.target(thing, invariant.component) for thing in things)
            yield Rule(f"{letter}{counts[letter]}", invariant, tuple(filter(None, doors)))


def standings(specs: Specs, statuses: Iterable[Status]) -> dict[str, Standing]:
    """By address."""
    checked = {status.address: status for status in statuses}
    return {each.address: _standing(each, checked) for each in specs.invariants}


def worst(found: Iterable[Standing]) -> Standing:
    return min(found, key=get_args(Standing).index, default="none")


def _standing(invariant: Invariant, checked: Mapping[str, Status]) -> Standing:
    status = checked.get(invariant.address)
    if not invariant.forms:
        return "requirement"
    if status is None or status.verdict is Verdict.NOT_RUN:
        return "not run"
    if status.verdict is Verdict.FAIL:
        return "broken"
    is_shown = not status.frozen and not any(check.unrefuted for check in status.checks)
    return "verified" if is_shown else "requirement"
