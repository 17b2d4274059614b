"""Keeps one target's references current by examining only the files that could differ."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import PurePosixPath

from coherence.code.corpus import Corpus
from coherence.code.examination import names_module
from coherence.code.model import ANY_MODULE, DEFAULT
from coherence.code.sources import Source
from coherence.code.targets import Export, Findings, Offer, Reference, Target

_COMMON_FROM = 25  # Files that spell a name, beyond which it is too common to be a clue.
_READABLE = 50  # Possible sites, beyond which only the likeliest are shown.
_DIRECT = Offer(direct=True)


class Tracker:
    def __init__(self, corpus: Corpus, target: Target, within: set[str] | None = None) -> None:
        self.corpus, self.target, self._within = corpus, target, within
        self.findings: dict[str, Findings] = {}
        self.is_current = False
        self._references: list[Reference] | None = None
        self._current_clues: set[str] = set()  # For as long as it is current.

    def words(self) -> set[str]:
        """The words that pick the files worth reading."""
        return self.clues() - {ANY_MODULE, DEFAULT}

    def clues(self) -> set[str]:
        """Its words, and the marks of imports that have no one spelling."""
        language, target = self.corpus.language, self.target
        words = {export.name for export in self._exports()} | set(language.wildcard_spellings)
        if target.name:
            words.update(self._spellings())
        else:
            words.add(language.module_word(target.path))
        return words

    def names(self) -> set[Export]:
        return {name for findings in self.findings.values() for name in findings.names}

    def edited(self, paths: Collection[str], words: set[str]) -> None:
        for path in self.findings.keys() & paths:
            self.findings[path].offer = None
            self.is_current = False
        # Some imports have no one spelling, so any file may have gained one.
        if self.is_current and paths:
            own = self._current_clues
            is_unspelled = ANY_MODULE in own or DEFAULT in own
            sources = filter(None, map(self.corpus.sources.get, paths))
            self.is_current = words.isdisjoint(own) and not (
                is_unspelled and any(map(self.offer_for, sources))
            )

    def forget(self, paths: Iterable[str]) -> None:
        for path in self.findings.keys() & paths:
            del self.findings[path]
            self.is_current = False

    def pending(self) -> dict[str, Offer]:
        """The files to examine next. None remain once the references are current."""
        offers = self._offers()
        self._references = None
        dropped = self.findings.keys() - offers.keys()
        for path in dropped:
            del self.findings[path]
        names = self.names()
        pending = {
            path: offer
            for path, offer in offers.items()
            if (known := self.findings.get(path)) is None
            or known.offer != offer
            or any((name in names) != held for name, held in known.relied_on.items())
        }
        self.is_current = not pending and (not dropped or offers == self._offers())
        self._current_clues = self.clues() if self.is_current else set()
        return pending

    def offer_for(self, source: Source) -> Offer | None:
        """What to look for in a text that is not on disk."""
        return self._offers(source).get(source.path)

    def references(self) -> list[Reference]:
        """The same list object until something changes."""
        if self._references is None:
            found = [
                ref for path in sorted(self.findings) for ref in self.findings[path].references
            ]
            doubtful = self._worth_showing([ref for ref in found if not ref.confirmed], found)
            self._references = [ref for ref in found if ref.confirmed or ref in doubtful]
        return self._references

    def is_named_in_at_most(self, files: int) -> bool:
        return next(islice(self._direct_files(None), files, None), None) is None

    def _exports(self) -> set[Export]:
        exports = {export for findings in self.findings.values() for export in findings.exports}
        target, source = self.target, self.corpus.sources.get(self.target.path)
        if source and target.name == target.word:
            for declared in source.declarations_of(target.name) if target.name else ():
                if not declared.hidden:
                    exports.add(
                        Export(target.path, DEFAULT if declared.is_default else target.word)
                    )
        return exports

    def _offers(self, only: Source | None = None) -> dict[str, Offer]:
        direct = set(self._direct_files(only))
        providers: dict[str, list[Export]] = defaultdict(list)
        for export in (exports := self._exports()):
            if export.name != self.target.word or self.target.is_member:
                providers[export.name].append(export)
        aliases: dict[str, set[str]] = defaultdict(set)
        for name, group in providers.items():
            for source, _ in self._importing(self._spelling((name,), only), group):
                aliases[source.path].add(name)
        wildcards: dict[str, frozenset[Export]] = {}
        starred = self._spelling(self.corpus.language.wildcard_spellings, only)
        for source, imported in self._importing(starred, exports):
            if offered := [e for e in imported if self._offers_to_wildcard(e)]:
                wildcards[source.path] = frozenset(offered)
        offers = dict.fromkeys(direct, _DIRECT)
        for path in aliases.keys() | wildcards.keys():
            if self.target.name or not self.target.holds_file(path):
                offers[path] = Offer(
                    path in direct, frozenset(aliases[path]), wildcards.get(path, frozenset())
                )
        return offers

    def _direct_files(self, only: Source | None) -> Iterator[str]:
        corpus, target = self.corpus, self.target
        if target.name:
            sources = self._spelling(self._spellings(), only)
            return (s.path for s in sources if not target.is_local or s.path == target.path)
        return (
            source.path
            for source in self._spelling((corpus.language.module_word(target.path),), only)
            if not target.holds_file(source.path) and self._may_name_module(source)
        )

    def _may_name_module(self, source: Source) -> bool:
        if self.target not in source.names_module:
            source.names_module[self.target] = names_module(
                self.corpus, self.target, self.corpus.graph.imports_of(source)
            ) or self.corpus.language.names_module(source.text, self.target.path)
        return source.names_module[self.target]

    def _spellings(self) -> tuple[str, ...]:
        target = self.target
        return target.word, *self.corpus.language.indirect_spellings(target.path, target.name)

    def _spelling(self, words: Collection[str], only: Source | None) -> Iterable[Source]:
        corpus = self.corpus
        if ANY_MODULE in words or DEFAULT in words:
            if only or self._within is None:
                return [only] if only else corpus.sources.values()
            return [corpus.sources[path] for path in self._within]
        if only:
            return [] if corpus.words_in(only).isdisjoint(words) else [only]
        found = list(map(corpus.files_with, words))
        paths = found[0] if len(found) == 1 else set().union(*found)
        chosen = paths if self._within is None else paths & self._within
        return map(corpus.sources.__getitem__, chosen)

    def _importing(
        self, sources: Iterable[Source], exports: Iterable[Export]
    ) -> Iterable[tuple[Source, set[Export]]]:
        by_key: dict[str, set[Export]] = defaultdict(set)
        for export in exports:
            for key in self.corpus.layout.keys_of(export.path):
                by_key[key].add(export)
        wanted = frozenset(by_key)
        for source in sources if wanted else ():
            if keys := self.corpus.graph.imports_of(source) & wanted:
                yield source, set().union(*(by_key[key] for key in keys))

    def _offers_to_wildcard(self, export: Export) -> bool:
        source = self.corpus.sources.get(export.path)
        return bool(source and source.offers_to_wildcard(export.name))

    def _worth_showing(self, possible: list[Reference], found: list[Reference]) -> set[Reference]:
        """For a common name, only the sites in files that can reach the target's owner."""
        corpus, target = self.corpus, self.target
        if not possible or not target.name:
            return set(possible)
        is_common = target.word in corpus.language.common_members or (
            len(corpus.files_with(target.word)) > _COMMON_FROM and len(possible) > _COMMON_FROM
        )
        if not is_common:
            return set(possible)
        reaching = {target.path, *corpus.graph.importers([target.path])}
        possible = [ref for ref in possible if ref.path in reaching]
        receivers = {ref.receiver for ref in found if ref.confirmed} - {"", "self", "this", "cls"}
        if not target.is_member:  # `rows[key].append` is a list's, and hardly ever a module's.
            spellings = {*receivers, *PurePosixPath(target.path).with_suffix("").parts[-2:]}
            dotted = f".{target.word}"
            possible = [r for r in possible if r.receiver in spellings or dotted not in r.text]
        if len(possible) <= _READABLE:
            return set(possible)
        return {ref for ref in possible if ref.receiver in receivers}
