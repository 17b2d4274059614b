"""Finds credentials in text and masks them, in time linear in its length."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from coherence.model.secrets.formats import FORMATS

_HINTS = [(hint.encode(), row) for row, form in enumerate(FORMATS) for hint in form.hints.split()]
_SEARCH = BytesAhoCorasick([hint for hint, _ in _HINTS])
_SHORTEST = 12


class Secret(NamedTuple):
    kind: str  # For a person to read: "GitHub token".
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """In order, and never overlapping."""
    if len(text) < _SHORTEST:
        return []
    found = sorted(
        (match.start("secret"), row, match.end("secret"))
        for row, start, end in _hinted(text)
        for match in _pattern(row).finditer(text, start, end)
        if FORMATS[row].is_real(match)
    )
    secrets: list[Secret] = []
    for start, row, end in found:
        if secrets and start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(end, secrets[-1].end))
        else:
            secrets.append(Secret(FORMATS[row].kind, start, end))
    return secrets


def mask(text: str) -> str:
    """Each secret becomes `[masked <kind>]`. Masking twice changes nothing more."""
    pieces, done = [], 0
    for kind, start, end in find_secrets(text):
        pieces += [text[done:start], f"[masked {kind}]"]
        done = end
    return "".join(pieces) + text[done:]


def _hinted(text: str) -> Iterator[tuple[int, int, int]]:
    """Each format's row, with each stretch of the text that holds one of its hints."""
    done: dict[int, int] = {}
    lowered = text.encode("ascii", errors="replace").lower()  # A byte for each character.
    for hint, at, _ in _SEARCH.find_matches_as_indexes(lowered, overlapping=True):
        if at >= done.get(row := _HINTS[hint][1], 0):
            end = -1 if FORMATS[row].spans_lines else text.find("\n", at)
            done[row] = len(text) if end < 0 else end
            yield row, text.rfind("\n", 0, at) + 1, done[row]


@cache
def _pattern(row: int) -> re.Pattern[str]:
    """Compiling them all would cost every command more than its search does."""
    return re.compile(FORMATS[row].pattern, re.ASCII)
