"""What each file takes from the others: by its imports at first, then as a server confirms it."""

import time
from collections import defaultdict, deque
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from coherence.code.codebase import Codebase, is_code
from coherence.code.confirming import Confirmation, Inquiry, Taking, takings_of
from coherence.code.file_cache import FileCache
from coherence.code.languages import language_of
from coherence.code.symbols import Symbols
from coherence.model.problems import UnavailableError

_IN_FLIGHT = 400  # Questions.


class References:
    def __init__(self, symbols: Symbols, code: Codebase, is_polite: bool) -> None:
        self._symbols, self._code, self._is_polite = symbols, code, is_polite
        self._tree = symbols.graph.tree
        self._confirmed = FileCache(self._tree, "references", Confirmation)
        self._imported: dict[str, frozenset[str]] = {}
        self._provisional: dict[str, tuple[Taking, ...]] = {}
        self.waiting: dict[str, None] = {}  # For a server, in order.
        self.unreadable: dict[str, str] = {}  # Path -> why.
        self.failures: dict[str, str] = {}  # Language -> why its server gave no answer.

    def takings(self, path: str) -> tuple[Taking, ...]:
        confirmed = self._confirmed.get(path)
        return confirmed.takings if confirmed else self._provisional.get(path, ())

    def is_confirmed(self, path: str) -> bool:
        return self._confirmed.get(path) is not None

    def calls(self, path: str) -> dict[int, tuple[str, str]]:
        confirmed = self._confirmed.get(path)
        return confirmed.calls if confirmed else {}

    def read(self, path: str) -> bool:
        """Takes in a file's imports. True if they name other files than was known."""
        self.unreadable.pop(path, None)
        try:
            imports = self._symbols.graph.imports_of(path)
        except OSError as error:
            self.unreadable[path], imports = error.strerror or str(error), ()
        imported, confirmed = frozenset(i.target for i in imports), self._confirmed.get(path)
        before = confirmed.imported if confirmed else self._imported.get(path, imported)
        self._imported[path] = imported
        if before != imported:
            self._confirmed.drop(path)
        if not confirmed or before != imported:
            sites = ((i.target, i.name, False, i.written.name_line) for i in imports)
            self._provisional[path] = takings_of(sites)
        if path not in self.unreadable and (path in self._provisional or _is_stale(confirmed)):
            self.waiting[path] = None
        return before != imported

    def forget(self, path: str) -> None:
        self._confirmed.drop(path)
        for known in (self._imported, self._provisional, self.waiting, self.unreadable):
            known.pop(path, None)

    def changed_while_away(self) -> list[str]:
        mark = self._confirmed.mark
        return list(filter(is_code, self._tree.changed_since(mark))) if mark else []

    def doubt(self, changed: Collection[str]) -> set[str]:
        """Has whatever may depend on these asked again, keeping its answers until then."""
        self.failures.clear()
        is_steered = any(not language_of(path) for path in changed)
        affected = set(self._imported) if is_steered else self.importers(changed)
        for path in affected:
            if confirmed := self._confirmed.get(path):
                self._confirmed.put(path, replace(confirmed, is_stale=True))
                self.waiting[path] = None
        return affected

    def askable(self, paths: Iterable[str]) -> Iterable[str]:
        return (p for p in paths if p in self.waiting and _language(p) not in self.failures)

    def confirm(self, paths: Iterable[str], deadline: float) -> set[str]:
        """Confirms one at least, and more until the deadline. Returns those it did."""
        done: set[str] = set()
        asked: deque[Inquiry] = deque()
        path = ""

        def finish() -> None:
            nonlocal path
            path = asked[0].path
            self._confirmed.put(path, asked.popleft().finish())
            self._provisional.pop(path, None)
            done.add(path)

        try:
            for path in paths:
                if inquiry := self._ask(path):
                    asked.append(inquiry)
                else:
                    done.add(path)
                while len(asked) > 1 and sum(each.size for each in asked) > _IN_FLIGHT:
                    finish()
                if time.monotonic() > deadline:
                    break
            while asked:
                finish()
        except (UnavailableError, OSError) as error:
            self.failures[_language(path)] = str(error)
            self._code.close()  # The others' answers would never be collected.
        for each in done:
            del self.waiting[each]
        return done

    def save(self) -> None:
        self._confirmed.save()

    def _ask(self, path: str) -> Inquiry | None:
        corpus = self._code.of_file(path).corpus
        corpus.servers.is_polite = self._is_polite
        source = corpus.sources.get(path)
        try:
            # The file may have changed since the last refresh, and the next will find it.
            if source and source.text == self._symbols.graph.text_of(path):
                return Inquiry(source, self._symbols, corpus)
        except FileNotFoundError:
            pass
        return None

    def importers(self, paths: Collection[str]) -> set[str]:
        """These, and every file that imports one, directly or through others."""
        importers = defaultdict(list)
        for path, targets in self._imported.items() if paths else ():
            for target in targets:
                importers[target].append(path)
        found, frontier = set(paths), set(paths)
        while frontier := {p for each in frontier for p in importers.get(each, ())} - found:
            found |= frontier
        return found


def _is_stale(confirmed: Confirmation | None) -> bool:
    return confirmed is not None and confirmed.is_stale


def _language(path: str) -> str:
    language = language_of(path)
    return language.name if language else ""
