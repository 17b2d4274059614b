"""A parsed file, read from the words that are asked about rather than from end to end."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TypeVar, cast

from ahocorasick_rs import BytesAhoCorasick
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Range

T = TypeVar("T")
Lineage = list[Node]  # A node, its parent, and so on up to the module.
WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")


class Lines:
    """Converts between byte offsets and the 0-based lines and byte columns that servers use."""

    def __init__(self, text: bytes) -> None:
        self._starts = array("Q", accumulate(map(len, text.splitlines(keepends=True)), initial=0))

    def point(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, offset - self._starts[line]

    def offset(self, line: int, column: int = 0) -> int:
        return self._starts[min(line, len(self._starts) - 1)] + column


def is_whole_word(text: bytes, start: int, end: int) -> bool:
    """False where the match continues a longer name. An edge of punctuation continues nothing."""
    joined_before = start > 0 and text[start - 1] in WORD_BYTES and text[start] in WORD_BYTES
    joined_after = end < len(text) and text[end] in WORD_BYTES and text[end - 1] in WORD_BYTES
    return not (joined_before or joined_after)


def find_word(text: bytes, word: bytes) -> Iterator[int]:
    start = text.find(word)
    while start >= 0:
        if is_whole_word(text, start, start + len(word)):
            yield start
        start = text.find(word, start + 1)


class Document:
    def __init__(
        self,
        path: str,
        text: bytes,
        grammar: Grammar,
        spellings: dict[bytes, str],
        parsed: bytes = b"",
        only: Iterable[tuple[int, int]] = (),
    ) -> None:
        """`parsed` stands in for the text, offset for offset. `only` are the spans to parse."""
        self.path = path
        self.text = text
        self.grammar = grammar
        ranges = [Range((0, 0), (0, 0), *span) for span in only]
        self.root = Parser(grammar, included_ranges=ranges or None).parse(parsed or text).root_node
        self._spellings = spellings  # Unusual spellings, and the names that they stand for.
        self._derived: dict[object, object] = {}

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def line_of(self, offset: int) -> int:
        return self.lines.point(offset)[0] + 1

    def source(self, node: Node | None) -> str:
        if node is None:
            return ""
        raw = self.text[node.start_byte : node.end_byte]
        return self._spellings.get(raw) or raw.decode(errors="replace")

    def derived(self, compute: "Callable[[Document], T]") -> T:
        """The result of a reading of the whole file, computed once."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(T, self._derived[compute])

    def occurrences(self, word: str) -> Iterator[tuple[int, Lineage]]:
        """Each place outside comments where the word stands."""
        unusual = [raw for raw, name in self._spellings.items() if name == word]
        for spelling in (word.encode(), *unusual):
            for offset in find_word(self.text, spelling):
                node = self.root.descendant_for_byte_range(offset, offset + len(spelling))
                if node is not None and node.type != "comment":
                    yield offset, self.lineage(node)

    def matches(self, pattern: re.Pattern[bytes]) -> Iterator[Lineage]:
        """The token that starts each match."""
        return self._tokens_at(match.start() for match in pattern.finditer(self.text))

    def holding(self, search: BytesAhoCorasick) -> Iterator[Lineage]:
        """The same for a set of `literals`, which `re` is slow to find."""
        return self._tokens_at(start for _, start, _ in search.find_matches_as_indexes(self.text))

    def _tokens_at(self, offsets: Iterable[int]) -> Iterator[Lineage]:
        return (lineage for lineage in map(self.at, offsets) if lineage[0].type != "comment")

    def at(self, offset: int) -> Lineage:
        return self.lineage(self.root.descendant_for_byte_range(offset, offset + 1) or self.root)

    def lineage(self, node: Node) -> Lineage:
        # Node.parent searches from the root each time, so walk down once instead.
        found = [self.root]
        while found[-1] != node and (child := found[-1].child_with_descendant(node)):
            found.append(child)
        # Padding lets a caller look a few levels up without counting.
        return [*reversed(found), self.root, self.root, self.root]


@lru_cache(maxsize=8)
def grammar(load: Callable[[], object]) -> Grammar:
    return Grammar(load())


def literals(words: str) -> BytesAhoCorasick:
    return BytesAhoCorasick(words.encode().split())


def is_field(parent: Node, field: str, child: Node) -> bool:
    return parent.child_by_field_name(field) == child


def parts(node: Node | None) -> list[Node]:
    """Named children other than comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


def changed_span(old: bytes, new: bytes) -> tuple[int, int, int]:
    """Where two texts start to differ, and where the difference ends in each."""
    start = _longest(min(len(old), len(new)), lambda size: old[:size] == new[:size])
    tail = _longest(
        min(len(old), len(new)) - start, lambda size: old.endswith(new[len(new) - size :])
    )
    return start, len(old) - tail, len(new) - tail


def _longest(limit: int, holds: Callable[[int], bool]) -> int:
    return bisect_right(range(1, limit + 1), False, key=lambda size: not holds(size))
