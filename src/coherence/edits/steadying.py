"""Tells a difference that an edit made from a page that differs from itself."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from coherence.edits.model import Page
from coherence.edits.photographer import Photographer
from coherence.edits.pixels.model import Visit
from coherence.edits.site.model import Build


class Pair(NamedTuple):
    before: Page
    after: Page
    is_unstable: bool = False


def steadied(
    photographer: Photographer, build: Build, pairs: dict[str, Pair], must_match: Collection[str]
) -> dict[str, Pair]:
    """Shoots again whatever a verdict would rest on and chance could explain."""
    pairs = {route: _flagged(pair) for route, pair in pairs.items()}

    def differs(route: str) -> bool:
        pair = pairs[route]
        return not (pair.is_unstable or photographer.is_same(pair.before, pair.after))

    def is_alarming(route: str) -> bool:
        before, after, _ = pairs[route]
        is_worse = bool(after.faults - before.faults or (after.failure and not before.failure))
        return is_worse or (route in must_match and differs(route))

    def again(source: Build, routes: Collection[str]) -> dict[str, Page]:
        return photographer.shoot(
            source, [Visit(route, pairs[route].after.url) for route in routes]
        )

    for route, page in again(build, [route for route in pairs if is_alarming(route)]).items():
        pairs[route] = pairs[route]._replace(after=page)
    doubted = [route for route in pairs if is_alarming(route)]
    shown = [route for route in pairs if route not in doubted and differs(route)]
    if not any(pairs[route].before.is_static for route in shown):
        doubted += shown  # The backend's data or the server's clock may be all that moved.
    if not doubted:
        return pairs
    moved = []
    for route, page in again(photographer.before, doubted).items():
        before, after, is_unstable = pairs[route]
        pairs[route] = Pair(_with_faults_of(before, page), after, is_unstable)
        moved += [route] * (not photographer.is_same(before, page) and differs(route))
    # The baseline has drifted. Only if both sides now repeat themselves can they be compared.
    for source, side in ((build, "after"), (photographer.before, "before")):
        for route, page in again(source, moved).items():
            is_unstable = not photographer.is_same(getattr(pairs[route], side), page)
            pairs[route] = pairs[route]._replace(
                is_unstable=pairs[route].is_unstable or is_unstable
            )
    # A prerendered page can hold the time of its build, which only another build shows.
    built = [route for route in pairs if pairs[route].before.is_static and differs(route)]
    if any(route in must_match for route in built):
        for route, page in again(photographer.build_as_before(afresh=True), built).items():
            is_unstable = not photographer.is_same(pairs[route].before, page)
            pairs[route] = pairs[route]._replace(is_unstable=is_unstable)
    return pairs


def _flagged(pair: Pair) -> Pair:
    return pair._replace(is_unstable=pair.before.is_unstable)


def _with_faults_of(earlier: Page, page: Page) -> Page:
    """An error that the baseline gave even once is not the edit's."""
    both = zip(earlier.captures, page.captures, strict=True)
    captures = (replace(new, faults=(*old.faults, *new.faults)) for old, new in both)
    return replace(page, captures=tuple(captures))
