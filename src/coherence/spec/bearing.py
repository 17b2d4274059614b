"""Which invariants bear on a file or folder, and how."""

import posixpath
from collections.abc import Iterable, Iterator

from coherence.journal.runs import BOUNDARY, Entry
from coherence.spec.model import Component, Invariant, Specs, Thing
from coherence.spec.states import Latest
from coherence.workspace.registry import is_within


def component_of(components: Iterable[Component], path: str) -> Component | None:
    """The innermost one that holds the path."""
    holders = [each for each in components if is_within(path, each.folder)]
    return max(holders, key=lambda each: (each.folder != ".", len(each.folder)), default=None)


def bearing_on(specs: Specs, path: str, latest: Latest) -> dict[Invariant, tuple[str, ...]]:
    """Each invariant with its ties to the path, closest first.

    The ties are `bypass`, `protected`, `chokepoint`, `reference`, `caller` and `component`.
    `latest` supplies the places in the code. Without it, only what the specs say is known.
    """
    home = component_of(specs.components, path)
    found = {}
    for invariant in specs.invariants:
        form = BOUNDARY if invariant.boundary else "chokepoint"
        entry = latest.get((invariant.component, invariant.name, form))
        ties = [*_ties_in_code(invariant, path, entry)]
        if is_within(invariant.file, path) or (home and home.folder == invariant.component):
            ties.append("component")
        if ties:
            found[invariant] = tuple(ties)
    return dict(sorted(found.items(), key=lambda pair: pair[1] == ("component",)))


def _ties_in_code(invariant: Invariant, path: str, entry: Entry | None) -> Iterator[str]:
    is_bypassed = bool(entry and any(is_within(place.file, path) for place in entry.bypasses))
    if is_bypassed:
        yield "bypass"
    if not (form := invariant.chokepoint):
        return
    files = entry.files if entry else ()
    named = {
        tie: any(_lies_at(thing, invariant.component, files, path) for thing in things)
        for tie, things in (("protected", (form.protects,)), ("chokepoint", form.doors))
    }
    yield from (tie for tie, holds in named.items() if holds)
    if entry is None:
        return
    involved = (*files, *(place.file for place in entry.possible or ()))
    if not is_bypassed and not any(named.values()) and any(is_within(f, path) for f in involved):
        yield "reference"
    callers = (site.file for site in entry.sites or () if site.standing == "chokepoint-reference")
    if any(is_within(file, path) for file in callers):
        yield "caller"


def _lies_at(thing: Thing, component: str, resolved: Iterable[str], path: str) -> bool:
    """A spec writes a path from the root, from its component, or by its last parts."""
    if not thing.path:
        return False
    written = {posixpath.normpath(f"{base}/{thing.path}") for base in (".", component)}
    places = written.intersection(resolved) or {
        file for file in resolved if file.endswith(f"/{thing.path}")
    }
    return any(is_within(place, path) or is_within(path, place) for place in places or written)
