"""A project as it is on disk now: its config, specs and code. One thread uses it at a time."""

import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar, cast

from msgspec.structs import replace

from coherence.code.codebase import Codebase, is_code
from coherence.enforcement.chokepoints import Chokepoints
from coherence.enforcement.report import Report, Request, Result
from coherence.journal.runs import Instrument
from coherence.journal.store import latest_entries
from coherence.model.problems import Problem
from coherence.spec.load import load_specs
from coherence.spec.model import Invariant, Specs
from coherence.spec.select import select
from coherence.spec.states import state_of
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.live_config import LiveConfig
from coherence.workspace.tree import Tree

T = TypeVar("T")
_GRAPH_STEP = 100  # Files per step of background work, so that a hook never waits long.


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._live_config = LiveConfig(root)
        self.config, self._config_problems = self._live_config.read()
        self._watching = False
        self._derived: dict[object, tuple[Callable[[str], bool], object]]
        self.specs = Specs((), ())
        self._open()

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (*self._config_problems, *self.specs.problems)

    @property
    def rules(self) -> list[Invariant]:
        return [invariant for invariant in self.specs.invariants if invariant.chokepoint]

    @property
    def is_complete(self) -> bool:
        return all(references.is_complete for references in self.code.loaded.values())

    def close(self) -> None:
        self.code.close()
        self.tree.close()

    def watch(self) -> None:
        """For a process that stays: learn of changes from file events."""
        self._watching = True
        self.tree.watch()

    def refresh_config(self) -> None:
        before = self.config
        self.config, self._config_problems = self._live_config.read()
        if self.config is before:
            return
        self._specs_are_current = False
        shaping = [(c.ignore, c.python_environment, c.test_folders) for c in (before, self.config)]
        if shaping[0] != shaping[1]:
            self.close()
            self._open()

    def refresh(self, thorough: bool = False) -> None:
        self.refresh_config()
        try:
            changed = self.tree.refresh(thorough)
            came_or_went = [p for p in changed if (p in self._present) != (p in self.tree.followed)]
            self._present ^= set(came_or_went)
            self.chokepoints.update(set(filter(is_code, changed)), came_or_went)
            for load, (is_input, _) in list(self._derived.items()):
                if any(map(is_input, changed)):
                    del self._derived[load]
            # A `from:` folder is a problem until it exists, so any new file may mend one.
            if came_or_went and (self.specs.problems or thorough):
                self._specs_are_current = False
            if not self._specs_are_current or any(path.endswith(SPEC_SUFFIX) for path in changed):
                self.specs = load_specs(self.root, self.config, self.tree.files)
                self._specs_are_current = True
                self._derived.clear()
                if self.code.loaded:
                    self.chokepoints.keep_only(self.rules)
        except BaseException:
            self.close()  # A change was seen and only partly taken in.
            self._open()
            raise

    def derived(self, load: "Callable[[Project], T]", is_input: Callable[[str], bool]) -> T:
        """What `load` gives, kept until a refresh finds the specs or one of its inputs changed."""
        if load not in self._derived:
            self._derived[load] = is_input, load(self)
        return cast(T, self._derived[load][1])

    def check(self, patient: bool) -> list[Result]:
        self.refresh(thorough=patient)
        return self.chokepoints.check(self.rules, patient)

    def run(self, request: Request) -> Report:
        started, servers = time.monotonic(), self._servers_started()
        self.refresh(thorough=True)
        chosen = select(self.specs.invariants, request.invariants)
        rules = [invariant for invariant in chosen if invariant.chokepoint]
        results = self.chokepoints.check(rules, patient=True, reliance=True)
        share = round((time.monotonic() - started) * 1000 / max(len(rules), 1), 1)
        # The other form of a bullet that has two counts toward its state.
        latest = latest_entries(self.root) if any(rule.via for rule in rules) else {}
        graded = []
        for rule, result in zip(rules, results, strict=True):
            state = state_of(
                rule, latest | {(rule.component, rule.name, "chokepoint"): result.entry}
            )
            graded.append(replace(result, entry=replace(result.entry, state=state, latency=share)))
        return Report(
            tuple(graded),
            self.problems,
            instrument(graded, is_warm=self._servers_started() == servers),
            tuple(invariant.address for invariant in chosen if not invariant.chokepoint),
        )

    def expect_edit(self, path: str) -> None:
        for references in self.code.loaded.values():
            references.rehearse(path)

    def work_ahead(self) -> bool:
        """Does one step of what a later hook would otherwise wait for. True while more remains."""
        if not self._watching:
            self.watch()
            self.refresh()
            return True
        loaded = self.code.loaded.values()
        if any(found.corpus.graph.read_some(_GRAPH_STEP) for found in loaded):
            return True
        if waiting := next((found for found in loaded if not found.is_complete), None):
            waiting.catch_up_a_little()
            self.check(patient=False)
            return True
        return False

    def _open(self) -> None:
        self.tree = Tree(self.root, self.config.ignore)
        if self._watching:
            self.tree.watch()
        self.code = Codebase(self.tree, self.config.python_environment)
        self.chokepoints = Chokepoints(self.code, self.config.test_folders)
        self._specs_are_current = False
        self._present: set[str] = set()
        self._derived = {}

    def _servers_started(self) -> int:
        return sum(references.corpus.servers.started for references in self.code.loaded.values())


def instrument(results: Collection[Result], is_warm: bool) -> Instrument:
    languages = tuple(dict.fromkeys(filter(None, (result.entry.language for result in results))))
    if not languages:
        return Instrument("none", "none")
    several = languages if len(languages) > 1 else None
    return Instrument(languages[0], "warm" if is_warm else "cold", several)
