"""Joins the entrances that specs declare with those that the code shows."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from coherence.code.symbols import Symbols
from coherence.code.targets import Target
from coherence.spec.model import Entrance, Specs
from coherence.structure.detect.model import Detected, Symbol
from coherence.structure.rules import Finder


class Opening(NamedTuple):
    """An entrance before its route is known."""

    id: str
    handler: Symbol | None  # None: a library's, or not found.
    file: str
    line: int
    before: tuple[Symbol, ...]
    detected: tuple[Detected, ...]
    declared: Entrance | None = None
    guard: Target | None = None

    @property
    def name(self) -> str:
        return self.declared.name if self.declared else self.detected[0].name

    @property
    def starts(self) -> list[Symbol]:
        return [symbol for symbol in (self.handler, *self.before) if symbol and symbol.file]


def openings(
    specs: Specs, detected: tuple[Detected, ...], finder: Finder, symbols: Symbols
) -> Iterator[Opening]:
    """The declared ones first. One of those stands for every registration of its handler."""
    by_handler: dict[tuple[str, str], list[Detected]] = defaultdict(list)
    for each in detected:
        by_handler[each.handler.file, each.handler.name].append(each)
    covered: set[str] = set()
    for entrance in specs.entrances:
        handler = _handler(entrance, finder, symbols)
        same = by_handler.get((handler.file, handler.name), []) if handler else []
        if named := [each for each in detected if _is_named(each, entrance, handler)]:
            same, handler = named, named[0].handler
        same = same if named or (handler and handler.name) else [d for d in same if not d.url]
        covered.update(each.name for each in same)
        # What runs before only some of its registrations does not guard the handler.
        befores = [[before.symbol for before in each.before] for each in same] or [[]]
        before = tuple(symbol for symbol in befores[0] if all(symbol in b for b in befores))
        guard = finder.target(entrance.guard, entrance.component) if entrance.guard else None
        place = (handler.file, handler.line or 1) if handler else (entrance.file, entrance.line)
        yield Opening(entrance.address, handler, *place, before, tuple(same), entrance, guard)
    for each in detected:
        if each.name not in covered:
            handler = each.handler if each.handler.file else None
            place = (handler.file, handler.line or 1) if handler else (each.file, each.line)
            before = tuple(before.symbol for before in each.before)
            yield Opening(each.name, handler, *place, before, (each,))


def _is_named(detected: Detected, entrance: Entrance, handler: Symbol | None) -> bool:
    """A spec can name only what is top-level, so it may give the class or file around a handler."""
    found = detected.handler
    return (
        detected.name == entrance.name
        and handler is not None
        and handler.file in (found.file, detected.file)
        and (not handler.name or not found.name or f"{found.name}.".startswith(f"{handler.name}."))
    )


def _handler(entrance: Entrance, finder: Finder, symbols: Symbols) -> Symbol | None:
    if (thing := entrance.handler) is None:
        return None
    places = (f"{entrance.component}/{thing.path}", thing.path)
    path = next(filter(symbols.graph.tree.followed.__contains__, places), None)
    if path is None and (target := finder.target(thing, entrance.component)):
        path = target.path
    if path is None or not thing.name:
        return Symbol("", path) if path else None
    found = symbols.find(path, thing.name)
    if found is None or found.rest:
        return None
    return Symbol(found.name, found.path, symbols.outline(found.path).definitions[found.name].line)
