"""All of a project's files in one language, kept in step with the disk and the servers."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct, field

from coherence.code.impact import Names, changed_names
from coherence.code.imports import ImportGraph
from coherence.code.language import Language, Layout, Setting
from coherence.code.lsp import CHANGED, CREATED, DELETED, ServerError
from coherence.code.servers import Servers
from coherence.code.sources import Source
from coherence.code.words import WordIndex
from coherence.model.limits import SOURCE
from coherence.workspace.bounded import bytes_within
from coherence.workspace.git import in_main_checkout
from coherence.workspace.tree import Tree


class Changes(Struct):
    edited: set[str] = field(default_factory=set)  # Also created and deleted.
    # Those whose importers may now differ, and through which names.
    reshaped: dict[str, Names] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)  # Indexed words in them, before or after.
    widely: bool = False  # Files that do not import them may differ too.
    everything: bool = False  # Nothing known before still holds.


class Corpus:
    def __init__(
        self, tree: Tree, language: Language, python_environment: str | None, homes: Collection[str]
    ) -> None:
        self.root, self.language = tree.root, language
        self.sources: dict[str, Source] = {}
        self.unreadable: dict[str, str] = {}  # Path -> why.
        self._tree, self._python_environment, self._homes = tree, python_environment, homes
        self._main_checkout = in_main_checkout(tree.root)
        self._words = WordIndex()
        self._staged: dict[str, Source] = {}
        self._places: dict[str, str | None] = {}
        self.layout = self._read_layout()
        self._fingerprint = self.layout.fingerprint()
        self.servers = Servers(tree.root, self.layout)
        for path in filter(language.is_source, tree.followed):
            self._read(path)
        self.graph = ImportGraph(self.sources, self.layout)

    def source(self, path: str) -> Source | None:
        return self._staged.get(path) or self.sources.get(path)

    def learn(self, words: Collection[str]) -> None:
        self._words.learn(words, self.sources.values())

    def files_with(self, word: str) -> set[str]:
        self.learn((word,))
        return self._words.files_with(word)

    def words_in(self, source: Source) -> set[str]:
        return self._words.words_in(source)

    def project_path(self, absolute: str) -> str | None:
        """The source that a server's answer stands for, or None if it is not the project's."""
        if absolute not in self._places:
            real = Path(os.path.realpath(absolute))
            homes = [(self.root, ""), (self._main_checkout, "")]
            homes += [(Path(folder), link) for folder, link in self._tree.outside.items()]
            inside = [
                Path(link, real.relative_to(home))
                for home, link in homes
                if real.is_relative_to(home)
            ]
            self._places[absolute] = (
                self.layout.source_for(inside[0].as_posix()) if inside else None
            )
        path = self._places[absolute]
        return path if path and self.source(path) else None

    @contextmanager
    def staged(self, texts: Mapping[str, bytes]) -> Iterator[None]:
        """Within this, the files read as given, here and in the servers."""
        outer, shown = dict(self._staged), {}
        try:
            for path, text in texts.items():
                self._staged[path] = Source(path, text, self.language)
                shown[path] = self.servers.show(path, text)
            yield
        except BaseException:
            self.servers.close()  # So that none keeps the staged text.
            raise
        finally:
            self._staged = outer
            for path, before in shown.items():
                self.servers.show(path, before)

    def update(self, paths: Collection[str]) -> Changes:
        changes, events = Changes(), []
        came_or_went: dict[str, int] = {}
        relayout = False
        self.servers.prune()
        for path in paths:
            if self.language.is_source(path):
                kind = self._reread(path, changes)
            elif self.language.is_support(path):
                kind = CHANGED if path in self._tree.followed else DELETED
                changes.everything = relayout = True
            else:
                continue
            if kind is not None:
                events += [(spelling, kind) for spelling in self._tree.spellings(path)]
                relayout |= kind != CHANGED and self.layout.depends_on(path)
                came_or_went |= {} if kind == CHANGED else {path: kind}
        if came_or_went:
            self._places.clear()
            events += self._folder_events(came_or_went)
        if relayout:
            self.layout = self.servers.layout = self._read_layout()
            self.graph.layout = self.layout
        if changes.everything or self._fingerprint != self.layout.fingerprint():
            self._start_over(changes)
        elif events:
            with suppress(ServerError):  # The next question finds it dead, and starts another.
                self.servers.files_changed(events)
        return changes

    def _folder_events(self, files: Mapping[str, int]) -> list[tuple[str, int]]:
        """ty remembers which folders exist, and a file's event does not change its mind."""
        kinds = {
            path[:at]: kind
            for path, kind in files.items()
            for at, character in enumerate(path)
            if character == "/"
        }
        others = "\n" + "\n".join(self.sources.keys() - files.keys()) if kinds else ""
        alone = (folder for folder in kinds if f"\n{folder}/" not in others)
        return [(spelling, kinds[f]) for f in alone for spelling in self._tree.spellings(f)]

    def _start_over(self, changes: Changes) -> None:
        self.servers.close()
        self._fingerprint = self.layout.fingerprint()
        self.graph = ImportGraph(self.sources, self.layout)
        changes.everything = True

    def _reread(self, path: str, changes: Changes) -> int | None:
        """Returns how the file changed, or None if its text did not."""
        old = self.sources.pop(path, None)
        was_unreadable = self.unreadable.pop(path, None)
        new = self._read(path)
        if old and new and old.text == new.text:
            self.sources[path] = old
            return None
        changes.edited.add(path)
        changes.words |= self._words.update(path, new)
        self.graph.replaced(path)
        # Parsing both versions pays only for an edit or two, not for a checkout.
        names = changed_names(old, new) if old and new and len(changes.edited) < 20 else None
        if names is None or names:
            changes.reshaped[path] = names
            changes.widely |= any(self.language.is_global(s.text) for s in (old, new) if s)
        if path not in self._tree.followed:
            return DELETED
        return CHANGED if old or was_unreadable else CREATED

    def _read(self, path: str) -> Source | None:
        raw = text = None
        if path in self._tree.followed:
            try:
                raw = bytes_within(SOURCE, f"{self.root}/{path}")
                text = self.language.decode(raw)
            except FileNotFoundError:
                pass
            except OSError as error:
                self.unreadable[path] = error.strerror or str(error)
            except (ValueError, SyntaxError):
                # The names in it can still be read, which is all that a check needs.
                text = raw and raw.decode(errors="replace").encode()
        # The servers read only UTF-8 from disk.
        self.servers.show(path, text if text and raw and not raw.endswith(text) else None)
        if text is None:
            return None
        self.sources[path] = Source(path, text, self.language)
        return self.sources[path]

    def _imports(self, path: str) -> frozenset[str]:
        source = self.source(path)
        return self.graph.imports_of(source) if source else frozenset()

    def _read_layout(self) -> Layout:
        tree = self._tree
        return self.language.layout(
            Setting(
                tree.root,
                tree.followed,
                tree.spellings,
                self._imports,
                self._python_environment,
                self._homes,
            )
        )
