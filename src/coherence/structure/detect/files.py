"""The project's files as detection reads them: each searched once, and parsed only if needed."""

import re
from collections.abc import Collection, Iterable, Mapping

from ahocorasick_rs import BytesAhoCorasick, Implementation

from coherence.code.languages import is_minified, language_of
from coherence.code.module_graph import ModuleGraph
from coherence.enforcement.classify import is_test_path
from coherence.structure.detect.outline import Module
from coherence.structure.detect.python_outline import outline_python
from coherence.structure.detect.script_outline import outline_script
from coherence.workspace.tree import Signature

_OUTLINERS = {"python": outline_python, "typescript": outline_script}
_DECORATOR = re.compile(rb"@[\w.]*\.(\w+)")
_LARGEST = 1 << 20  # Anything larger is generated.


class Files:
    def __init__(
        self, graph: ModuleGraph, test_folders: frozenset[str], words: Mapping[str, Collection[str]]
    ) -> None:
        """`words` are those to look for in each language."""
        self._graph, self._test_folders = graph, test_folders
        self._words = {language: sorted(set(listed)) for language, listed in words.items()}
        self._searches = {
            language: BytesAhoCorasick(
                [word.encode() for word in listed], implementation=Implementation.DFA
            )
            for language, listed in self._words.items()
        }
        self.paths: dict[str, None] = {}  # In order, and without tests.
        self.unreadable: set[str] = set()
        self._seen: dict[str, Signature] = {}
        self._spelled: dict[str, dict[str, set[str]]] = {language: {} for language in words}
        self._outlines: dict[str, Module] = {}
        self._texts: dict[str, str] = {}

    def refresh(self) -> bool:
        """Takes in what changed. False if none of it can alter what was detected."""
        now = self._graph.tree.followed
        if now == self._seen:
            return False
        changed = [path for path, signed in now.items() if self._seen.get(path) != signed]
        matters = now.keys() != self._seen.keys()
        if matters:
            changed += self._seen.keys() - now.keys()
            self.paths = dict.fromkeys(sorted(filter(self._is_product, now)))
        self._seen = dict(now)
        for path in changed:
            matters |= self._forget(path)
            matters |= path in self.paths and self._search(path)
        return matters

    def spelling(self, language: str, words: Iterable[str]) -> list[str]:
        sought = set(words)
        return sorted(
            p for p, held in self._spelled[language].items() if not sought.isdisjoint(held)
        )

    def outline(self, path: str) -> Module:
        if path not in self._outlines:
            self._outlines[path] = Module(path)
            try:
                if (language := language_of(path)) and (text := self._written_text(path)):
                    document = language.parse(path, text)
                    self._outlines[path] = _OUTLINERS[language.name](document)
            except (OSError, RecursionError):
                self.give_up(path)
        return self._outlines[path]

    def read(self, path: str) -> str:
        if path not in self._texts:
            try:
                self._texts[path] = (self._graph.tree.root / path).read_text("utf-8-sig", "replace")
            except OSError:
                self._texts[path] = ""
                self.give_up(path)
        return self._texts[path]

    def give_up(self, path: str) -> None:
        self.unreadable.add(path)

    def _written_text(self, path: str) -> bytes:
        """Empty for what a program wrote, such as a bundle, even if another file imports it."""
        if (signed := self._seen.get(path)) and signed.size > _LARGEST:
            return b""
        text = self._graph.text_of(path)
        return b"" if not path.endswith(".py") and is_minified(path, text) else text

    def _is_product(self, path: str) -> bool:
        return not is_test_path(path, self._test_folders)

    def _forget(self, path: str) -> bool:
        """Whether anything had been read from it."""
        was_unreadable = path in self.unreadable
        self.unreadable.discard(path)
        held: list[object] = [self._outlines.pop(path, None), self._texts.pop(path, None)]
        held += [spelled.pop(path, None) for spelled in self._spelled.values()]
        steers = path.endswith(".json") and "config" in path  # A tsconfig's aliases.
        return was_unreadable or steers or any(each is not None for each in held)

    def _search(self, path: str) -> bool:
        language = language_of(path)
        if language is None or path.endswith(".pyi"):
            return False
        try:
            text = self._written_text(path)
        except OSError:
            self.give_up(path)
            return True
        words = self._words[language.name]
        matches = self._searches[language.name].find_matches_as_indexes(text, overlapping=True)
        found = {words[index] for index, _, _ in matches}
        if language.name == "python":
            found |= {f"@{verb.decode()}" for verb in _DECORATOR.findall(text)}.intersection(words)
        if found:
            self._spelled[language.name][path] = found
        return bool(found)
