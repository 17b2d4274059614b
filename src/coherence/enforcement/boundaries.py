"""Checks `depends on:` and `exposes:` against the imports, redoing only the files that changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from coherence.code.import_model import Import
from coherence.code.languages import language_of
from coherence.code.module_graph import ModuleGraph
from coherence.code.sources import Source
from coherence.enforcement.borders import Borders
from coherence.enforcement.extent import Extent
from coherence.enforcement.report import Line, Phrases, Result
from coherence.journal.runs import BOUNDARY, Entry, Place, Verdict
from coherence.model.quoting import counted, one_line, quoted
from coherence.spec.boundaries import enclosing
from coherence.spec.model import Boundary


class _Crossing(NamedTuple):
    boundary: Boundary
    line: Line
    is_certain: bool
    is_test: bool


class Boundaries:
    """The graph and its tree use the search's paths. All else here uses the project's own."""

    def __init__(self, graph: ModuleGraph, extent: Extent, test_folders: frozenset[str]) -> None:
        self._graph, self._extent, self._test_folders = graph, extent, test_folders
        self._declared: tuple[Boundary, ...] = ()
        self._borders = Borders(())
        self._due: set[str] = set()
        self._crossings: dict[str, list[_Crossing]] = {}
        self._unreadable: dict[str, str] = {}
        self._results: dict[Boundary, Result] = {}

    def update(self, stale: Collection[str]) -> None:
        if self._declared:
            self._due.update(stale)
        if any("__init__." in path for path in stale):  # It may define what was taken for a module.
            self._due.update(map(self._extent.to_searched, self._crossings))

    def check(self, declared: tuple[Boundary, ...]) -> dict[Boundary, Result]:
        """`declared` are all of the project's, since each is a border of the others."""
        if declared is not self._declared and declared != self._declared:
            self._borders, self._results = Borders(declared), {}
            self._crossings, self._unreadable = {}, {}
            self._due = set(filter(language_of, self._graph.tree.followed if declared else ()))
        self._declared = declared
        for path in self._due:
            self._examine(path)
        self._due.clear()
        self._results = self._results or self._grade()
        return self._results

    def bypasses_in(self, texts: Mapping[str, str]) -> dict[str, list[Line]]:
        """By rule, the confirmed crossings that these files would hold with this text."""
        lines = defaultdict(list)
        for own in filter(self._borders.concern, texts):
            for crossing in self._judge(self._extent.to_searched(own), texts[own].encode()):
                if crossing.is_certain and not crossing.is_test:
                    lines[crossing.boundary.address].append(crossing.line)
        return lines

    def _examine(self, path: str) -> None:
        own = self._extent.to_own(path)
        before = self._crossings.pop(own, None), self._unreadable.pop(own, None)
        try:
            is_bound = path in self._graph.tree.followed and self._borders.concern(own)
            if is_bound and (crossings := self._judge(path)):
                self._crossings[own] = crossings
        except FileNotFoundError:
            pass  # The next refresh hears of it.
        except OSError as error:
            self._unreadable[own] = error.strerror or str(error)
        if before != (self._crossings.get(own), self._unreadable.get(own)):
            self._results = {}

    def _judge(self, path: str, text: bytes | None = None) -> list[_Crossing]:
        graph, own = self._graph, self._extent.to_own(path)
        broken = list(self._broken(path, text)) if self._extent.covers(path) else []
        if not broken or not (language := language_of(path)):
            return []
        source = Source(path, text or graph.text_of(path), language)
        is_test = self._borders.is_test(own, self._test_folders_for(path))
        found: dict[tuple[Boundary, int], _Crossing] = {}
        stated = set()
        for imported, boundary, what in broken:
            is_attribute = imported.written.way == "attribute"
            reached = boundary, imported.target if boundary.is_facade else what
            if is_attribute and reached in stated:
                continue  # The statement is the crossing, and not each use of it.
            if (is_sure := graph.reader(path).weigh(source.document, imported)) is None:
                continue
            if not is_attribute:
                stated.add(reached)
            # A facade is broken by a name, and a dependency by the whole statement.
            at = imported.written.name_line if boundary.is_facade else imported.line
            line = Line(own, at, f"import of {what}", source.line(at))
            found[boundary, at] = _joined(
                found.get((boundary, at)), _Crossing(boundary, line, is_sure, is_test)
            )
        return sorted(found.values(), key=lambda crossing: crossing.line.line)

    def _broken(self, path: str, text: bytes | None) -> Iterator[tuple[Import, Boundary, str]]:
        graph, extent = self._graph, self._extent
        own = extent.to_own(path)
        for found in graph.reaches_of(path) if text is None else graph.reaches_in(path, text):
            if extent.owns(found.target):
                moved = replace(found, target=extent.to_own(found.target))
                yield from ((found, *each) for each in self._borders.broken_by(own, moved))

    def _test_folders_for(self, path: str) -> frozenset[str]:
        """A Python package called `test`, such as `django.test`, is often part of the product."""
        markers = (
            f"{folder}/__init__.py" for folder in enclosing(path) if folder.endswith("/test")
        )
        is_product = any(marker in self._graph.tree.followed for marker in markers)
        return self._test_folders - {"test"} if is_product else self._test_folders

    def _grade(self) -> dict[Boundary, Result]:
        by_boundary = defaultdict(list)
        for path in sorted(self._crossings):
            for crossing in self._crossings[path]:
                by_boundary[crossing.boundary].append(crossing)
        return {b: _result(b, by_boundary[b], self._obstacle(b)) for b in self._declared}

    def _obstacle(self, boundary: Boundary) -> str:
        for path, cause in sorted(self._unreadable.items()):
            if boundary.is_facade or boundary.path in enclosing(path):
                return f"{one_line(path)} could hold an import, and cannot be read: {cause}."
        return ""


