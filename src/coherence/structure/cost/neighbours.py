"""The files that one file takes names from, and those that take names from it. No server."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from zlib import crc32

from coherence.code.codebase import is_code
from coherence.code.document import find_word
from coherence.code.file_cache import FileCache
from coherence.code.import_model import Import
from coherence.code.languages import language_of
from coherence.code.outline import Imported
from coherence.code.symbols import Symbols
from coherence.structure.cost.sources import Report

Names = dict[str, set[str]]  # By file, top-level names. No name stands for the whole module.
_WHOLE = ("", "*")
_WORTH_PARSING = 60  # Files that import a module whole, only to say which of its names they use.


class Neighbours:
    def __init__(self, symbols: Symbols, report: Report) -> None:
        self._symbols, self._graph, self._report = symbols, symbols.graph, report
        self.unreadable: dict[str, str] = {}  # Path -> why.

    def used_by(self, path: str) -> Names:
        """Where each thing is defined, past any file that only passes it on."""
        found: Names = defaultdict(set)
        passed: set[str] = set()
        for each in self._symbols.found_in(path):
            found[each.path].update(_top(each.name))
            passed.update(each.via[:-1])
        # The module of a `from a import b` is only a step on the way to `b.c`.
        found = {file: names for file, names in found.items() if names or file not in passed}
        for taken in self._imports(path):
            if taken.target not in passed:
                found.setdefault(taken.target, set())
        found.pop(path, None)
        return found

    def users_of(self, path: str) -> Names:
        found: Names = defaultdict(set)
        for user, taken in self._takers(path):
            found[user].update(_top(taken.name))
        unnamed = [user for user, names in found.items() if not names]
        for user in unnamed if len(unnamed) <= _WORTH_PARSING else ():
            found[user].update(
                *(_top(f.name) for f in self._symbols.found_in(user) if f.path == path)
            )
        offered: Names = defaultdict(set)
        waiting = [(path, self._declared(path)), *_packages_around(path)]
        while waiting:
            file, names = waiting.pop()
            if not (names := names - offered[file]):
                continue
            offered[file] |= names
            for user, taken in self._takers(file):
                if file == path or self._takes(user, taken, names, path, found):
                    is_imported = user in self._importers
                    waiting += [(user, self._passed_on(user, taken, names))] if is_imported else []
        found.pop(path, None)
        return dict(found)

    def _takes(self, user: str, taken: Import, names: set[str], path: str, found: Names) -> bool:
        """Whether it may get one of the names. It is added to `found` if that leads to `path`."""
        if taken.name not in _WHOLE and not names & _top(taken.name):
            return False
        if user not in found and (taken.name not in _WHOLE or self._spells(user, names)):
            for each in (each for each in self._symbols.found_in(user) if each.path == path):
                found[user].update(_top(each.name))
        return user in found or taken.name == "*"

    def _passed_on(self, user: str, taken: Import, names: set[str]) -> set[str]:
        """The names under which others can get from `user` what it takes."""
        if taken.name == "*":
            return names
        if taken.written.bound:
            return {taken.written.bound}
        with suppress(OSError):
            outline = self._symbols.outline(user)
            bound = {each.bound for each in outline.imports if _is_same(each, taken)}
            aliases = (each for each in outline.definitions.values() if each.kind == "alias")
            return bound | {each.name for each in aliases if bound.intersection(each.bases)}
        return set()

    def _declared(self, path: str) -> set[str]:
        with suppress(OSError):
            return {name for name in self._symbols.outline(path).definitions if "." not in name}
        return set()

    def _spells(self, path: str, names: Collection[str]) -> bool:
        with suppress(OSError):
            text = self._graph.text_of(path)
            return any(next(find_word(text, n.encode()), None) is not None for n in names if n)
        return False

    def _imports(self, path: str) -> tuple[Import, ...]:
        try:
            return self._graph.imports_of(path)
        except FileNotFoundError:
            pass
        except OSError as error:
            self.unreadable[path] = error.strerror or str(error)
        return ()

    def _takers(self, path: str) -> Iterator[tuple[str, Import]]:
        for user in self._importers.get(path, ()):
            yield from ((user, taken) for taken in self._imports(user) if taken.target == path)

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        """Resolving every import is most of the work, so where they lead is kept too."""
        tree, found = self._graph.tree, defaultdict(list)
        paths = sorted(filter(is_code, tree.followed))
        steering = [tree.followed[path] for path in paths if not language_of(path)]
        layout = crc32(repr((paths, steering, sorted(tree.links.items()))).encode())
        cache = FileCache(tree, "imported", tuple[int, tuple[str, ...]])
        for done, path in enumerate(filter(language_of, paths)):
            kept = cache.get(path)
            if not kept or kept[0] != layout:
                self._report("Reading imports", done, len(paths))
                kept = layout, tuple({taken.target for taken in self._imports(path)})
                if path not in self.unreadable:
                    cache.put(path, kept)
            for target in kept[1]:
                found[target].append(path)
        cache.save()
        return dict(found)


def _top(name: str) -> set[str]:
    return set() if name in _WHOLE else {name.partition(".")[0]}


def _is_same(imported: Imported, taken: Import) -> bool:
    return (imported.module, imported.name) == (taken.written.module, taken.written.name)


def _packages_around(path: str) -> Iterator[tuple[str, set[str]]]:
    """In Python, `import app` is enough to reach `app.store.rows`."""
    place = path.removesuffix("/__init__.py").removesuffix(".py")
    while path.endswith(".py") and "/" in place:
        place, _, name = place.rpartition("/")
        yield f"{place}/__init__.py", {name}
