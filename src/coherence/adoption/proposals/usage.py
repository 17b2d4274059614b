"""Who uses what, read from imports and outlines. Tests are left out, and no server is asked."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from coherence.code.document import find_word
from coherence.code.model import DEFAULT
from coherence.code.outline import MODULE, Definition
from coherence.code.symbols import Symbols
from coherence.code.targets import Target


class User(NamedTuple):
    path: str
    name: str  # A definition of that file, or MODULE.


def top_of_name(dotted: str) -> str:
    return dotted.partition(".")[0]


def is_barrel(path: str) -> bool:
    return posixpath.basename(path).partition(".")[0] in ("__init__", "index")


class Usage:
    def __init__(
        self, symbols: Symbols, sources: Collection[str], step: Callable[[int], None]
    ) -> None:
        """`step` hears how many of the sources have been read."""
        self.symbols = symbols
        self.importers: dict[str, set[str]] = defaultdict(set)
        self._takers: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._texts: dict[str, bytes] = {}
        self._lines: dict[str, list[str]] = {}
        self._users: dict[str, dict[tuple[str, str], set[str]]] = {}
        for done, path in enumerate(sources):
            step(done)
            with suppress(OSError):  # The check of each proposal reports it.
                for found in symbols.graph.imports_of(path):
                    if found.target != path:
                        self.importers[found.target].add(path)
                        self._takers[found.target, top_of_name(found.name)].add(path)

    def raw(self, path: str) -> bytes:
        if path not in self._texts:
            self._texts[path] = self.symbols.graph.text_of(path)
        return self._texts[path]

    def lines_of(self, path: str) -> list[str]:
        if path not in self._lines:
            lines = self.raw(path).splitlines()
            self._lines[path] = [line.decode(errors="replace") for line in lines]
        return self._lines[path]

    def text_of(self, path: str, definition: Definition) -> str:
        return "\n".join(self.lines_of(path)[definition.line - 1 : definition.end_line])

    def files_taking(self, path: str, name: str) -> set[str]:
        """The other files that import a top-level name and spell it, re-exports followed."""
        found: set[str] = set()
        definitions = self.symbols.outline(path).definitions
        if DEFAULT in definitions and (name == DEFAULT or name in definitions[DEFAULT].bases):
            found |= self._takers[path, DEFAULT]
        holders, seen = [path], {path}
        while holders:
            holder = holders.pop()
            whole = self._takers[holder, ""] | self._takers[holder, DEFAULT]
            whole = whole if holder == path or is_barrel(holder) else set()
            named, starred = self._takers[holder, name], self._takers[holder, "*"]
            found |= named | {p for p in whole | starred if self._spells(p, name)}
            holders += (named | starred) - seen
            seen |= named | starred
        return found - {path}

    def users_in(self, files: Iterable[str], path: str, name: str | None) -> set[User]:
        """The definitions there that use a top-level name of `path`, or with None any of it."""
        return {
            User(file, user)
            for file in files
            for (home, used), users in self._users_of(file).items()
            if home == path and name in (None, used)
            for user in users
            if (file, top_of_name(user)) != (path, name)
        }

    def is_named_as_type(self, thing: Target, beyond: Target) -> bool:
        """Whether a file there imports this class only for annotations, which may be strings."""
        definition = self.symbols.outline(thing.path).definitions.get(thing.name)
        if not definition or definition.kind != "class":
            return False
        return any(
            all(
                use.role == "type"
                for _, use, found in self.symbols.uses(file)
                if (found.path, top_of_name(found.name)) == (thing.path, thing.name)
            )
            for file in self.files_taking(thing.path, thing.name)
            if not beyond.holds_file(file) and self._has_code(file)
        )

    def relying_on(self, users: Collection[User]) -> set[str]:
        """The files that use one of these, or something beside it that leads to it."""
        found: set[str] = set()
        waiting = [User(path, top_of_name(name)) for path, name in users]
        seen: set[User] = set()
        while waiting:
            if (user := waiting.pop()) not in seen and user.name != MODULE:
                seen.add(user)
                found |= self.files_taking(*user)
                beside = self._users_of(user.path).get(user, ())
                waiting += (User(user.path, top_of_name(name)) for name in beside)
        return {path for path in found if not is_barrel(path) or self._has_code(path)}

    def _has_code(self, path: str) -> bool:
        return any(word in self.raw(path) for word in (b"def ", b"function ", b"=>", b"class "))

    def _spells(self, path: str, name: str) -> bool:
        return next(find_word(self.raw(path), name.encode()), None) is not None

    def _users_of(self, file: str) -> dict[tuple[str, str], set[str]]:
        if file not in self._users:
            users = self._users[file] = defaultdict(set)
            for definition, _, found in self.symbols.uses(file):
                users[found.path, top_of_name(found.name)].add(definition.name)
        return self._users[file]
