"""Project text in Markdown, where it must not become a link, a mention, markup or a new cell."""

import re
from collections.abc import Iterable, Iterator, Sequence

# Only a code span keeps GitHub from making a mention, a reference or a link of a word.
_CODE = re.compile(r"«([^»]*)»|([^\s«]*[@#][^\s«]*)")
# All but the marks that end a clause. After a digit, a full stop could begin a list.
_PUNCTUATION = re.compile(r"(?![,;]|:(?: |$)|(?<!\d)\.(?: |$))[!-/:-@\[-`{-~]")


def inline(text: str) -> str:
    parts, end = [], 0
    for found in _CODE.finditer(text):
        # Two spans that touched would run their fences together.
        between = _plain(text[end : found.start()]) or (" " if end else "")
        parts += [between, span(found[1] or found[2] or "")]
        end = found.end()
    return "".join([*parts, _plain(text[end:])])


def span(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Cells are Markdown already, and of one line."""
    yield f"| {' | '.join(headings)} |"
    yield "|---" * len(headings) + "|"
    for row in rows:
        # Some renderers would take the text's own backslash for the escape of ours.
        cells = (re.sub(r"(\\*)\|", r"\1\1\\|", "" if c is None else str(c)) for c in row)
        yield f"| {' | '.join(cells)} |"


def _plain(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", text)
