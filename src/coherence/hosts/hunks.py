"""Applies the hunks of one `apply_patch` update, matching as loosely as Codex does."""

from collections.abc import Callable

from msgspec import Struct

_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u201a\u201b", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f", '"')
    | dict.fromkeys("\u00a0\u202f\u205f\u3000", " ")
    | dict.fromkeys(map(chr, range(0x2002, 0x200B)), " ")
)
# Strictest first: a looser comparison is tried only when the one before matches nowhere.
_COMPARISONS: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: line.strip().translate(_PLAIN_PUNCTUATION),
)


class _Hunk(Struct):
    anchor: str = ""  # The text after `@@`: a line somewhere above the hunk.
    old: list[str] = []
    new: list[str | int] = []  # A number is a line of `old`, kept as the file spells it.
    at_end: bool = False


class _Splice(Struct, frozen=True):
    start: int
    end: int
    lines: list[str]


def apply_hunks(body: list[str], text: str) -> str | None:
    """None if a hunk is malformed or matches nowhere."""
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    hunks = _parse(body)
    splices = _locate_each(hunks, lines) if hunks else None
    if splices is None:
        return None
    splices.sort(key=lambda splice: splice.start)
    for splice in reversed(splices):
        lines[splice.start : splice.end] = splice.lines
    if lines and lines[-1]:
        lines.append("")
    return ("\r\n" if "\r\n" in text else "\n").join(lines)


def _parse(body: list[str]) -> list[_Hunk] | None:
    hunks = [_Hunk()]
    for line in body:
        if line.startswith("@@"):
            hunks.append(_Hunk(anchor=line[3:].rstrip()))
        elif line.rstrip() == "*** End of File":
            hunks[-1].at_end = True
        elif line[:1] not in " +-":
            return None
        elif not hunks[-1].at_end:
            _add_line(hunks[-1], line[:1], line[1:])
    return [hunk for hunk in hunks if hunk.anchor or hunk.old or hunk.new]


def _add_line(hunk: _Hunk, mark: str, text: str) -> None:
    if mark != "-":
        hunk.new.append(text if mark == "+" else len(hunk.old))
    if mark != "+":
        hunk.old.append(text)


def _locate_each(hunks: list[_Hunk], lines: list[str]) -> list[_Splice] | None:
    splices, position = [], 0
    for hunk in hunks:
        if hunk.anchor:
            anchor = _find([hunk.anchor], lines, position, at_end=False)
            if anchor is None:
                return None
            position = anchor + 1
        splice = _locate(hunk, lines, position)
        if splice is None:
            return None
        splices.append(splice)
        position = splice.end if hunk.old else position
    return splices


def _locate(hunk: _Hunk, lines: list[str], position: int) -> _Splice | None:
    old = hunk.old
    # Lines with no context go to the end of the file, whatever the anchor.
    end_of_file = len(lines) - (lines[-1:] == [""])
    start = _find(old, lines, position, hunk.at_end) if old else end_of_file
    if start is None and not old[-1]:  # A closing blank line may stand for the last line break.
        old = old[:-1]
        start = _find(old, lines, position, hunk.at_end)
    if start is None:
        return None
    kept = [line for line in hunk.new if line != len(old)]
    new = [line if isinstance(line, str) else lines[start + line] for line in kept]
    return _Splice(start, start + len(old), new)


def _find(wanted: list[str], lines: list[str], position: int, at_end: bool) -> int | None:
    last = len(lines) - len(wanted)
    for simplify in _COMPARISONS:
        pattern = list(map(simplify, wanted))
        for start in range(max(position, last) if at_end else position, last + 1):
            if all(simplify(lines[start + at]) == line for at, line in enumerate(pattern)):
                return start
    return None
