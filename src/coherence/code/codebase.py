"""A project's code in every language, loaded when first needed."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from coherence.code.corpus import Changes, Corpus
from coherence.code.language import Language, Layout, Setting
from coherence.code.languages import LANGUAGES, language_of
from coherence.code.module_graph import decoded
from coherence.code.references import References
from coherence.code.sources import Source
from coherence.workspace.listing import below
from coherence.workspace.tree import Tree


def is_code(path: str) -> bool:
    return any(language.is_source(path) or language.is_support(path) for language in LANGUAGES)


class _Glance:
    """What can be said of one state of the tree without reading all its code."""

    def __init__(self, tree: Tree, homes: Collection[str]) -> None:
        self.state, self._tree = (tree.mark, len(tree.followed)), tree
        self._setting = Setting(
            tree.root, tree.followed, tree.spellings, lambda _: frozenset(), None, homes
        )
        self._layouts: dict[Language, Layout] = {}
        self._sources: dict[str, Source] = {}

    @cached_property
    def paths(self) -> list[str]:
        return sorted(self._tree.followed)

    def source(self, path: str, language: Language) -> Source | None:
        if language not in self._layouts:
            self._layouts[language] = language.layout(self._setting)
        if path not in self._sources and self._layouts[language].source_for(path) == path:
            with suppress(OSError):
                text = decoded(path, (self._tree.root / path).read_bytes())
                self._sources[path] = Source(path, text, language)
        return self._sources.get(path)


class Codebase:
    def __init__(
        self, tree: Tree, python_environment: str | None, homes: Collection[str] = ()
    ) -> None:
        self.tree = tree
        self.loaded: dict[Language, References] = {}
        self._python_environment, self._homes = python_environment, homes
        self._latest = _Glance(tree, homes)

    def of(self, language: Language) -> References:
        if language not in self.loaded:
            corpus = Corpus(self.tree, language, self._python_environment, self._homes)
            self.loaded[language] = References(corpus)
        return self.loaded[language]

    def of_file(self, path: str) -> References:
        language = language_of(path)
        assert language is not None, f"{path} is not a source file"
        return self.of(language)

    def source(self, path: str) -> Source | None:
        """None for a stub beside its source. It loads no language."""
        language = language_of(path)
        assert language is not None, f"{path} is not a source file"
        if language not in self.loaded:
            return self._glance().source(path, language)
        corpus = self.loaded[language].corpus
        return corpus.sources.get(path) if corpus.layout.source_for(path) == path else None

    def files_below(self, folder: str) -> Sequence[str]:
        return below(self._glance().paths, folder)

    def every_language(self) -> Iterator[References]:
        for language in LANGUAGES:
            if language in self.loaded or any(map(language.is_source, self.tree.followed)):
                yield self.of(language)

    def update(self, paths: Collection[str]) -> list[Changes]:
        if paths:
            self._latest = _Glance(self.tree, self._homes)
        return [references.update(paths) for references in self.loaded.values()]

    def close(self) -> None:
        for references in self.loaded.values():
            references.corpus.servers.close()

    def _glance(self) -> _Glance:
        if self._latest.state != (self.tree.mark, len(self.tree.followed)):
            self._latest = _Glance(self.tree, self._homes)
        return self._latest
