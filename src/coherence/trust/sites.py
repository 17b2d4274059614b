"""One call or setting, and the tests that rules put to it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from coherence.trust.values import GAP, Value, Values, is_from_request

At = int | str  # An argument's position or keyword. A setting's value is at 0.
FIRST: tuple[At, ...] = (0,)


class Site(NamedTuple):
    values: Values
    node: Node
    name: str  # What is called. For a setting, what it is given to or set on.
    given: list[Node]

    def argument(self, places: tuple[At, ...]) -> Node | None:
        listed = [each for each in self.given if each.type != "keyword_argument"]
        for at in places:
            if isinstance(at, int) and at < len(listed):
                return listed[at]
            if isinstance(at, str) and (found := self.values.entries(self.given).get(at)):
                return found
        return None

    def value(self, places: tuple[At, ...]) -> Value:
        return self.values.value(self.argument(places))

    def open_holes(self, places: tuple[At, ...], safe: str) -> Iterator[tuple[str, str]]:
        """Each with the text before it, unless `safe` matches the last name in it."""
        value = self.value(places)
        gaps = (gap.start() for gap in re.finditer(GAP, value.text))
        for gap, hole in zip(gaps, value.holes, strict=False):
            is_named_by_sender = is_from_request(hole) and not hole.endswith("()")
            if not safe or is_named_by_sender or not re.search(safe, hole.rpartition(".")[2]):
                yield value.text[:gap], hole


Test = Callable[[Site], bool]


def varies(at: tuple[At, ...] = FIRST, safe: str = "") -> Test:
    return lambda site: any(site.open_holes(at, safe))


def built(at: tuple[At, ...] = FIRST, safe: str = "", after: str = "") -> Test:
    """Fixed text with something put into it, where the text before that ends as `after` says."""
    pattern = rf"(?:{after})\Z"
    return lambda site: (
        site.value(at).is_built
        and any(
            re.search(pattern, before[-200:], re.IGNORECASE)
            for before, _ in site.open_holes(at, safe)
        )
    )


def requested(at: tuple[At, ...] = FIRST, safe: str = "", leading: bool = False) -> Test:
    """It holds what a request sent. With `leading`, before any path has begun."""
    return lambda site: any(
        is_from_request(hole) and not (leading and not re.fullmatch(r"(?:\w+://)?", before))
        for before, hole in site.open_holes(at, safe)
    )


def says(at: tuple[At, ...], pattern: str) -> Test:
    """The argument is there, and its fixed text matches."""
    return lambda site: bool(
        site.argument(at) and re.search(pattern, site.value(at).text, re.IGNORECASE)
    )


def fixed(at: tuple[At, ...]) -> Test:
    """It is a text that this file writes out."""

    def test(site: Site) -> bool:
        value = site.value(at)
        return not value.holes and value.text not in ("", "_", "None", "null", "undefined")

    return test


def comes_from(at: tuple[At, ...], pattern: str) -> Test:
    return lambda site: any(re.search(pattern, hole) for hole in site.value(at).holes)


def spells(pattern: str, at: tuple[At, ...] = ()) -> Test:
    """As written: one argument, or the whole."""
    return lambda site: bool(
        re.search(pattern, site.values.source(site.argument(at) if at else site.node))
    )


def named(pattern: str) -> Test:
    return lambda site: re.search(pattern, site.name) is not None


def in_file(pattern: str) -> Test:
    return lambda site: re.search(pattern, site.values.bindings.document.path) is not None


def has(*at: At) -> Test:
    return lambda site: site.argument(at) is not None


def follows(pattern: str) -> Test:
    """Its function spells this before it, as a check of the value would."""

    def test(site: Site) -> bool:
        bindings = site.values.bindings
        text, start = bindings.document.text, bindings.scope_of(site.node).start_byte
        return re.compile(pattern.encode()).search(text, start, site.node.start_byte) is not None

    return test


def no(test: Test) -> Test:
    return lambda site: not test(site)


def either(*tests: Test) -> Test:
    return lambda site: any(test(site) for test in tests)
