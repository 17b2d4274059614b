"""Finds the rejected names that one file chooses. A name that it only repeats is not its fault."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from coherence.code.document import Lines
from coherence.code.languages import language_of
from coherence.code.libraries import Libraries
from coherence.lexicon import markup
from coherence.lexicon.matcher import Matcher, Span, plain
from coherence.lexicon.model import Lexicon
from coherence.lexicon.scope import is_ours, is_prose, read_text
from coherence.lexicon.words import digest
from coherence.model.quoting import one_line
from coherence.model.secrets import mask

_FENCE = re.compile(rb"^[ \t]*(```+|~~~+)[ \t]*(\w*).*\n((?s:.*?))^[ \t]*\1", re.MULTILINE)
_FENCE_SUFFIXES = {b"python": b"py", b"typescript": b"ts", b"javascript": b"js"}
_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_REST_OF_NAME = re.compile(rb"[\w-]*")
# What leads up to a name in an address, a scoped package or a dotted path such as `httpx.Client`.
_LEADS_ELSEWHERE = re.compile(rb"(?:://[^\s)>\"']*|@[\w-]+/|[A-Za-z_]\w+(?:\.|::))\Z")
_LONGEST_IMPORT = 2_000
_STANDS_FOR_FOLDER = ("__init__", "index", "page", "route")


class Hit(Struct, frozen=True, order=True, gc=False):
    file: str
    line: int  # 0 for the file's own name.
    name: str  # The rejected one.
    spelled: str  # The whole word or identifier.
    text: str  # The line, trimmed, with secrets masked.
    fingerprint: str = ""  # Of the file, the name and the whole line.

    @property
    def place(self) -> str:
        return f"{one_line(self.file)}:{self.line}" if self.line else "The file's name"


class Finder:
    def __init__(self, root: Path, lexicon: Lexicon, python_environment: str | None) -> None:
        self.root, self.lexicon = root, lexicon
        self.libraries = Libraries(root, python_environment)
        self._matcher = Matcher(lexicon.bans, lexicon.accepted)

    def in_file(self, path: str) -> list[Hit]:
        return self.in_text(path, read_text(f"{self.root}/{path}")) if self.reads(path) else []

    def reads(self, path: str) -> bool:
        return bool(self.lexicon.bans) and path != self.lexicon.file and is_ours(path)

    def in_text(self, path: str, raw: bytes) -> list[Hit]:
        text = plain(raw)
        spans = self._matcher.spans(text, wraps=is_prose(path))
        if spans and language_of(path):
            spans = list(self._in_code(path, text, spans))
        elif spans and is_prose(path):
            spans = list(self._in_document(path, text, spans))
        else:
            spans = [span for span in spans if self._is_in_other_text(path, text, span)]
        hits = list(self._in_name(path)) if raw else []
        lines, typed = (Lines(text), raw.splitlines()) if spans else (Lines(b""), [])
        for span in spans:
            index = lines.point(span.start)[0]
            line = typed[index].decode("utf-8-sig", errors="replace").strip()
            shown, spelled = one_line(line, 200), _spelled(text, span)
            spelled = spelled if len(spelled) < 20 or mask(line) == line else span.name
            hits.append(
                Hit(path, index + 1, span.name, spelled, shown, digest(path, span.name, line))
            )
        return list(dict.fromkeys(hits))

    def lines_that_spell(self, raw: bytes) -> set[int]:
        """Which may hold a hit. It costs the same however long they are."""
        lines = Lines(text := plain(raw))
        return {lines.point(span.start)[0] + 1 for span in self._matcher.spans(text, wraps=False)}

    def _in_name(self, path: str) -> Iterator[Hit]:
        stem = posixpath.basename(path).partition(".")[0]
        stem = posixpath.basename(posixpath.dirname(path)) if stem in _STANDS_FOR_FOLDER else stem
        return (Hit(path, 0, s.name, stem, path) for s in self._matcher.spans(plain(_bytes(stem))))

    def _in_code(self, path: str, text: bytes, spans: list[Span]) -> Iterator[Span]:
        language = language_of(path)
        assert language
        document = language.parse_around(path, text, [span.start for span in spans])
        for span in spans:
            role = language.role(document, span.start)
            if role.kind == "prose":
                word = _spelled(text, span)
                is_imported = _may_import(text, word) and word in document.derived(
                    language.imported_names
                )
                if not is_imported and self._is_said(text, span, is_code=False):
                    yield span
            elif role.kind == "chosen":
                is_one_name = b" " not in text[span.start : span.end]
                inherited = (self.libraries.declares(path, p, role.member) for p in role.packages)
                if is_one_name and not any(inherited):
                    yield span

    def _in_document(self, path: str, text: bytes, spans: list[Span]) -> Iterator[Span]:
        """A fenced example is read as the code that it is."""
        for fence in _FENCE.finditer(text):
            start, end = fence.span(3)
            inside = [span for span in spans if start <= span.start and span.end <= end]
            spans = [span for span in spans if span.end <= fence.start() or span.start >= end]
            tag = fence[2].lower()
            example = f"{path}.{_FENCE_SUFFIXES.get(tag, tag).decode()}"
            if inside and language_of(example):
                yield from self._in_code(example, b"\n" * start + fence[3], inside)
            else:
                yield from (span for span in inside if self._is_said(text, span, is_code=True))
        yield from (span for span in spans if self._is_said(text, span, is_code=False))

    def _is_in_other_text(self, path: str, text: bytes, span: Span) -> bool:
        before, name = _before(text, span).rstrip(_NAME_BYTES), _spelled(text, span).encode()
        if markup.is_built_in(path, before, name, text[span.end : span.end + 2]):
            return False
        return self._is_said(text, span, is_code=not markup.is_running_text(path, before, name))

    def _is_said(self, text: bytes, span: Span, is_code: bool) -> bool:
        before = _before(text, span)
        if _LEADS_ELSEWHERE.search(before.rstrip(_NAME_BYTES).rpartition(b" ")[2]):
            return False
        is_quoted = before.replace(b"``", b"`").count(b"`") % 2 == 1
        return is_code or is_quoted or not self.lexicon.bans[span.name].only_in_code


def _before(text: bytes, span: Span) -> bytes:
    """On the same line."""
    return text[max(text.rfind(b"\n", 0, span.start) + 1, span.start - 500) : span.start]


def _spelled(text: bytes, span: Span) -> str:
    before = text[max(span.start - 80, 0) : span.start]
    rest = _REST_OF_NAME.match(text, span.end, span.end + 80)
    whole = before[len(before.rstrip(_NAME_BYTES)) :] + text[span.start : span.end]
    return " ".join((whole + (rest[0] if rest else b"")).decode(errors="replace").split())


def _may_import(text: bytes, word: str) -> bool:
    return text.find(word.encode(), 0, text.rfind(b"import") + _LONGEST_IMPORT) >= 0


def _bytes(name: str) -> bytes:
    return name.encode(errors="replace")
