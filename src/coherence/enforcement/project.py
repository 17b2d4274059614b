"""A project as it is on disk now: its config, specs and code. One thread uses it at a time."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import TypeVar, cast

from msgspec.structs import replace

from coherence.code.codebase import Codebase
from coherence.code.targets import Target
from coherence.enforcement.baseline import Freeze, Frozen
from coherence.enforcement.boundaries import Boundaries
from coherence.enforcement.chokepoints import Chokepoints
from coherence.enforcement.extent import Extent
from coherence.enforcement.freezing import Baselines
from coherence.enforcement.ratchet import shrunk
from coherence.enforcement.report import Line, Report, Request, Result
from coherence.enforcement.search import Search, Update, own_search
from coherence.journal.runs import Instrument
from coherence.journal.store import latest_entries
from coherence.model.problems import Problem
from coherence.spec.load import load_specs
from coherence.spec.model import Boundary, Invariant, Specs
from coherence.spec.select import select
from coherence.spec.states import state_of
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.live_config import LiveConfig
from coherence.workspace.subtree import Subtree

T = TypeVar("T")


class Project:
    def __init__(self, root: Path, shared: Search | None = None) -> None:
        """An adopted folder of a registry is given the search that they all share."""
        self.root = root
        self._live_config = LiveConfig(root)
        self.config, self._config_problems = self._live_config.read()
        self._shared, self._watching = shared, False
        self._derived: dict[object, tuple[Callable[[str], bool], object]]
        self._changed: set[str]
        self._specs_are_current = self._files_came_or_went = self._was_checked = False
        self.specs = Specs((), ())
        self._baselines = Baselines(root)
        self._join()

    @property
    def code(self) -> Codebase:
        """Its paths are the search's. `extent` turns them into the project's."""
        return self.search.code

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (*self._config_problems, *self.specs.problems)

    @property
    def rules(self) -> list[Invariant]:
        return [invariant for invariant in self.specs.invariants if invariant.is_searched]

    @property
    def is_complete(self) -> bool:
        return self.search.is_complete

    @property
    def frozen(self) -> dict[str, Frozen]:
        return self._baselines.of(self.rules, self._watching)

    def close(self) -> None:
        self._baselines.close()
        self.search.members.remove(self)
        if not self._shared:
            self.search.close()

    def watch(self) -> None:
        """For a process that stays: learn of changes from file events."""
        self._watching = True
        self.search.watch()

    def refresh_config(self) -> None:
        before = self.config
        self.config, self._config_problems = self._live_config.read()
        if self.config is before:
            return
        self._specs_are_current = False
        shaping = [
            (c.ignore, c.python_environment, c.test_folders, c.references, c.projects)
            for c in (before, self.config)
        ]
        if shaping[0] != shaping[1]:
            self.close()
            self._join()

    def refresh(self, thorough: bool = False) -> None:
        self.refresh_config()
        self.search.refresh(thorough)
        changed, self._changed = self._changed, set()
        if isinstance(self.tree, Subtree):
            changed = self.tree.refresh()
        for load, (is_input, _) in list(self._derived.items()):
            if any(map(is_input, changed)):
                del self._derived[load]
        # A `from:` folder is a problem until it exists, so any new file may mend one.
        if self._files_came_or_went and (self.specs.problems or thorough):
            self._specs_are_current = self._files_came_or_went = False
        if any(path.endswith(SPEC_SUFFIX) for path in changed):
            self._specs_are_current = False
        if not self._specs_are_current:
            files = () if self.config.projects else self.tree.files  # A registry has no rules.
            self.specs = load_specs(self.root, self.config, files)
            self._specs_are_current = True
            self._derived.clear()
            if self.code.loaded and self._was_checked:
                self.search.drop_unused()
            self._was_checked = True

    def derived(self, load: "Callable[[Project], T]", is_input: Callable[[str], bool]) -> T:
        """What `load` gives, kept until a refresh finds the specs or one of its inputs changed."""
        if load not in self._derived:
            self._derived[load] = is_input, load(self)
        return cast(T, self._derived[load][1])

    def check(self, patient: bool) -> list[Result]:
        self.refresh(thorough=patient)
        results = self.results_of(self.rules, patient)
        return self._baselines.apply(results, self.rules, self._watching)

    def results_of(
        self,
        rules: list[Invariant],
        patient: bool,
        reliance: bool = False,
        among: tuple[Boundary, ...] | None = None,
    ) -> list[Result]:
        """Before any baseline. `among` are the boundaries of the specs that the rules are from."""
        bounded = self.boundaries.check(self.specs.boundaries if among is None else among)
        choked = iter(self.chokepoints.check([r for r in rules if r.chokepoint], patient, reliance))
        return [bounded[rule.boundary] if rule.boundary else next(choked) for rule in rules]

    def bypasses_in(self, texts: Mapping[str, str]) -> dict[str, list[Line]]:
        choked = self.chokepoints.bypasses_in([r for r in self.rules if r.chokepoint], texts)
        return choked | self.boundaries.bypasses_in(texts)

    def shrunk(self, results: Iterable[Result]) -> tuple[Freeze, ...]:
        def is_unsearched(file: str) -> bool:
            path = self.extent.to_searched(file)
            is_searched = path in self.search.tree.followed and self.extent.covers(path)
            return not is_searched and (self.root / file).exists()

        return tuple(shrunk(results, self.rules, self.frozen, is_unsearched))

    def run(self, request: Request) -> Report:
        started, servers = time.monotonic(), self._servers_started()
        self.refresh(thorough=True)
        chosen = select(self.specs.invariants, request.invariants)
        rules = [invariant for invariant in chosen if invariant.is_searched]
        results = self.results_of(rules, patient=True, reliance=True)
        results = self._baselines.apply(results, self.rules, self._watching)
        share = round((time.monotonic() - started) * 1000 / max(len(rules), 1), 1)
        # The other form of a bullet that has two counts toward its state.
        latest = latest_entries(self.root) if any(rule.via for rule in rules) else {}
        graded = []
        for rule, result in zip(rules, results, strict=True):
            state = state_of(
                rule, latest | {(rule.component, rule.name, result.entry.form): result.entry}
            )
            graded.append(replace(result, entry=replace(result.entry, state=state, latency=share)))
        return Report(
            tuple(graded),
            self.problems,
            instrument(graded, is_warm=self._servers_started() == servers),
            tuple(invariant.address for invariant in chosen if not invariant.is_searched),
            shrunk=self.shrunk(results),
            oracles=tuple(invariant for invariant in chosen if invariant.via),
        )

    def work_ahead(self) -> bool:
        self._watching = True
        return self.search.work_ahead()

    def open(self) -> None:
        self.extent = Extent(self.search.root, self.root, self.config)
        self.tree = self.search.tree
        if self.extent.home != ".":
            self.tree = Subtree(self.tree, self.extent.home, self.config.ignore)
        self.chokepoints = Chokepoints(self.code, self.config.test_folders, self.extent)
        self.boundaries = Boundaries(self.search.modules, self.extent, self.config.test_folders)
        self._specs_are_current = self._files_came_or_went = self._was_checked = False
        self._changed = set()
        self._derived = {}

    def take_in(self, update: Update) -> None:
        self.chokepoints.update(update.paths, update.came_or_went, update.changes)
        self.boundaries.update(update.reimported)
        self._files_came_or_went |= bool(update.came_or_went)
        if isinstance(self.tree, Subtree):
            self.tree.take_in(update.paths)
        else:
            self._changed |= update.paths

    def targets(self) -> Iterable[Target]:
        return self.chokepoints.keep_only([rule for rule in self.rules if rule.chokepoint])

    def catch_up(self) -> object:
        return self.check(patient=False)

    def _join(self) -> None:
        self.search = self._shared or own_search(self.root, self.config)
        self.search.members.append(self)
        if self._watching:
            self.search.watch()
        self.open()

    def _servers_started(self) -> int:
        return sum(references.corpus.servers.started for references in self.code.loaded.values())


def instrument(results: Collection[Result], is_warm: bool) -> Instrument:
    languages = tuple(dict.fromkeys(filter(None, (result.entry.language for result in results))))
    if not languages:
        return Instrument("none", "none")
    several = languages if len(languages) > 1 else None
    return Instrument(languages[0], "warm" if is_warm else "cold", several)
