"""Which files spell which words. Only words that someone asked about are indexed."""

from collections.abc import Collection, Iterable

from ahocorasick_rs import BytesAhoCorasick, Implementation

from coherence.code.document import is_whole_word
from coherence.code.sources import Source


class WordIndex:
    def __init__(self) -> None:
        self._files: dict[str, set[str]] = {}
        self._everything: Search | None = None

    def learn(self, words: Iterable[str], sources: Collection[Source]) -> None:
        """One pass over the sources, however many of the words are new."""
        if new := sorted(set(words) - self._files.keys()):
            self._files |= {word: set() for word in new}
            self._everything = None
            search = Search(new)
            for source in sources:
                for word in search.words_in(source):
                    self._files[word].add(source.path)

    def files_with(self, word: str) -> set[str]:
        return self._files[word]

    def words_in(self, source: Source) -> set[str]:
        self._everything = self._everything or Search(list(self._files))
        return self._everything.words_in(source)

    def update(self, path: str, source: Source | None) -> set[str]:
        """Returns the words that the file spelled before or spells now."""
        now = self.words_in(source) if source else set()
        before = {word for word, files in self._files.items() if path in files}
        for word in before - now:
            self._files[word].discard(path)
        for word in now:
            self._files[word].add(path)
        return before | now


class Search:
    def __init__(self, words: list[str]) -> None:
        self._words = words
        patterns = [word.encode() for word in words]
        self._automaton = BytesAhoCorasick(patterns, implementation=Implementation.DFA)

    def words_in(self, source: Source) -> set[str]:
        text = source.text
        found = set(source.language.spellings(text).values()).intersection(self._words)
        for index, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True):
            if self._words[index] not in found and is_whole_word(text, start, end):
                found.add(self._words[index])
        return found
