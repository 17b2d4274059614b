"""Picks the definitions that matter to a question, so that the rest need not be parsed."""

import re
from bisect import bisect_right
from collections.abc import Iterable

# A top-level statement, or a definition directly inside one.
_OPENING = re.compile(rb"\n(?:[A-Za-z_@]| {4}(?:@|def |async def |class ))")


def around(text: bytes, offsets: Iterable[int]) -> list[tuple[int, int]]:
    """The spans of each place's definition, with decorators and class header."""
    starts = list(_starts(text))
    kept: set[int] = set()
    for piece in {bisect_right(starts, offset) - 1 for offset in offsets}:
        top = next(n for n in range(piece, -1, -1) if n == 0 or text[starts[n]] != ord(" "))
        for each in (piece, top):
            first = last = each
            while first and _is_decorator(text, starts[first - 1]):
                first -= 1
            while last + 1 < len(starts) and _is_decorator(text, starts[last]):
                last += 1
            kept.update(range(first, last + 1))
    ends = [*starts[1:], len(text)]
    return [(starts[piece], ends[piece]) for piece in sorted(kept)]


def _starts(text: bytes) -> Iterable[int]:
    yield 0
    last = 0
    for start in (opening.start() + 1 for opening in _OPENING.finditer(text)):
        if not (text.count(b'"""', last, start) % 2 or text.count(b"'''", last, start) % 2):
            yield (last := start)


def _is_decorator(text: bytes, start: int) -> bool:
    return text.startswith((b"@", b"    @"), start)
