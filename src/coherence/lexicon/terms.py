"""The terms that one file uses, and the ways in which it uses them."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from coherence.code.languages import language_of
from coherence.lexicon.matcher import plain
from coherence.lexicon.words import Words, words_of

_TYPE = re.compile(rb"\n[ \t]*(?:\w+ ){0,3}(?:class|interface|type|enum) ([A-Z]\w*)")
_FUNCTION = re.compile(rb"(?:def|function|const) ([a-zA-Z_]\w*) ?[(=<:]")
# After an article stands a noun, which no list of words could tell.
_NOUN = re.compile(rb" (?:the|an?|each|every|this) ([a-z]{3,})\b(?=(?: ([a-z]{3,})\b)?)")
_PYTHON_IMPORT = re.compile(rb"\n *(?:from (\w+)\S* import (\([^)]*|.*)|import (\w+)(.*))")
_SCRIPT_IMPORT = re.compile(rb"import ([^;'\"]*?) from ['\"](@?\w[^'\"]*)")


class Usage(NamedTuple):
    types: frozenset[str]  # The last word or two of the types that it declares, and of its name.
    names: frozenset[str]  # Any word or two of what it declares.
    nouns: frozenset[str]  # In its prose.
    imported: dict[str, frozenset[str]]  # By top-level package.


def usage_in(path: str, raw: bytes) -> Usage:
    text = b"\n" + plain(raw)
    nouns = {b" ".join(found).strip() for found in _NOUN.findall(text.lower())}
    said = frozenset(term for noun in nouns for term in _opening(noun))
    if not language_of(path):
        return Usage(frozenset(), frozenset(), said, {})
    stem = posixpath.basename(path).partition(".")[0].encode(errors="replace")
    types = [*_TYPE.findall(text), stem]
    names = _all_terms([*types, *_FUNCTION.findall(text)])
    heads = frozenset(term for name in types for term in _closing(name))
    return Usage(heads, names, said, _imported(path, text))


def declared_names(raw: bytes) -> set[str]:
    text = b"\n" + plain(raw)
    return {name.decode() for pattern in (_TYPE, _FUNCTION) for name in pattern.findall(text)}


def _imported(path: str, text: bytes) -> dict[str, frozenset[str]]:
    if path.endswith((".py", ".pyi")):
        found = [(a or c, b or d) for a, b, c, d in _PYTHON_IMPORT.findall(text)]
    else:
        found = [
            (module.partition(b"/")[0], names) for names, module in _SCRIPT_IMPORT.findall(text)
        ]
    imported: dict[str, frozenset[str]] = {}
    for package, names in found:
        name = package.decode()
        imported[name] = imported.get(name, frozenset()) | _all_terms([package, names])
    return imported


def _all_terms(names: Iterable[bytes]) -> frozenset[str]:
    return frozenset(term for name in names for term in _terms(name))


@lru_cache(maxsize=100_000)
def _terms(name: bytes) -> tuple[str, ...]:
    words = _words(name)
    return (*words, *map(" ".join, pairwise(words)))


def _opening(noun: bytes) -> Iterator[str]:
    yield from (noun.decode(), noun.decode().partition(" ")[0])


def _closing(name: bytes) -> Iterator[str]:
    words = _words(name)
    yield from filter(None, (" ".join(words[-1:]), " ".join(words[-2:])))


def _words(name: bytes) -> Words:
    return words_of(name.decode(errors="replace"))
