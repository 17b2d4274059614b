"""Guesses what a person meant by a name that is not known."""

from collections.abc import Collection

from coherence.model.quoting import one_line, quoted


def closest(word: str, choices: Collection[str]) -> str | None:
    from difflib import get_close_matches  # Only a faulty file pays for the import.

    by_lowercase = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word[:200].lower(), by_lowercase, n=1, cutoff=0.7)
    return by_lowercase[matches[0]] if matches else None


def suggest(word: str, choices: Collection[str], otherwise: str = "") -> str:
    """A fix: the nearest choice, else `otherwise`, else all the choices."""
    if match := closest(word, choices):
        return f"Did you mean {quoted(match)}?"
    return otherwise or f"Use one of: {one_line(', '.join(choices), 800)}."
