"""What each definition leads to. Imports are followed name by name, so a barrel joins nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from coherence.code.model import DEFAULT
from coherence.edits.app.source import EVERYTHING, LOOSE, Use
from coherence.edits.app.sources import Sources


class Place(NamedTuple):
    file: str
    name: str
    is_export: bool = False  # Otherwise a definition.


class Span(NamedTuple):
    file: str
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


def whole(file: str) -> Place:
    return Place(file, EVERYTHING, True)


class Graph:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._claimed: dict[str, list[Span]] = defaultdict(list)
        self._edges: dict[Place, tuple[Place, ...]] = {}
        self._origins: dict[Place, Place | None] = {}
        self._offers: dict[str, dict[str, str]] = {}  # The file behind each name of a barrel's.

    def claim(self, span: Span) -> None:
        """What a route's declaration uses is that route's, not the router's."""
        self._claimed[span.file].append(span)
        self._edges.clear()

    def uses_in(self, span: Span) -> list[Use]:
        """Without those of other claims within it."""
        inner = [c for c in self._claimed[span.file] if c != span and span.holds(c.start)]
        return [
            use
            for definition in self.sources[span.file].definitions.values()
            for use in definition.uses
            if span.holds(use.offset) and not any(each.holds(use.offset) for each in inner)
        ]

    def reached(self, starts: Iterable[Place]) -> set[Place]:
        found = set(starts)
        waiting = list(found)
        while waiting:
            if (place := waiting.pop()) not in self._edges:
                self._edges[place] = tuple(set(self._next(place)))
            for target in self._edges[place]:
                if target not in found:
                    found.add(target)
                    waiting.append(target)
        return found

    def targets(self, file: str, use: Use) -> list[Place]:
        source = self.sources[file]
        if use.module:
            module, name = use.module, use.name
        elif use.name in source.imports:
            module, name = source.imports[use.name]
            name = use.member if name == EVERYTHING and use.member else name
        else:
            return [Place(file, use.name)] if use.name in source.definitions else []
        return [Place(each, name, name != LOOSE) for each in self.sources.resolve(file, module)]

    def all_targets(self, file: str, uses: Iterable[Use]) -> set[Place]:
        distinct = {(use.name, use.member, use.module): use for use in uses}
        return {target for use in distinct.values() for target in self.targets(file, use)}

    def origin(self, place: Place) -> Place | None:
        """The definition behind an export."""
        if not place.is_export:
            return place
        if place not in self._origins:
            self._origins[place] = None  # Barrels may form a cycle.
            found = map(self.origin, self._behind(place))
            self._origins[place] = next(filter(None, found), None)
        return self._origins[place]

    def _next(self, place: Place) -> Iterator[Place]:
        file, source = place.file, self.sources[place.file]
        if source.is_generated:
            return
        yield Place(file, LOOSE)
        if not place.is_export:
            claimed, definition = self._claimed[file], source.definitions.get(place.name)
            uses = definition.uses if definition else ()
            free = (u for u in uses if not any(span.holds(u.offset) for span in claimed))
            yield from self.all_targets(file, free if claimed else uses)
        elif place.name == EVERYTHING:
            yield from (Place(file, name, True) for name in source.exports)
            yield from map(whole, self._starred(file))
        else:
            yield from self._behind(place)

    def _behind(self, export: Place) -> list[Place]:
        file, exports = export.file, self.sources[export.file].exports
        if export.name in exports:
            return self.targets(file, Use(exports[export.name], 0))
        if export.name in (DEFAULT, EVERYTHING):
            return []
        if file not in self._offers:
            starred = self._starred(file)
            self._offers[file] = {n: f for f in starred for n in self._names(f, {file})}
        offering = self._offers[file].get(export.name)
        return [Place(offering, export.name, True)] if offering else []

    def _names(self, file: str, seen: set[str]) -> Iterator[str]:
        if file not in seen:
            seen.add(file)
            yield from self.sources[file].exports
            for each in self._starred(file):
                yield from self._names(each, seen)

    def _starred(self, file: str) -> list[str]:
        resolve = self.sources.resolve
        return [each for module in self.sources[file].stars for each in resolve(file, module)]
