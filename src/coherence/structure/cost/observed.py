"""Lays what the tests ran over the map's interfaces."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from msgspec import Struct, field

from coherence.structure.atlas import Atlas
from coherence.structure.cost.functions import Function, around, functions_of
from coherence.structure.cost.observations import Observation
from coherence.structure.cost.sources import Sources
from coherence.structure.model import Site
from coherence.workspace.registry import is_within


class ObservedInterface(Struct, frozen=True, kw_only=True, rename="camel"):
    """Co-executed: one test ran both ends. That does not show that one called the other."""

    source: str = field(name="from")
    target: str = field(name="to")
    sites: int
    co_executed: int  # Sites.
    by: tuple[str, ...]  # The invariants whose tests did.


def observed_interfaces(
    root: Path, observations: Sequence[Observation], is_wanted: Callable[[str], bool]
) -> list[ObservedInterface]:
    """Only sites with an end in a wanted file count."""
    current = [each for each in observations if each.standing == "current"]
    if not current:
        return []
    with closing(Atlas(root)) as atlas:
        atlas.refresh()
        return list(_interfaces(atlas, Sources(root), current, is_wanted))


def _interfaces(
    atlas: Atlas, sources: Sources, current: list[Observation], is_wanted: Callable[[str], bool]
) -> Iterator[ObservedInterface]:
    functions = cache(lambda path: functions_of(sources.parse(path)))

    def has_run(site: Site, folder: str, ran: dict[str, list[Function]]) -> bool:
        if site.file not in ran:
            return False
        caller = around(functions(site.file), site.line)
        return (caller is None or caller in ran[site.file]) and _ran_target(site, folder, ran)

    for interface in (each for each in atlas.map().interfaces if each.kind == "import"):
        source, target = interface.source, interface.target
        sites = [s for s in atlas.sites(source, target) if is_wanted(s.file) or is_wanted(s.target)]
        pairs = [(s, o.invariant) for s in sites for o in current if has_run(s, target, o.ran)]
        if sites:
            yield ObservedInterface(
                source=source,
                target=target,
                sites=len(sites),
                co_executed=len({site for site, _ in pairs}),
                by=tuple(sorted({invariant for _, invariant in pairs})),
            )


def _ran_target(site: Site, folder: str, ran: dict[str, list[Function]]) -> bool:
    if site.symbol in ("", "*", "default"):
        return site.target in ran
    # The file that it is taken from may only pass the name on.
    name = site.symbol.partition(".")[0]
    return any(
        function.name.partition(".")[0] == name
        for path, functions in ran.items()
        if is_within(path, folder)
        for function in functions
    )
