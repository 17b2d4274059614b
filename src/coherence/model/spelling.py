"""Guesses what a person meant by a name that is not known."""

from collections import defaultdict
from collections.abc import Collection

from coherence.model.quoting import one_line, quoted


def close_to(word: str, choices: Collection[str], most: int) -> list[str]:
    """Nearest first."""
    from difflib import get_close_matches  # Only a faulty file pays for the import.

    by_lowercase = defaultdict(list)
    for choice in sorted(choices):
        by_lowercase[choice.lower()].append(choice)
    matches = get_close_matches(word[:200].lower(), by_lowercase, n=most, cutoff=0.7)
    return [choice for match in matches for choice in by_lowercase[match]]


def closest(word: str, choices: Collection[str]) -> str | None:
    return next(iter(close_to(word, choices, most=1)), None)


def suggest(word: str, choices: Collection[str], otherwise: str = "") -> str:
    """A fix: the nearest choice, else `otherwise`, else all the choices."""
    if match := closest(word, choices):
        return f"Did you mean {quoted(match)}?"
    return otherwise or f"Use one of: {one_line(', '.join(choices), 800)}."
