"""Tells a formatter's work from a change of meaning."""

import re
from collections import Counter

from coherence.shell.model import Command

_FORMATTERS = frozenset(
    {"black", "isort", "yapf", "autopep8", "prettier", "dprint", "mdformat", "rustfmt", "gofmt"}
    | {"goimports", "gofumpt", "shfmt", "clang-format", "pre-commit", "treefmt", "oxfmt"}
)
# `ruff format`, `cargo fmt`, `npm run format:all`, `eslint --fix`.
_ASKS_TO_FORMAT = re.compile(r"(format|fmt|prettier)([:_-].*)?|--(fix|write)|(lint:)?fix")
_QUOTES = str.maketrans("'\u2018\u2019\u201c\u201d", '"' * 5)
_LAYOUT = (
    (re.compile(r"^[ \t]*[*+](?= )", re.MULTILINE), "-"),  # Bullets.
    (re.compile(r"(?<!\w)_+(?=\w)([^_\n]+)_+(?!\w)"), r"*\1*"),  # Emphasis.
    (re.compile(r"-{3,}|(?<=\|)[ \t]*-+[ \t]*(?=\|)"), "---"),  # Tables.
    (re.compile(r";[ \t\r]*$", re.MULTILINE), ""),
    (re.compile(r"\s+"), ""),
    (re.compile(r",(?=[)\]}])"), ""),
)
_WORD = re.compile(r"\w+|[<>=!&%/^~+]")


def is_formatter(command: Command) -> bool:
    return command.program in _FORMATTERS or any(map(_ASKS_TO_FORMAT.fullmatch, command.argv[1:4]))


def differs_in_layout(one: str, other: str) -> bool:
    """Only in spacing, quotes, trailing commas, semicolons and Markdown's marks."""
    return _without_layout(one) == _without_layout(other)


def has_same_words(one: str, other: str) -> bool:
    """Looser, for when a formatter is known to have run: it may sort imports and add brackets."""
    return differs_in_layout(one, other) or _words(one) == _words(other)


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text))


def _without_layout(text: str) -> str:
    text = text.translate(_QUOTES)
    for pattern, replacement in _LAYOUT:
        text = pattern.sub(replacement, text)
    return text
