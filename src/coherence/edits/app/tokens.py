"""Design tokens, and the components that use each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from coherence.edits.app.graph import Graph, Place
from coherence.edits.app.model import Token
from coherence.edits.app.roles import STYLES
from coherence.edits.app.source import LOOSE, Definition, Property
from coherence.edits.app.utilities import theme_names

_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)")
_ALIAS = re.compile(r"(?:(?:hsl|rgb|oklch)a?\()?var\(\s*(--[\w-]+)\s*\)(?:\s*/[^)]*)?\)?")


class Theme:
    def __init__(self, graph: Graph, sheets: Iterable[str]) -> None:
        self._graph = graph
        self._all = [
            (f, each) for f in sheets for each in graph.sources[f].properties if each.place
        ]
        self._helpers: dict[Place, set[Place]] = {}
        self._refers: dict[str, set[str]] = defaultdict(set)
        for _, each in self._all:
            self._refers[each.name].update(_VARIABLE.findall(each.value))
        # What utility classes can name.
        self.entries = {p.name: p.value for _, p in self._all if p.place in ("theme", "config")}

    def tokens(self, components: Iterable[tuple[str, list[Place]]]) -> Iterator[Token]:
        users: dict[str, set[str]] = defaultdict(set)
        for name, places in components if self._all else ():
            for used in self._properties_behind(self._words(places)):
                users[used].add(name)
        dark = {each.name: each.value for _, each in self._all if each.place == "dark"}
        found: dict[str, tuple[str, Property]] = {}
        for file, each in self._all:
            is_alias = each.place == "theme" and _ALIAS.fullmatch(each.value)
            if each.place == "dark":
                found.setdefault(each.name, (file, each))
            elif each.place != "config" and not is_alias:
                found[each.name] = file, each
        for name, (file, each) in found.items():
            used_by = tuple(sorted(users[name]))
            yield Token(name, each.value, dark.get(name), file, each.line, used_by)

    def _words(self, places: list[Place]) -> set[str]:
        """Those of the definitions, of their helpers and of their stylesheets."""
        waiting = [*places, Place(places[0].file, LOOSE)]
        seen, words = set(waiting), set[str]()
        while waiting:
            place = waiting.pop()
            if definition := self._graph.sources[place.file].definitions.get(place.name):
                words.update(definition.words)
                if place not in self._helpers:
                    self._helpers[place] = set(self._helpers_of(place, definition))
                waiting += self._helpers[place] - seen
                seen |= self._helpers[place]
        return words

    def _helpers_of(self, place: Place, definition: Definition) -> Iterator[Place]:
        """Stylesheets, and definitions such as `buttonVariants` that are no other component."""
        graph = self._graph
        for target in graph.all_targets(place.file, definition.uses):
            if target.file.endswith(STYLES):
                yield Place(target.file, LOOSE)
            elif place.name != LOOSE and (origin := graph.origin(target)):
                declared = graph.sources[origin.file].components
                if origin.file == place.file or all(d.definition != origin.name for d in declared):
                    yield origin

    def _properties_behind(self, words: set[str]) -> set[str]:
        found = {word for word in words if word.startswith("--")}
        found |= {name for word in words for name in theme_names(word) if name in self.entries}
        waiting = list(found)
        while waiting:
            fresh = self._refers.get(waiting.pop(), set()) - found
            found |= fresh
            waiting += fresh
        return found


def colour_class(theme: Mapping[str, str], token: str) -> str | None:
    """The `primary` of `bg-primary`, if a colour of the theme is this token."""
    for name, value in theme.items():
        alias = _ALIAS.fullmatch(value)
        if name.startswith("--color-") and token in (name, alias and alias[1]):
            return name.removeprefix("--color-")
    return None
