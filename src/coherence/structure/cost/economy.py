"""What to read before changing some files, and why."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Literal, get_args

from msgspec import Struct

from coherence.code.languages import language_of
from coherence.code.targets import Target
from coherence.enforcement.anchors import Anchor, resolve
from coherence.spec.bearing import component_of
from coherence.spec.model import Component, Invariant, Thing
from coherence.structure.cost.neighbours import Neighbours
from coherence.structure.cost.observations import Observation, read_observations
from coherence.structure.cost.sources import Report, Sources
from coherence.structure.folders import above

# Closest first. `defines`: it defines what a given file uses. `uses`: the other way round.
Kind = Literal[
    "given",
    "spec",
    "invariant",
    "chokepoint",
    "protected",
    "oracle",
    "defines",
    "uses",
    "other spec",
]
_CLOSEST_FIRST = get_args(Kind)


class Reason(Struct, frozen=True, order=True):
    kind: Kind
    of: str  # The given file that it is tied to. For a spec, its component.
    names: tuple[str, ...] = ()  # Symbols, or the addresses of invariants.


class Reading(Struct, frozen=True):
    path: str
    tokens: int  # Bytes divided by four.
    test: bool
    reasons: tuple[Reason, ...]


class Economy:
    def __init__(self, sources: Sources, report: Report) -> None:
        self._sources, self._extent = sources, sources.extent
        self._searched = sources.project.search.tree.followed
        self.neighbours = Neighbours(sources.symbols, report)
        self._ties = cache(lambda path: list(self._read_ties(path)))
        self._anchors = cache(self._anchor)
        self._home = cache(lambda folder: component_of(sources.specs.components, folder))

    def predict(self, given: Collection[str]) -> list[Reading]:
        """By path. A given file that was deleted is not listed, but those that used it are."""
        reasons: dict[str, set[Reason]] = defaultdict(set)
        for path in given:
            reasons[path].add(Reason("given", path))
        for path in given:
            for tied, reason in self._ties(path):
                reasons[tied].update([] if tied in given else [reason])
        own = self._homes(given)
        for component in self._homes(reasons):
            if component in own:
                reasons[component.file].add(Reason("spec", component.folder))
            elif not reasons[component.file]:
                reasons[component.file].add(Reason("other spec", component.folder))
        return [
            Reading(path, round(size / 4), self._sources.is_test(path), _in_order(reasons[path]))
            for path in sorted(reasons)
            if (size := self._size(path)) is not None
        ]

    def _homes(self, paths: Iterable[str]) -> set[Component]:
        folders = {next(above(path)) for path in paths if not path.startswith("../")}
        return set(filter(None, map(self._home, folders)))

    def _size(self, path: str) -> int | None:
        signed = self._searched.get(self._extent.to_searched(path))
        return max(signed.size, 0) if signed else None

    def _read_ties(self, path: str) -> Iterator[tuple[str, Reason]]:
        if not language_of(path):
            return
        searched = self._extent.to_searched(path)
        sides: dict[Kind, dict[str, set[str]]] = {
            "defines": self.neighbours.used_by(searched),
            "uses": self.neighbours.users_of(searched),
        }
        for kind, files in sides.items():
            for file in filter(self._extent.covers, files):
                yield self._extent.to_own(file), Reason(kind, path, tuple(sorted(files[file])))
        text = b""
        with suppress(OSError):
            text = self._sources.text(path)
        for invariant in self._sources.specs.invariants:
            for kind, file in self._by_invariant(invariant, path, text):
                yield file, Reason(kind, path, (invariant.address,))

    def _by_invariant(
        self, invariant: Invariant, path: str, text: bytes
    ) -> Iterator[tuple[Kind, str]]:
        ends = self._ends(invariant, path, text)
        searched = self._extent.to_searched(path)
        held = {kind for kind, target in ends if target.holds_file(searched)}
        for kind, target in ends:
            # A package is too much to read for one rule: its files that matter are neighbours.
            if held - {kind} and not target.is_package:
                yield kind, self._extent.to_own(target.path)
        observed = self._observed.get(invariant.address)
        tests = observed.tests if observed and path in (*observed.ran, *observed.tests) else ()
        yield from (("oracle", test) for test in tests)
        if held or tests or (invariant.boundary and invariant.boundary.path == path):
            yield "invariant", invariant.file

    def _ends(self, invariant: Invariant, path: str, text: bytes) -> list[tuple[Kind, Target]]:
        """None for a rule that cannot lie in this file, since resolving one reads all the code."""
        if not (form := invariant.chokepoint):
            return []
        things: list[tuple[Kind, Thing]] = [("protected", form.protects)]
        things += [("chokepoint", door) for door in form.doors]
        spellings = " ".join(self._sources.tree.spellings(path))
        if not any(
            posixpath.basename(thing.path) in spellings
            and thing.name.rpartition(".")[2].encode() in text
            for _, thing in things
        ):
            return []
        anchors = ((kind, self._anchors(thing, invariant.component)) for kind, thing in things)
        return [(kind, anchor.target) for kind, anchor in anchors if anchor]

    def _anchor(self, thing: Thing, component: str) -> Anchor | None:
        project = self._sources.project
        found = resolve(project.code, thing, component, project.config.test_folders, self._extent)
        return found if isinstance(found, Anchor) else None

    @cached_property
    def _observed(self) -> dict[str, Observation]:
        """A stale one still says which test is worth a look."""
        found = read_observations(self._sources.root, self._sources.specs.invariants)
        return {each.invariant: each for each in found}


def closest_first(readings: Iterable[Reading]) -> list[Reading]:
    """The given files' own specs and rules, then code by how many names tie it, then tests."""

    def distance(reading: Reading) -> tuple[int, bool, int, str]:
        kinds = {reason.kind for reason in reading.reasons}
        names = sum(len(reason.names) for reason in reading.reasons)
        return min(map(_CLOSEST_FIRST.index, kinds)), reading.test, -names, reading.path

    return sorted(readings, key=distance)


def _in_order(reasons: Iterable[Reason]) -> tuple[Reason, ...]:
    return tuple(sorted(reasons, key=lambda reason: (_CLOSEST_FIRST.index(reason.kind), reason)))
