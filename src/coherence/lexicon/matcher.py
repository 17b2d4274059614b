"""Finds the places where a text spells one of many names, in any case, separator and number."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from coherence.lexicon.words import Words, forms_of, unaccented

_SEPARATORS = b" \t\r\n_-"
_ON_ONE_LINE = rb"[ \t_-]*"
_WRAPPED = rb"(?:[ \t_-]*|-?[ \t]*\r?\n[ \t]*)"
_BEFORE = re.compile(
    rb"(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z]s\b)|(?<=\\[nrt])"
)
_AFTER = re.compile(rb"(?![A-Za-z])|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)")


class Span(NamedTuple):
    start: int
    end: int
    name: str


def plain(raw: bytes) -> bytes:
    """What `Matcher` reads: the same lines, without accents."""
    return raw if raw.isascii() else unaccented(raw.decode(errors="replace")).encode()


class Matcher:
    def __init__(self, names: Collection[str], accepted: Collection[Words] = ()) -> None:
        """A name within a longer one that is `accepted` is not found."""
        self._forms = [(name, form) for name in names for form in sorted(forms_of(name))]
        self._search = BytesAhoCorasick(
            ["".join(form).encode() for _, form in self._forms], implementation=Implementation.DFA
        )
        self._phrases: dict[str, list[Words]] = defaultdict(list)
        for phrase in (phrase for phrase in accepted if len(phrase) > 1):
            for word in set(phrase):
                self._phrases[word].append(phrase)

    def spans(self, text: bytes, wraps: bool = False) -> list[Span]:
        """In order. With `wraps`, a name may go on in the next line."""
        lower = text.lower()
        # Without its separators a name has one spelling, so one pass tells which to look for.
        squeezed = lower.translate(None, _SEPARATORS)
        seen = self._search.find_matches_as_indexes(squeezed, overlapping=True)
        found = []
        for name, form in (self._forms[index] for index in {match[0] for match in seen}):
            places = list(_places(text, lower, form, wraps))
            for phrase in self._phrases.get(form[-1], ()) if places else ():
                if "".join(phrase).encode() in squeezed:
                    longer = list(_places(text, lower, phrase, wraps))
                    places = [p for p in places if not any(_is_within(p, q) for q in longer)]
            found += [Span(*place, name) for place in places]
        return list(_outermost(found))


def _places(text: bytes, lower: bytes, words: Words, wraps: bool) -> Iterator[tuple[int, int]]:
    for match in _pattern(words, wraps).finditer(lower):
        start, end = match.span()
        if not (_BEFORE.match(text, start) and _AFTER.match(text, end)):
            continue
        joints = map(match.span, range(1, len(words)))
        is_parted = not match.lastindex or all(a < b or _AFTER.match(text, a) for a, b in joints)
        if is_parted and (
            text[max(start - 1, 0) : end + 1].isascii() or _is_whole(text, start, end)
        ):
            yield start, end


def _is_whole(text: bytes, start: int, end: int) -> bool:
    """Letters beyond ASCII continue a word too, in scripts that have case and so spaces."""
    before = text[max(start - 4, 0) : start].decode(errors="ignore")[-1:]
    after = text[end : end + 4].decode(errors="ignore")[:1]
    return not any(not each.isascii() and each.islower() for each in (before, after))


@cache
def _pattern(words: Words, wraps: bool) -> re.Pattern[bytes]:
    joint = b"(%s)" % (_WRAPPED if wraps else _ON_ONE_LINE)
    return re.compile(joint.join(map(_in_any_case, words)))


def _in_any_case(word: str) -> bytes:
    if word.isascii():
        return word.encode()
    spellings = dict.fromkeys((word, word.capitalize(), word.upper()))
    return f"(?:{'|'.join(spellings)})".encode()


def _is_within(inner: tuple[int, int], outer: tuple[int, int]) -> bool:
    return inner != outer and outer[0] <= inner[0] and inner[1] <= outer[1]


def _outermost(spans: list[Span]) -> Iterator[Span]:
    reached = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.name)):
        if span.end > reached:
            reached = span.end
            yield span
