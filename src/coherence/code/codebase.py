"""A project's code in every language, loaded when first needed."""

from collections.abc import Collection, Iterator

from coherence.code.corpus import Changes, Corpus
from coherence.code.language import Language
from coherence.code.languages import LANGUAGES, language_of
from coherence.code.references import References
from coherence.workspace.tree import Tree


def is_code(path: str) -> bool:
    return any(language.is_source(path) or language.is_support(path) for language in LANGUAGES)


class Codebase:
    def __init__(
        self, tree: Tree, python_environment: str | None, homes: Collection[str] = ()
    ) -> None:
        self.tree = tree
        self.loaded: dict[Language, References] = {}
        self._python_environment, self._homes = python_environment, homes

    def of(self, language: Language) -> References:
        if language not in self.loaded:
            corpus = Corpus(self.tree, language, self._python_environment, self._homes)
            self.loaded[language] = References(corpus)
        return self.loaded[language]

    def of_file(self, path: str) -> References:
        language = language_of(path)
        assert language is not None, f"{path} is not a source file"
        return self.of(language)

    def every_language(self) -> Iterator[References]:
        for language in LANGUAGES:
            if language in self.loaded or any(map(language.is_source, self.tree.followed)):
                yield self.of(language)

    def update(self, paths: Collection[str]) -> list[Changes]:
        return [references.update(paths) for references in self.loaded.values()]

    def close(self) -> None:
        for references in self.loaded.values():
            references.corpus.servers.close()
