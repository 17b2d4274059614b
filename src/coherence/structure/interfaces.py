"""Sums the files' references into interfaces, and places components by them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from coherence.code.targets import Target
from coherence.structure.model import Interface, Site
from coherence.structure.references import References

_NAMED = 5  # Symbols of an interface.
Pair = tuple[str, str]


def sum_interfaces(
    owners: Mapping[str, str],
    references: References,
    fetches: Iterable[Site],
    doors: Collection[tuple[str, Target]],
) -> list[Interface]:
    """`doors` are each chokepoint with its identifier."""
    counts: dict[Pair, Counter[tuple[str, str]]] = defaultdict(Counter)
    confirmed: set[Pair] = set()
    provisional: set[Pair] = set()
    for path, source in owners.items():
        is_asked = references.is_confirmed(path)
        for taking in references.takings(path):
            if (target := owners.get(taking.target, source)) != source:
                counts[source, target][taking.target, taking.symbol] += len(taking.lines)
                if taking.resolved or not is_asked:
                    (confirmed if is_asked else provisional).add((source, target))
    imported = set(counts)
    for site in fetches:
        pair = owners.get(site.file, ""), owners.get(site.target, "")
        if all(pair) and pair[0] != pair[1]:
            counts[pair][site.target, site.symbol] += 1
    return [
        Interface(
            source=pair[0],
            target=pair[1],
            sites=taken.total(),
            resolved=pair not in imported or (pair in confirmed and pair not in provisional),
            kind="import" if pair in imported else "fetch",
            symbols=_most_used(taken),
            identifiers=tuple(dict.fromkeys(_doors_among(taken, doors))),
        )
        for pair, taken in sorted(counts.items())
    ]


def sites_between(
    pair: Pair, owners: Mapping[str, str], references: References, fetches: Iterable[Site]
) -> list[Site]:
    sites = [
        Site(path, line, taking.target, taking.symbol, taking.resolved)
        for path, source in owners.items()
        if source == pair[0]
        for taking in references.takings(path)
        if owners.get(taking.target) == pair[1]
        for line in taking.lines
    ]
    sites += (s for s in fetches if (owners.get(s.file), owners.get(s.target)) == pair)
    return sorted(sites) if pair[0] != pair[1] else []


def _most_used(taken: Counter[tuple[str, str]]) -> tuple[str, ...]:
    ranked = sorted(taken.items(), key=lambda item: (-item[1], item[0]))
    return tuple(dict.fromkeys(symbol for (_, symbol), _ in ranked if symbol))[:_NAMED]


def _doors_among(
    taken: Collection[tuple[str, str]], doors: Collection[tuple[str, Target]]
) -> Iterator[str]:
    files = {path for path, _ in taken} if doors else set()
    for label, door in doors:
        if (door.is_package or door.path in files) and any(door.holds(*each) for each in taken):
            yield label


def core_dependencies(folders: Collection[str], interfaces: Collection[Interface]) -> set[str]:
    """Called by over half of the others and by three at least, and calling little back.

    Little is a quarter of its interfaces, or a tenth of its sites.
    """
    incoming, outgoing = defaultdict(list), defaultdict(list)
    for each in interfaces:
        if each.kind == "import":
            incoming[each.target].append(each.sites)
            outgoing[each.source].append(each.sites)
    return {
        folder
        for folder, sites in incoming.items()
        if len(sites) >= 3 and 2 * len(sites) > len(folders) - 1
        if len(sites) >= 3 * len(outgoing[folder]) or sum(sites) >= 9 * sum(outgoing[folder])
    }


def columns(
    folders: Collection[str], interfaces: Collection[Interface], entered: Collection[str]
) -> dict[str, tuple[int, bool]]:
    """Each one's distance from where work enters, and whether any entrance leads to it."""
    callees: dict[str, list[str]] = defaultdict(list)
    balance: Counter[str] = Counter()
    for each in interfaces:
        callees[each.source].append(each.target)
        balance[each.source] += each.sites
        balance[each.target] -= each.sites
    placed: dict[str, tuple[int, bool]] = {}

    def spread(frontier: set[str], is_reached: bool) -> None:
        distance = 0
        while frontier:
            placed.update(dict.fromkeys(frontier, (distance, is_reached)))
            frontier = {to for folder in frontier for to in callees[folder]} - placed.keys()
            distance += 1

    spread(set(entered), True)
    spread(set(folders) - {each.target for each in interfaces} - placed.keys(), False)
    # What is left lies on or behind a cycle, which begins where most is called from.
    for folder in sorted(folders, key=lambda each: (-balance[each], each)):
        spread({folder} - placed.keys(), False)
    return placed
