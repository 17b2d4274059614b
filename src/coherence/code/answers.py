"""Asks the servers where mentions are defined, and puts the answers in the project's terms."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from coherence.code.corpus import Corpus
from coherence.code.lsp import Location
from coherence.code.model import Mention
from coherence.code.sources import Source

_NAME = re.compile(rb"(?:(?:self|cls|this)\.)?([\w$#\x80-\xff]*)")


class Spot(NamedTuple):
    """Where something is defined."""

    path: str | None  # None outside the project.
    source: Source | None  # The text that `offset` counts in: a stub, say, rather than `path`.
    offset: int
    is_module: bool

    @property
    def name(self) -> str | None:
        """The name that stands there, if its text is at hand."""
        match = _NAME.match(self.source.text, self.offset) if self.source else None
        return match[1].decode(errors="replace") if match else None


class Answers:
    """Lives for one check, during which no file changes."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._tickets: dict[tuple[Source, int], int] = {}
        self._spots: dict[tuple[Source, int], list[Spot]] = {}
        self._stand_ins: dict[str, Source | None] = {}

    def ask(self, source: Source, offsets: Iterable[int]) -> None:
        """Does not wait."""
        if new := [offset for offset in set(offsets) if (source, offset) not in self._tickets]:
            server = self._corpus.servers.for_file(source.path)
            tickets = server.ask_definitions(self._absolute(source), map(source.lines.point, new))
            self._tickets |= {(source, o): ticket for o, ticket in zip(new, tickets, strict=True)}

    def at(self, source: Source, offset: int) -> list[Spot]:
        if (source, offset) not in self._spots:
            self.ask(source, (offset,))
            server = self._corpus.servers.for_file(source.path)
            self._spots[source, offset] = self._placed(
                server.locations(self._tickets[source, offset])
            )
        return self._spots[source, offset]

    def plainly(
        self, source: Source, mentions: Collection[Mention]
    ) -> dict[Mention, list[list[Spot]]]:
        """Asks again in a plain rewrite: per mention, its answer and those of its chain."""
        rewrite = self._corpus.layout.plain(source.document, mentions)
        if not rewrite:
            return {}
        with self._corpus.staged({source.path: rewrite.render()}):
            plain = self._corpus.source(source.path)
            assert plain is not None

            def answer(offsets: list[int]) -> list[Spot]:
                spots = [spot for offset in offsets for spot in self.at(plain, offset)]
                moved = [
                    (s, rewrite.back(s.offset) if s.source is plain else s.offset) for s in spots
                ]
                return [
                    spot._replace(source=source, offset=offset) if spot.source is plain else spot
                    for spot, offset in moved
                    if offset is not None
                ]

            self.ask(plain, (offset for mention in mentions for offset in rewrite.offsets(mention)))
            return {
                mention: [
                    answer(rewrite.offsets(mention)),
                    *(answer([rewrite.forward(offset)]) for offset in mention.chain),
                ]
                for mention in mentions
            }

    def _placed(self, locations: Sequence[Location]) -> list[Spot]:
        spots = []
        for location in locations:
            path = self._corpus.project_path(location.path)
            source = self._text_behind(location.path, path) if path else None
            if source:
                offset = source.lines.offset(location.line, location.column)
                spots.append(Spot(path, source, offset, location.is_module))
            # An import that TypeScript cannot resolve is answered with a file that is not there.
            elif not location.is_module or os.path.exists(location.path):
                spots.append(Spot(None, None, 0, location.is_module))
        return spots

    def _text_behind(self, absolute: str, path: str) -> Source | None:
        if absolute == f"{self._corpus.root}/{path}":
            return self._corpus.source(path)
        if absolute not in self._stand_ins:
            try:
                with open(absolute, "rb") as file:
                    text = self._corpus.language.decode(file.read())
                self._stand_ins[absolute] = Source(absolute, text, self._corpus.language)
            except (OSError, ValueError, SyntaxError):
                self._stand_ins[absolute] = None
        return self._stand_ins[absolute]

    def _absolute(self, source: Source) -> str:
        return f"{self._corpus.root}/{source.path}"
