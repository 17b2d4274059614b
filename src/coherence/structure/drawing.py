"""Puts one view's map together from what is known."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from coherence.spec.model import Specs
from coherence.spec.status import Status, worst_first
from coherence.structure.detect.model import TRUST_LEVELS
from coherence.structure.folders import ROOT, Components, above
from coherence.structure.gaps import Accepted, standing_for
from coherence.structure.interfaces import columns, core_dependencies, sum_interfaces
from coherence.structure.model import Component, Crossing, Identifier, Map, Standing
from coherence.structure.reaches import Reaches
from coherence.structure.references import References
from coherence.structure.routing import Setting, entrance_of, routes_of, trust_of
from coherence.structure.rules import Rule, standings, worst


def draw(
    specs: Specs,
    components: Components,
    references: References,
    reaches: Reaches,
    statuses: Sequence[Status],
    accepted: Accepted,
) -> Map:
    rules, standing = reaches.rules, standings(specs, statuses)
    fetches = [site for sites in reaches.callers.values() for site in sites]
    doors = [(rule.label, door) for rule in rules for door in rule.doors]
    interfaces = sum_interfaces(components.owners, references, fetches, doors)
    core = core_dependencies(components.folders, interfaces)
    suggested = {trust_of(opening) for opening in reaches.openings if not opening.declared}
    levels = {level.name: level for level in specs.trust_levels}
    levels |= {n: level for n, level in TRUST_LEVELS.items() if n in suggested - levels.keys()}
    setting = Setting(components, core, rules, standing, levels)
    entrances = [
        entrance_of(each, reaches.known.get(each.id), reaches.callers.get(each.id, ()), setting)
        for each in reaches.openings
    ]
    held = standing_for(entrances, accepted)
    entrances = [replace(each, baselined=True) if each.id in held else each for each in entrances]
    # A script may be all that its folder holds, and need not be in a language that we read.
    folders = {*components.folders, *(stop for each in entrances for stop in each.route)}
    places = columns(folders, interfaces, {each.component for each in entrances})
    homes = {rule.label: _home(rule, components) for rule in rules}
    marked = [(homes[rule.label], standing[rule.invariant.address]) for rule in rules]
    # A spec far above a chokepoint only states the rule: marking both would show one fault twice.
    placed = {rule.invariant.address: homes[rule.label] for rule in rules}
    marked += [
        (stated, standing[each.address])
        for each in specs.invariants
        if (stated := components.of_folder(each.component))
        not in above(placed.get(each.address, stated))
    ]
    shown = _components(specs, components, places, core, marked)
    return Map(
        components=tuple(sorted(shown, key=lambda each: (each.column, each.folder))),
        interfaces=tuple(interfaces),
        entrances=tuple(entrances),
        routes=tuple(routes_of(entrances)),
        core=tuple(sorted(core)),
        identifiers=tuple(
            Identifier(
                label=label,
                invariant=invariant.address,
                component=homes[label],
                standing=standing[invariant.address],
            )
            for label, invariant, _ in rules
        ),
        crossings=tuple(
            Crossing(
                entering=c.entering, reached=c.reached, identifier=label, component=homes[label]
            )
            for label, invariant, _ in rules
            if (c := invariant.crossing)
        ),
        trust_levels=tuple(levels.values()),
        invariants=tuple(worst_first(statuses)),
    )


def _home(rule: Rule, components: Components) -> str:
    """At its chokepoint, since a spec may state a rule for code that lies far below it."""
    stated = components.of_folder(rule.invariant.component)
    if not rule.doors:
        return stated
    door = rule.doors[0]
    home = components.of_folder(door.path) if door.is_package else components.of_file(door.path)
    return home if home in components.folders else stated


def _components(
    specs: Specs,
    components: Components,
    places: Mapping[str, tuple[int, bool]],
    core: Collection[str],
    marked: Collection[tuple[str, Standing]],
) -> Iterator[Component]:
    specified = {each.folder: each for each in specs.components}
    addresses = defaultdict(list)
    for invariant in specs.invariants:
        addresses[components.of_folder(invariant.component)].append(invariant.address)
    for folder, (column, is_reached) in places.items():
        spec = specified.get(folder)
        name = "(root)" if folder == ROOT else folder.rpartition("/")[2]
        yield Component(
            folder=folder,
            title=(spec and spec.title) or name,
            intent=spec.intent if spec else "",
            spec=spec.file if spec else None,
            owners=spec.owners if spec else (),
            parent=components.parent(folder),
            inside=components.inside(folder),
            files=components.sizes[folder],
            standing=worst(standing for home, standing in marked if home == folder),
            invariants=tuple(addresses[folder]),
            column=column,
            reached=is_reached,
            core=folder in core,
        )
