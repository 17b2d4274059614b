"""Says which `depends on:` or `exposes:` line an import breaks, if any."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import accumulate

from coherence.code.import_model import Import
from coherence.enforcement.classify import is_test_path
from coherence.spec.boundaries import DEEP, enclosing
from coherence.spec.model import Boundary


class Borders:
    def __init__(self, boundaries: Collection[Boundary]) -> None:
        self._dependencies = {b.path: b for b in boundaries if not b.is_facade}
        self._facades = {b.path: b for b in boundaries if b.is_facade}
        self._all = {*self._dependencies, *self._facades}
        self._homes: dict[str, tuple[str | None, str | None]] = {}
        self._allowed: dict[tuple[str, str], bool] = {}

    def concern(self, path: str) -> bool:
        rule = self._dependencies.get(self._homes_of(path)[0] or "")
        return bool(self._facades or (rule and not rule.is_open))

    def broken_by(self, path: str, found: Import) -> Iterator[tuple[Boundary, str]]:
        """Each with what was imported, in the terms of that line."""
        own, innermost = self._homes_of(path)
        other, owner = self._homes_of(found.target)
        if own and own != other and not self._allows(own, found.target):
            is_close = other and other not in enclosing(own)
            yield self._dependencies[own], other if other and is_close else found.target
        if owner != innermost and (facade := self._facades.get(owner or "")):
            name = _dotted(facade.path, found)
            if name and not _exposes(facade, name, found.written.way == "attribute"):
                yield facade, name

    def is_test(self, path: str, test_folders: frozenset[str]) -> bool:
        """Judged within its boundary, so that one around the tests themselves has force."""
        home = self._homes_of(path)[1] or "."
        inner = path.removeprefix(f"{home}/") if path != home else ""
        return is_test_path(inner, test_folders)

    def _homes_of(self, path: str) -> tuple[str | None, str | None]:
        """The innermost path that declares dependencies, and the innermost that declares either."""
        if path not in self._homes:
            self._homes[path] = _first(path, self._dependencies), _first(path, self._all)
        return self._homes[path]

    def _allows(self, own: str, target: str) -> bool:
        if (own, target) not in self._allowed:
            rule = self._dependencies[own]
            self._allowed[own, target] = self._lists(rule, target) != rule.is_inverted
        return self._allowed[own, target]

    def _lists(self, rule: Boundary, target: str) -> bool:
        is_nested = False
        for place in enclosing(target):
            if f"{place}{DEEP}" in rule.items or (place in rule.items and not is_nested):
                return True
            is_nested |= place in self._dependencies
        return False


def _first(path: str, among: Collection[str]) -> str | None:
    return next((place for place in enclosing(path) if place in among), None)


def _dotted(home: str, found: Import) -> str:
    """`store.load` for `load` of `store.py`. A package's own file adds no name."""
    inner = posixpath.splitext(found.target.removeprefix(f"{home}/"))[0]
    names = [] if found.target == home else inner.split("/")
    if names[-1:] == ["__init__" if found.target.endswith((".py", ".pyi")) else "index"]:
        names.pop()
    return ".".join(filter(None, [*names, found.name]))


def _exposes(facade: Boundary, name: str, is_attribute: bool) -> bool:
    """What is exposed may be used, so an attribute of it is exposed too."""
    spellings: Iterable[str] = [name]
    if is_attribute:
        spellings = accumulate(name.split("."), lambda head, tail: f"{head}.{tail}")
    is_listed = any(fnmatchcase(each, item) for each in spellings for item in facade.items)
    return is_listed != facade.is_inverted
