"""Keeps a project's map: draws it, follows edits, and refines it a step at a time."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from coherence.code.codebase import Codebase, is_code
from coherence.code.languages import language_of
from coherence.code.module_graph import ModuleGraph
from coherence.code.symbols import Symbols
from coherence.enforcement.classify import is_test_path
from coherence.model.quoting import counted, is_utf8, one_line, quoted
from coherence.spec.load import load_specs
from coherence.spec.model import Invariant, Specs
from coherence.spec.status import Status
from coherence.spec.values import SPEC_SUFFIX
from coherence.structure.detect.detector import Detector
from coherence.structure.detect.model import Detection
from coherence.structure.detections import remembered
from coherence.structure.drawing import draw
from coherence.structure.folders import Components, Folders
from coherence.structure.gaps import NONE_ACCEPTED, Accepted
from coherence.structure.interfaces import sites_between
from coherence.structure.model import Map, Progress, Site, View
from coherence.structure.openings import Opening, openings
from coherence.structure.reaches import Reaches
from coherence.structure.references import References
from coherence.structure.rules import Finder, rules_of
from coherence.structure.tracing import Trace
from coherence.workspace.live_config import LiveConfig
from coherence.workspace.tree import Tree

READING, DETECTING = "Reading imports", "Finding entrances"
TRACING, CONFIRMING = "Tracing routes", "Confirming references"
_REPORTED_EVERY = 200  # Files.
_SAVED_EVERY = 30.0  # Seconds, so that a page that is killed loses little work.


class Atlas:
    """Writes only to the user's cache. Use it from one thread at a time.

    A live page calls `refresh` and `refine` in turn, and `map` when either says so.
    """

    def __init__(
        self, root: Path, watch: bool = False, report: Callable[[Progress], None] | None = None
    ) -> None:
        """`watch` uses file events in place of scans. `report` hears how long work is going."""
        self.root, self._watch = root, watch
        self._report = report or (lambda _: None)
        self._live_config = LiveConfig(root)
        self.specs: Specs
        self._is_read: bool
        self._views: dict[View, Components]
        self._open()

    def refresh(self) -> set[str]:
        """Takes in edits to code, specs and the config. Returns the paths that changed."""
        if self._live_config.read()[0] is not self.config:
            self.close()
            self._open()
        try:
            changed = self.tree.refresh(thorough=True)
            if changed or not self._is_read:
                self._take_in(changed)
        except BaseException:
            self._code.close()  # A change was seen and only partly taken in.
            self.tree.close()
            self._open()
            raise
        return changed

    def map(
        self,
        view: View | None = None,
        statuses: Iterable[Status] = (),
        accepted: Accepted = NONE_ACCEPTED,
    ) -> Map:
        """The map as far as it is known. `statuses` are the caller's check of the invariants."""
        components, checked = self.components(view), list(statuses)
        drawn = draw(self.specs, components, self._references, self._reaches, checked, accepted)
        return replace(drawn, progress=self.progress, notes=tuple(self._notes()))

    def components(self, view: View | None = None) -> Components:
        """Which component each file belongs to."""
        if not self._is_read:
            self.refresh()
        if (view := view or View()) not in self._views:
            self._views = {view: self._folders.shown(view)}
        return self._views[view]

    def sites(self, source: str, target: str, view: View | None = None) -> list[Site]:
        """The sites of the interface between two components of that view."""
        owners = self.components(view).owners
        fetches = (site for sites in self._reaches.callers.values() for site in sites)
        return sites_between((source, target), owners, self._references, fetches)

    @property
    def openings(self) -> Sequence[Opening]:
        return self._reaches.openings

    def traces_of(self, opening: Opening) -> list[Trace]:
        """Its handler's, and those of what runs first, as far as they have been followed."""
        return self._reaches.traces_of(opening)

    def suppose(self, invariant: Invariant) -> None:
        """Draws it as if a spec held it, until the specs are read again."""
        self.specs = replace(self.specs, invariants=(*self.specs.invariants, invariant))
        self._take_in(set())

    def refine(self, seconds: float = 0.1, confirm: bool = True) -> bool:
        """Traces routes, then confirms sites, for about that long. True while more is left."""
        if not self._is_read:
            self.refresh()
        deadline, reaches = time.monotonic() + seconds, self._reaches
        while True:
            if reaches.waiting and not (confirm and self._is_route_next()):
                reaches.follow_next()
            elif not confirm or not self._confirm(min(deadline, time.monotonic() + 0.2)):
                return False
            self._report(self.progress)
            if time.monotonic() > deadline:
                return True

    @property
    def progress(self) -> Progress:
        reaches, waiting = self._reaches, self._references.waiting
        if reaches.waiting and not self._is_route_next():
            total = len(reaches.openings)
            return Progress(TRACING, total - len(reaches.waiting), total)
        if any(self._references.askable(waiting)):
            return Progress(CONFIRMING, len(self._files) - len(waiting), len(self._files))
        return Progress("")

    @property
    def unconfirmed_bytes(self) -> int:
        return sum(self.tree.followed[path].size for path in self._references.waiting)

    def close(self) -> None:
        """Saves the cache and stops the language servers."""
        self._code.close()
        self._save()
        self.tree.close()

    def _open(self) -> None:
        self.config = config = self._live_config.read()[0]
        self.tree = Tree(self.root, config.ignore)
        if self._watch:
            self.tree.watch()
        self.graph = ModuleGraph(self.tree, config.projects, persistent=True)
        self.symbols = Symbols(self.graph)
        self.specs = Specs((), ())
        self.detection = Detection()
        self._code = Codebase(self.tree, config.python_environment, config.projects)
        self._detector = Detector(self.graph, config.test_folders)
        self._references = References(self.symbols, self._code, is_polite=self._watch)
        self._reaches = Reaches(self.symbols, self._references)
        self._present: set[str] = set()
        self._files: set[str] = set()  # The sources that are not tests.
        self._folders = Folders(())
        self._views = {}
        self._on_routes: list[str] = []  # Files to confirm before the routes are followed again.
        self._is_read, self._saved = False, time.monotonic()

    def _take_in(self, changed: set[str]) -> None:
        followed = self.tree.followed
        came_or_went = {path for path in changed if (path in self._present) != (path in followed)}
        self._present ^= came_or_went
        is_restated = any(path.endswith(SPEC_SUFFIX) for path in changed)
        self._read_code(set(filter(is_code, changed)), came_or_went)
        if is_restated or came_or_went or not self._is_read:
            files = () if self.config.projects else self.tree.files  # A registry has no rules.
            self.specs = load_specs(self.root, self.config, files)
            self._folders = Folders(self._files, [each.folder for each in self.specs.components])
            self._views.clear()
        self._report(Progress(DETECTING))
        if self._watch or self._is_read:  # Then the next edit needs the detector warm.
            self.detection = self._detector.detect()
        else:
            self.detection = remembered(self._detector, self.tree, self.config.test_folders)
        finder = Finder(self._code, self.config)
        detected = tuple(each for each in self.detection.entrances if is_utf8(each.file))
        found = openings(self.specs, detected, finder, self.symbols)
        rules = rules_of(self.specs, finder)
        self._reaches.take_in(list(found), list(rules), self.detection.fetches)
        self._on_routes, self._is_read = [], True

    def _read_code(self, code: set[str], came_or_went: Collection[str]) -> None:
        references, reread, touched = self._references, code, code
        if self._is_read:
            reread = code | self.graph.update(code, came_or_went)
            self.symbols.update(code)
            self._code.update(code)
            for path in code:
                references.forget(path)
        else:
            touched = set(references.changed_while_away())
        if came_or_went or not all(map(language_of, code)):
            reread = reread | references.read_layout()
        test_folders = self.config.test_folders
        self._files = (self._files - code) | {
            path
            for path in code & self._present
            if language_of(path) and is_utf8(path) and not is_test_path(path, test_folders)
        }
        paths = sorted(reread & self._files)
        for done, path in enumerate(paths):
            if references.read(path):
                touched.add(path)
            if done % _REPORTED_EVERY == 0:
                self._report(Progress(READING, done, len(paths)))
        if touched:
            self._reaches.doubt(references.doubt(touched))

    def _is_route_next(self) -> bool:
        """A route that is already drawn waits for the rest of its files' answers."""
        is_drawn = self._reaches.waiting.keys() <= self._reaches.known.keys()
        return is_drawn and any(self._references.askable(self._on_routes))

    def _confirm(self, deadline: float) -> bool:
        """Those on a route go first. False if nothing is left to ask."""
        references = self._references
        if not any(references.askable(self._on_routes)):
            self._on_routes = sorted(references.askable(self._reaches.files()))
        paths = references.askable(self._on_routes or list(references.waiting))
        if not any(references.askable(references.waiting)):
            return False
        self._reaches.doubt(references.confirm(paths, deadline))
        if time.monotonic() > self._saved + _SAVED_EVERY:
            self._save()
        return True

    def _save(self) -> None:
        for kept in (self.graph, self.symbols, self._references):
            kept.save()
        self._saved = time.monotonic()

    def _notes(self) -> Iterator[str]:
        for cause in self._references.failures.values():
            yield f"Some interfaces stay provisional. {one_line(cause)}"
        if refused := self._references.refused:
            files, cause = one_line(", ".join(sorted(refused))), one_line(min(refused.values()))
            yield f"The sites in {files} stay provisional. {cause}"
        misnamed = (p for p in self.tree.followed if not is_utf8(p) and language_of(p))
        unreadable = sorted({*self._references.unreadable, *self.detection.unreadable, *misnamed})
        if unreadable:
            count = counted(len(unreadable), "file")
            yield f"{count} could not be read: {one_line(', '.join(unreadable))}."
        for opening in self._reaches.openings:
            reach = self._reaches.known.get(opening.id)
            if (declared := opening.declared) and not opening.handler:
                yield f"The handler of {quoted(declared.name)} was not found, so it has no route."
            elif declared and declared.guard and reach and not reach.meetings:
                guard = quoted(declared.guard.text)
                yield f"Nothing shows that {quoted(declared.name)} passes its guard {guard}."
