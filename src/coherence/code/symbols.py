"""Follows a name through imports, re-exports and base classes to its definition. No server."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from coherence.code.file_cache import FileCache
from coherence.code.import_model import Written
from coherence.code.languages import language_of
from coherence.code.model import DEFAULT
from coherence.code.module_graph import ModuleGraph
from coherence.code.outline import MODULE, Definition, Imported, Outline, Use

_Seen = set[tuple[str, tuple[str, ...]]]
_DEEPEST = 60  # Steps for one name. `a = a.b` would grow for ever.


class Taken(NamedTuple):
    """A chain that begins with an import, split where the module ends."""

    imported: Imported
    target: str | None  # None if the module is not the project's.
    names: tuple[str, ...]


class Found(NamedTuple):
    path: str
    name: str  # A definition of that file, or MODULE.
    rest: tuple[str, ...]  # The members that were not found in it.
    via: tuple[str, ...]  # Each file on the way, from the one that asked to `path`.


class Symbols:
    """Outlines are read when first asked for, and kept in the user's cache if the graph is."""

    def __init__(self, graph: ModuleGraph) -> None:
        self.graph = graph
        self._outlines = FileCache(graph.tree, "outlines", Outline, graph.persistent)
        self._bound: dict[str, dict[str, list[Imported]]] = {}

    def outline(self, path: str) -> Outline:
        """Raises OSError."""
        if known := self._outlines.get(path):
            return known
        if (language := language_of(path)) is None:
            raise OSError(f"{path} is in no language that can be read")
        document = language.parse(path, self.graph.text_of(path))
        return self._outlines.put(path, language.outline(document))

    def update(self, changed: Collection[str]) -> None:
        for path in changed:
            self._outlines.drop(path)
            self._bound.pop(path, None)

    def save(self) -> None:
        self._outlines.save()

    def uses(self, path: str) -> Iterator[tuple[Definition, Use, Found]]:
        """Each use in a file that leads to the project's code, with the definition it is in."""
        for definition in self.outline(path).definitions.values():
            for use in definition.uses:
                if found := self.find(path, use.chain, use.line):
                    yield definition, use, found

    def found_in(self, path: str) -> Iterator[Found]:
        """A file's uses, and its imports, which count even where nothing else uses them."""
        with suppress(OSError):
            yield from (found for _, _, found in self.uses(path))
            for each in self.outline(path).imports:
                if found := self.find(path, each.bound, each.line):
                    yield found

    def find(self, path: str, chain: str, line: int = 0) -> Found | None:
        """None for a library's, a builtin, and what lies in a file that cannot be read."""
        if chain.startswith("."):
            return None
        return self._find(path, tuple(chain.split(".")), line, (path,), set())

    def exported(self, path: str, names: tuple[str, ...]) -> Found | None:
        """What an importer gets by taking these names from a file."""
        return self._enter(path, names, (), set())

    def taken(self, path: str, chain: str, line: int = 0) -> Taken | None:
        """None unless the chain begins with an imported name."""
        names = chain.split(".")
        candidates = self._imports(path).get(names[0], ())
        # A function may import a name for itself, so the last import above the use decides.
        above = [each for each in candidates if each.line <= line] or candidates
        fitting = [each for each in above if f"{chain}.".startswith(f"{each.bound}.")]
        if fitting:
            imported = fitting[-1]
            rest = (imported.name, *names[imported.bound.count(".") + 1 :])
            return self._split(path, imported, imported.module, tuple(filter(None, rest)))
        # `import a.b` also binds `a`.
        return self._split(path, above[-1], names[0], tuple(names[1:])) if above else None

    def _split(self, path: str, imported: Imported, module: str, names: Sequence[str]) -> Taken:
        return Taken(imported, *self.graph.reader(path).follow(path, _written(module), names))

    def _imports(self, path: str) -> dict[str, list[Imported]]:
        if path not in self._bound:
            bound = defaultdict(list)
            for each in self.outline(path).imports:
                bound[each.bound.partition(".")[0]].append(each)
            self._bound[path] = dict(bound)
        return self._bound[path]

    def _find(
        self, path: str, names: tuple[str, ...], line: int, via: tuple[str, ...], seen: _Seen
    ) -> Found | None:
        if (path, names) in seen or len(via) > _DEEPEST or len(names) > _DEEPEST:
            return None
        seen.add((path, names))
        try:
            definitions = self.outline(path).definitions
        except OSError:
            return None
        own = definitions.get(names[0])
        taken = self.taken(path, ".".join(names), line)
        # `except ImportError: x = None` does not hide the import.
        if taken and taken.target and (own is None or (own.kind == "variable" and not own.uses)):
            return self._enter(taken.target, taken.names, via, seen)
        if own:
            return self._member(path, names, via, seen)
        for wildcard in () if taken else reversed(self._imports(path).get("*", ())):
            target = self._split(path, wildcard, wildcard.module, ()).target
            if target and (found := self._find(target, names, 0, (*via, target), seen)):
                return found
        return None

    def _enter(
        self, target: str, names: tuple[str, ...], via: tuple[str, ...], seen: _Seen
    ) -> Found | None:
        via = (*via, target)
        # CommonJS makes a module and its default export one thing.
        spellings = [names, names[1:] if names[:1] == (DEFAULT,) else (DEFAULT, *names)]
        for spelling in filter(None, spellings):
            if found := self._find(target, spelling, 0, via, seen):
                return found
        return None if names else Found(target, MODULE, (), via)

    def _member(
        self, path: str, names: tuple[str, ...], via: tuple[str, ...], seen: _Seen
    ) -> Found | None:
        definitions, depth = self.outline(path).definitions, 1
        while depth < len(names) and ".".join(names[: depth + 1]) in definitions:
            depth += 1
        definition, rest = definitions[".".join(names[:depth])], names[depth:]
        for base in definition.bases if rest or definition.kind == "alias" else ():
            found = self._find(path, (*base.split("."), *rest), definition.line, via, seen)
            if definition.kind == "alias" or (found and len(found.rest) < len(rest)):
                return found
        return Found(path, definition.name, rest, via)


def _written(module: str) -> Written:
    return Written(module, "", 0, 0, 0)
