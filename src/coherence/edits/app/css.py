"""Reads stylesheets and markup. tree-sitter's CSS grammar rejects Tailwind's syntax."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coherence.edits.app.source import EVERYTHING, LOOSE, Definition, Property, Source, Use
from coherence.edits.app.utilities import token_words
from coherence.model.limits import NESTING

# As in a browser, an open string ends with its line, and an open comment with the file.
_QUOTED = r""""(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|url\([^()"']*\)"""
_COMMENT = re.compile(rf"{_QUOTED}|(/\*[\s\S]*?(?:\*/|\Z)|(?<![:\w])//[^\n]*)")
_BOUNDARY = re.compile(rf"{_QUOTED}|\\.|#\{{[^{{}}]*\}}|([{{}};])")
_REFERENCE = re.compile(
    r"""(?:@(?:import|use|forward|reference|config|plugin)|\bfrom)\s*["']([^"'\n]+)"""
    r"""|url\(\s*["']?(?!data:|#)([^"')\s]+)"""
)
_LINKED = re.compile(
    r"""(?:<(?:script|link|img|source)\b[^<>]*?\b(?:src|href)\s*=|\bfrom|\bimport\s*\(?)"""
    r"""\s*["']([^"'\n]+)"""
)
_ROOT = re.compile(r""":root|:host|html|\.light|(?::root|html)?\[[\w-]+=["']?light["']?\]""")
_DARK = re.compile(r"""(?::root|html|body)?(?:\.dark|\[[\w-]+=["']?dark["']?\])(?: :root)?""")


class Statement(NamedTuple):
    """A declaration, an at-rule, or the selector that opens a block."""

    text: str
    offset: int
    within: tuple[str, ...]  # The selectors and at-rules around it.
    opens: bool


def without_comments(text: str) -> str:
    """Offsets stay as they are."""
    return _COMMENT.sub(lambda m: re.sub(r"[^\n]", " ", m[0]) if m[1] else m[0], text)


def statements(text: str) -> Iterator[Statement]:
    text, start = without_comments(text), 0
    opened: list[str] = []
    for mark in _BOUNDARY.finditer(f"{text};"):
        if not mark[1]:
            continue
        piece = text[start : mark.start()].lstrip()
        if piece:
            within = tuple(opened[-NESTING.most :])
            yield Statement(piece.rstrip(), mark.start() - len(piece), within, mark[1] == "{")
        if mark[1] == "{":
            opened.append(" ".join(piece.split()))
        elif mark[1] == "}":
            del opened[-1:]
        start = mark.end()


def read_stylesheet(text: str) -> Source:
    properties, line, counted = [], 1, 0
    for each in statements(text) if "--" in text else ():
        name, colon, value = each.text.partition(":")
        if name.startswith("--") and colon and "*" not in name:
            line, counted = line + text.count("\n", counted, each.offset), each.offset
            value = " ".join(value.split())
            properties.append(Property(name.strip(), value, line, _place(each.within)))
    code = without_comments(text)
    uses = (Use(EVERYTHING, m.start(), "", m[1] or m[2]) for m in _REFERENCE.finditer(code))
    whole = Definition(0, len(text), tuple(uses), token_words(code))
    return Source(definitions={LOOSE: whole}, properties=tuple(properties))


def read_markup(text: str) -> Source:
    uses = (Use(EVERYTHING, m.start(), "", m[1]) for m in _LINKED.finditer(text))
    return Source(definitions={LOOSE: Definition(0, len(text), tuple(uses), ())})


def _place(within: tuple[str, ...]) -> str:
    *outer, last = [each for each in within if not each.startswith("@layer")] or [""]
    if last.startswith("@theme"):
        return "theme"
    selectors = [selector.strip() for selector in last.split(",")]
    is_root = any(map(_ROOT.fullmatch, selectors))
    if is_root and not outer:
        return "root"
    is_dark = is_root and any("dark" in each for each in outer)
    return "dark" if is_dark or any(map(_DARK.fullmatch, selectors)) else ""
