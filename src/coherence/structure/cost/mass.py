"""How much code there is in each component, and how much of it no enforcement reaches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from coherence.journal.runs import Entry, Verdict
from coherence.structure.cost.functions import Function, functions_of
from coherence.structure.cost.observations import Observation
from coherence.structure.cost.sizes import Size
from coherence.structure.cost.sources import Sources
from coherence.structure.folders import Folders, above
from coherence.structure.model import View

_WORTH_A_SPEC = 3  # Code files in one folder.


class Amount(Struct, frozen=True):
    lines: int = 0
    files: int = 0
    symbols: int = 0  # At the top level.

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(
            self.lines + other.lines, self.files + other.files, self.symbols + other.symbols
        )


class FileMass(Struct, frozen=True):
    path: str
    total: Amount
    unreached: Amount
    by: tuple[str, ...]  # The invariants that reach it.


class FolderMass(Struct, frozen=True):
    folder: str
    spec: str | None
    total: Amount
    unreached: Amount
    tests: Amount  # Counted apart from the other two.


class Mass(Struct, frozen=True, rename="camel"):
    total: Amount
    unreached: Amount
    tests: Amount
    components: list[FolderMass]  # Most unreached first, like the lists below.
    without_spec: list[FolderMass]  # Each counts only the files that are directly in it.
    files: list[FileMass]


def weigh(
    sources: Sources,
    sizes: dict[str, Size],
    entries: Iterable[Entry],
    observations: Iterable[Observation],
) -> Mass:
    """`entries` are those of a check made now."""
    listed: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        if entry.form == "chokepoint" and entry.verdict is not Verdict.NOT_RUN:
            for place in entry.files:
                listed[place].add(f"{entry.component}/{entry.name}")
    ran: dict[str, dict[str, list[Function]]] = defaultdict(dict)
    for observation in (each for each in observations if each.counts):
        for path, functions in observation.ran.items():
            ran[path][observation.invariant] = functions
    files: list[FileMass] = []
    tests: list[FileMass] = []
    for path, size in sizes.items():
        total = Amount(size.lines, 1, len(size.symbols))
        rules = {rule for place in (path, *above(path)) for rule in listed.get(place, ())}
        left = Amount() if rules else total
        if not rules and path in ran:
            called = {function for functions in ran[path].values() for function in functions}
            left = _never_called(size, functions_of(sources.parse(path)), called)
        found = FileMass(path, total, left, tuple(sorted({*rules, *ran.get(path, ())})))
        (tests if sources.is_test(path) else files).append(found)
    return _summed(sources, files, tests)


def _never_called(size: Size, functions: Sequence[Function], called: set[Function]) -> Amount:
    """What lies between functions ran when the file was loaded."""
    idle: set[int] = set()
    for function in functions:  # Outer ones first, so that the innermost decides.
        span = range(function.first, function.last + 1)
        (idle.difference_update if function in called else idle.update)(span)
    symbols = 0
    for first, last in size.symbols:
        own = [function for function in functions if first <= function.first <= last]
        symbols += bool(own) and called.isdisjoint(own)
    return Amount(len(idle), 0, symbols)


def _summed(sources: Sources, files: list[FileMass], tests: list[FileMass]) -> Mass:
    specs = {component.folder: component.file for component in sources.specs.components}
    shown = Folders([file.path for file in files], specs).shown(View())
    components: dict[str, tuple[list[FileMass], list[FileMass]]] = {f: ([], []) for f in specs}
    folders: dict[str, tuple[list[FileMass], list[FileMass]]] = {}
    for side, some in enumerate((files, tests)):
        for file in some:
            folder = next(above(file.path))
            components.setdefault(shown.of_folder(folder), ([], []))[side].append(file)
            folders.setdefault(folder, ([], []))[side].append(file)
    bare = {f: s for f, s in folders.items() if f not in specs and len(s[0]) >= _WORTH_A_SPEC}
    by_component, by_folder = (
        sorted(
            (FolderMass(f, specs.get(f), *_amounts(*sides)) for f, sides in group.items()),
            key=lambda each: (-each.unreached.lines, each.folder),
        )
        for group in (components, bare)
    )
    files.sort(key=lambda each: (-each.unreached.lines, each.path))
    return Mass(*_amounts(files, tests), by_component, by_folder, files)


def _amounts(files: list[FileMass], tests: list[FileMass]) -> tuple[Amount, Amount, Amount]:
    return (
        sum((each.total for each in files), Amount()),
        sum((each.unreached for each in files), Amount()),
        sum((each.total for each in tests), Amount()),
    )