def _joined(known: _Crossing | None, new: _Crossing) -> _Crossing:
    """One line may import several things, and a baseline counts each."""
    if known is None or known.is_certain != new.is_certain:
        return known if known and known.is_certain else new
    uses = tuple(dict.fromkeys([*(known.line.uses or [known.line.symbol]), new.line.symbol]))
    return known._replace(line=replace(known.line, uses=uses)) if len(uses) > 1 else known


def _result(boundary: Boundary, crossings: list[_Crossing], obstacle: str) -> Result:
    bypasses = tuple(c.line for c in crossings if c.is_certain and not c.is_test)
    possible = tuple(c.line for c in crossings if not c.is_certain and not c.is_test)
    verdict, grade, reason = Verdict.PASS, None, "no bypass"
    if bypasses:
        verdict, grade = Verdict.FAIL, "broken"
        reason = counted(len(bypasses), "bypass", "bypasses")
    elif obstacle:
        verdict, reason = Verdict.NOT_RUN, obstacle
    elif possible:
        reason = f"no confirmed bypass; {counted(len(possible), 'possible site')}"
    entry = Entry(
        component=boundary.component,
        name=boundary.name,
        form=BOUNDARY,
        verdict=verdict,
        grade=grade,
        reason=reason,
        refutation="not needed",
        bypasses=tuple(Place(at.file, at.line, at.symbol) for at in bypasses),
        possible=tuple(Place(at.file, at.line, at.symbol) for at in possible),
        test_references=sum(crossing.is_test for crossing in crossings),
        files=tuple(sorted({line.file for line in bypasses})),
        latency=0,
    )
    place = boundary.address, boundary.file, boundary.line
    rule = "", boundary.path, boundary.text
    return Result(
        entry, *place, *rule, bypasses, possible, doubt=obstacle, phrases=_phrases(boundary)
    )


def _phrases(boundary: Boundary) -> Phrases:
    path, listed = quoted(boundary.path), quoted(boundary.text, 400)
    if boundary.is_facade:
        return Phrases(
            rule=f"{path} exposes {listed}",
            fault=f"is not exposed by {path}",
            remedy=f"use what {path} exposes ({listed})",
        )
    within = "" if boundary.is_inverted else f", within what {path} depends on ({listed})"
    return Phrases(
        rule=f"{path} depends on {listed}",
        fault=f"is not a dependency of {path}",
        remedy=f"do without this import{within}",
    )
