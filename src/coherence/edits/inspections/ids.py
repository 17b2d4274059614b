"""Each component keeps one ID of its own, for good."""

from collections.abc import Collection, Iterator, Mapping

from coherence.edits.app.ids import number_of
from coherence.edits.app.model import App, Component
from coherence.model.problems import Problem
from coherence.model.quoting import quoted

_TAKE_FREE = "Give it one of the free IDs that this edit reserved, as `/** @coherent-id CID-… */`."


def faults(
    app: App, touched: Collection[str], before_ids: Mapping[str, str], retired: Collection[str]
) -> list[Problem]:
    """`before_ids` gives each ID's `file:name` when the edit began."""
    if not before_ids and not any(each.id for each in app.components):
        return []
    former = {place: id for id, place in before_ids.items()}
    gone = set(map(number_of, retired)) - set(map(number_of, before_ids))
    return [
        Problem(each.file, each.line, f"{quoted(each.name)} {fault}.", fix)
        for each in app.components
        if each.file in touched
        for fault, fix in _faults(app, each, former, gone)
    ]


def _faults(
    app: App, component: Component, former: Mapping[str, str], retired: set[int]
) -> Iterator[tuple[str, str]]:
    id, had = component.id, former.get(_place(component))
    # Its old ID may have gone with the real component, which was renamed or moved.
    heirs = [each for each in _holders(app, had) if _place(each) not in former]
    if had and had != id and not heirs:
        fault = f"was {had} and is now {id}" if id else f"has lost its ID, {had}"
        yield fault, f"Put `/** @coherent-id {had} */` back above it."
    elif id is None:
        yield "has no ID", _TAKE_FREE
    elif number_of(id) in retired:
        yield f"has {id}, which was a removed component's", _TAKE_FREE
    elif had != id and (others := [each for each in _holders(app, id) if each is not component]):
        yield f"shares {id} with {quoted(_place(others[0]))}", _TAKE_FREE


def _holders(app: App, id: str | None) -> list[Component]:
    return [
        each for each in app.components if id and each.id and number_of(each.id) == number_of(id)
    ]


def _place(component: Component) -> str:
    return f"{component.file}:{component.name}"
