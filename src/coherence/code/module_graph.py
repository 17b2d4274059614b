"""Which project files each file imports, and at which lines. Starts no server.

A file is read when it is first asked about, and again only after it changed.
"""

from collections.abc import Collection, Iterable

from coherence.code.file_cache import FileCache
from coherence.code.import_model import Import, ImportReader, Written
from coherence.code.language import Language, Setting
from coherence.code.languages import LANGUAGES, language_of
from coherence.model.limits import SOURCE
from coherence.workspace.bounded import bytes_within
from coherence.workspace.tree import Tree


class ModuleGraph:
    def __init__(self, tree: Tree, homes: Collection[str] = (), persistent: bool = False) -> None:
        """`homes` are folders that are projects of their own. `persistent` keeps a cache."""
        self.tree, self.homes, self.persistent = tree, homes, persistent
        self._cache = FileCache(tree, "imports", tuple[Written, ...], persistent)
        self._readers: dict[Language, ImportReader] = {}
        self._stated: dict[str, tuple[Written, ...]] = {}
        self._indirect: dict[str, tuple[Written, ...]] = {}
        self._resolved: dict[str, tuple[Import, ...]] = {}

    def imports_of(self, path: str) -> tuple[Import, ...]:
        """One for each name of each import statement of a source file. Raises OSError."""
        if path not in self._resolved:
            if path not in self._stated:
                self._stated[path] = self._scan(path)
            self._resolved[path] = self._resolve(path, self._stated[path])
        return self._resolved[path]

    def reaches_of(self, path: str) -> tuple[Import, ...]:
        """Its imports, then what it reaches without a statement. `weigh` those before use."""
        imports = self.imports_of(path)
        if path not in self._indirect:
            found = self.reader(path).scan_indirect(path, self.text_of(path), self._stated[path])
            self._indirect[path] = tuple(found)
        return imports + self._resolve(path, self._indirect[path])

    def reaches_in(self, path: str, text: bytes) -> tuple[Import, ...]:
        """What the file would reach with this text."""
        reader = self.reader(path)
        stated = tuple(reader.scan(path, text))
        return self._resolve(path, (*stated, *reader.scan_indirect(path, text, stated)))

    def update(self, changed: Collection[str], came_or_went: Collection[str]) -> set[str]:
        """Takes in what `Tree.refresh` found. Returns the files whose answer may now differ."""
        stale = set(filter(language_of, changed))
        for path in stale:
            self._stated.pop(path, None)
            self._cache.drop(path)
        for language, before in list(self._readers.items()):
            moved = list(filter(language.is_source, came_or_went))
            is_steered = any(map(language.is_support, changed))
            if moved or is_steered:
                reader = self._readers[language] = self._new_reader(language)
                words = None if is_steered else reader.words_changed(before, moved)
                stale.update(p for p in self._spelling(words) if language.is_source(p))
        for path in stale:
            self._resolved.pop(path, None)
            self._indirect.pop(path, None)
        return stale

    def save(self) -> None:
        self._cache.save()

    def reader(self, path: str) -> ImportReader:
        language = _language(path)
        if language not in self._readers:
            self._readers[language] = self._new_reader(language)
        return self._readers[language]

    def text_of(self, path: str) -> bytes:
        return decoded(path, bytes_within(SOURCE, f"{self.tree.root}/{path}"))

    def _scan(self, path: str) -> tuple[Written, ...]:
        if (known := self._cache.get(path)) is not None:
            return known
        return self._cache.put(path, tuple(self.reader(path).scan(path, self.text_of(path))))

    def _spelling(self, words: set[str] | None) -> Iterable[str]:
        if words is None or len(words) > 20:
            return self._stated
        return {
            path
            for word in words
            for known in (self._stated, self._indirect)
            for path, written in known.items()
            for each in written
            if word == each.name or word in each.module
        }

    def _resolve(self, path: str, written: Iterable[Written]) -> tuple[Import, ...]:
        resolve = self.reader(path).resolve
        return tuple(found for each in written if (found := resolve(path, each)))

    def _new_reader(self, language: Language) -> ImportReader:
        tree = self.tree
        setting = Setting(
            tree.root, tree.followed, tree.spellings, lambda _: frozenset(), None, self.homes
        )
        return language.import_reader(setting)


def decoded(path: str, raw: bytes) -> bytes:
    try:
        return _language(path).decode(raw)
    except (ValueError, SyntaxError):
        return raw.decode(errors="replace").encode()


def _language(path: str) -> Language:
    return next(language for language in LANGUAGES if language.is_source(path))
