"""Tells a formatter's work from a change of meaning."""

import re
from collections import Counter

from coherence.shell.model import Command

_FORMATTERS = frozenset(
    {"black", "isort", "yapf", "autopep8", "prettier", "dprint", "mdformat", "rustfmt", "gofmt"}
    | {"goimports", "gofumpt", "shfmt", "clang-format", "pre-commit", "treefmt", "oxfmt"}
)
# `ruff format`, `cargo fmt`, `npm run format:all`, `eslint --fix`.
_ASKS_TO_FORMAT = re.compile(r"(format|fmt|prettier)([:_-].*)?|--(fix|write)|(lint:)?fix|lint")
_QUOTES = str.maketrans("'\u2018\u2019\u201c\u201d", '"' * 5)
_LAYOUT = (
    (re.compile(r"^[ \t]*[*+](?= )", re.MULTILINE), "-"),  # Bullets.
    (re.compile(r"(?<!\w)_+(?=\w)([^_\n]+)_+(?!\w)"), r"*\1*"),  # Emphasis.
    (re.compile(r"-{3,}|(?<=\|)[ \t]*-+[ \t]*(?=\|)"), "---"),  # Tables.
    (re.compile(r";[ \t\r]*$", re.MULTILINE), ""),
    (re.compile(r"\s+"), ""),
    (re.compile(r",(?=[)\]}])"), ""),
)
_IMPORT = re.compile(
    r"^[ \t]*(?:import|from \S+ import|use(?= \w+::))\b[^\n({]*(?:[({][^)}]*[)}])?.*", re.M
)
_WORD = re.compile(r"\w+|[<>=!&%/^~+]")


def is_formatter(command: Command) -> bool:
    return command.program in _FORMATTERS or any(map(_ASKS_TO_FORMAT.fullmatch, command.argv[1:4]))


def differs_in_layout(one: str, other: str) -> bool:
    """Only in spacing, quotes, trailing commas, semicolons and Markdown's marks."""
    return _without_layout(one) == _without_layout(other)


def has_same_words(one: str, other: str) -> bool:
    """Looser, for what a host makes of a text as it writes it."""
    return differs_in_layout(one, other) or _words(one) == _words(other)


def is_tidied(old: str, new: str) -> bool:
    """By a formatter or a linter, which may sort and drop imports but moves no other word."""
    if differs_in_layout(old, new):
        return True
    rest = [_WORD.findall(_IMPORT.sub("", text)) for text in (old, new)]
    return rest[0] == rest[1] and _words(new).keys() <= _words(old).keys()


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text))


def _without_layout(text: str) -> str:
    text = text.translate(_QUOTES)
    for pattern, replacement in _LAYOUT:
        text = pattern.sub(replacement, text)
    return text
