"""The languages that Coherence reads."""

import re

from coherence.code.language import Language
from coherence.code.python.language import Python
from coherence.code.typescript.language import TypeScript

LANGUAGES: tuple[Language, ...] = (Python(), TypeScript())
_IDENTIFIER = re.compile(r"[^\W\d][\w$]*")


def language_of(path: str) -> Language | None:
    for language in LANGUAGES:  # Asked of every file, where a generator would triple the time.
        if language.is_source(path):
            return language
    return None


def declared_names(path: str, text: bytes) -> set[str]:
    """A file's top-level names."""
    language = language_of(path)
    if language is None:
        return set()
    document = language.parse(path, text)
    return {
        word
        for word in set(_IDENTIFIER.findall(text.decode(errors="replace")))
        if any(found.name == word for found in language.declarations(document, word))
    }


def is_minified(path: str, text: bytes) -> bool:
    lines = max(text.count(b"\n"), text.count(b"\r"))
    return ".min." in path.rpartition("/")[2] or len(text) > 500 * (lines + 10)
