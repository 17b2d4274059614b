"""Ranks the terms that recur in a project and that its lexicon does not define."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from heapq import nsmallest
from math import sqrt
from pathlib import Path

from msgspec import Struct, field

from coherence.lexicon.model import Lexicon
from coherence.lexicon.terms import Usage
from coherence.lexicon.words import plurals, words_of

_FEWEST_USES = 3
# A term that comes in by a library's import this often, for each file that names it, is theirs.
_BORROWED = 0.5
# A word is left to a pair that makes up this much of its use.
_ABSORBED = 0.6


class Term(Struct, frozen=True):
    term: str
    files: int
    types: int  # Files that name a type or a module after it.
    examples: tuple[str, ...]
    score: float


class _Files(Struct):
    types: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    nouns: set[str] = field(default_factory=set)
    borrowed: set[str] = field(default_factory=set)

    @property
    def score(self) -> float:
        """What is both named in code and spoken of in prose beats much of either alone."""
        return sqrt((0.2 + 3 * len(self.types) + len(self.names)) * (0.5 + len(self.nouns)))


def undefined_terms(
    usages: Mapping[str, Usage], lexicon: Lexicon, own: Collection[str], settled: Iterable[str]
) -> list[Term]:
    """`own` are the names of the project's packages. `settled` terms do not matter."""
    tally = _tally(usages, own)
    known = {*lexicon.accepted, *map(words_of, (*lexicon.bans, *settled))}
    kept = {
        term: files
        for term, files in tally.items()
        if _is_of_the_domain(term, files) and tuple(term.split()) not in known
    }
    for pair in [term for term in tally if " " in term and _recurs(tally[term])]:
        is_known = tuple(pair.split()) in known
        for word in (word for word in pair.split() if word in kept):
            if (is_known or pair in kept) and tally[pair].score > _ABSORBED * tally[word].score:
                del kept[word]
    terms = [
        Term(
            term,
            len(files.names | files.nouns),
            len(files.types),
            _examples(term, files),
            round(files.score, 1),
        )
        for term, files in kept.items()
    ]
    return sorted(terms, key=lambda each: (-each.score, each.term))


def _examples(term: str, files: _Files) -> tuple[str, ...]:
    """First the files that are named after it, nearest the top."""
    stem = "/" + term.replace(" ", "_")[:-1]
    paths = files.types or files.names or files.nouns
    return tuple(nsmallest(3, paths, key=lambda p: (stem not in f"/{p}", p.count("/"), p)))


def _tally(usages: Mapping[str, Usage], own: Collection[str]) -> dict[str, _Files]:
    tally: dict[str, _Files] = defaultdict(_Files)
    for path, usage in usages.items():
        borrowed = (terms for package, terms in usage.imported.items() if package not in own)
        for term in usage.types:
            tally[term].types.add(path)
        for term in usage.names:
            tally[term].names.add(path)
        for term in usage.nouns:
            tally[term].nouns.add(path)
        for term in frozenset().union(*borrowed):
            tally[term].borrowed.add(path)
    for term in sorted(tally, key=len):
        head, _, last = term.rpartition(" ")
        for plural in (f"{head} {each}".strip() for each in plurals(last)):
            if term in tally and len(last) > 2 and (other := tally.pop(plural, None)):
                for way in _Files.__struct_fields__:
                    getattr(tally[term], way).update(getattr(other, way))
    return tally


def _recurs(files: _Files) -> bool:
    uses = len(files.types) + len(files.names) + len(files.nouns)
    return uses >= _FEWEST_USES and len(files.names | files.nouns) > 1


def _is_of_the_domain(term: str, files: _Files) -> bool:
    words = term.split()
    if not _recurs(files) or not all(len(word) > 2 and word.isalpha() for word in words):
        return False
    if len(files.borrowed) > _BORROWED * len(files.names | files.nouns):
        return False
    if len(words) > 1:  # Two everyday words may make a term, if types and prose both use it.
        is_led = words[0] not in _common() or words[1] in _common()
        return is_led and min(len(files.types), len(files.nouns)) >= _FEWEST_USES
    is_participle = len(term) > 5 and term.endswith("ed") and not term.endswith("eed")
    return term not in _common() and not is_participle and bool(files.types or files.nouns)


@cache
def _common() -> frozenset[str]:
    words = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8").split()
    return frozenset(form for word in words for form in (word, *plurals(word)))
