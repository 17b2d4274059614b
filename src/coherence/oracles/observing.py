"""Runs oracles' tests under coverage. It is a pass of its own, so it cannot sway a verdict."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from coherence.journal.runs import Verdict
from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted
from coherence.oracles import coverage
from coherence.oracles.coverage import Hits, PytestReport
from coherence.oracles.execution import Tests
from coherence.oracles.outcomes import Outcome, not_run
from coherence.oracles.reports import Case
from coherence.oracles.setups import Runner, Setup, Suite, Whereabouts
from coherence.oracles.titles import selects
from coherence.workspace.processes import Finished

_NO_COVERAGE = (
    "The test command wrote no coverage. It must run pytest, or be a `testJson` command that "
    "passes its options on to vitest, jest or `node --test`."
)


class Trace(NamedTuple):
    """What the tests of one title did. Paths are from the root."""

    outcome: Outcome
    lines: Hits  # Python: lines that ran. JavaScript: the first line of each function that did.
    loaded: set[str]


def trace(
    suite: Suite, titles: Sequence[Whereabouts], each: bool, timeout: float
) -> dict[str, Trace]:
    """pytest tells its tests apart within one invocation. The others get one for each title."""
    python = [where for where in titles if all(path.endswith(".py") for path in where.files)]
    found = _Observed(suite, timeout).traces(python, each)
    for where in (where for where in titles if where not in python):
        found |= _Observed(suite, timeout, where).traces([where], each=True)
    return found


class _Observed(Tests):
    def __init__(self, suite: Suite, timeout: float, alone: Whereabouts | None = None) -> None:
        super().__init__(suite, timeout)
        self._alone, self._plain_env = alone, self._env
        self._reports: list[PytestReport] = []
        self._latest: Hits | None = None  # Of the last invocation of a JavaScript runner.
        self._scripts: list[Hits] = []

    def traces(self, titles: Sequence[Whereabouts], each: bool) -> dict[str, Trace]:
        return {title: self._trace(title, o) for title, o in self.run(titles, each).items()}

    def _trace(self, title: str, outcome: Outcome) -> Trace:
        tests = (test for report in self._reports for test in report.tests)
        parts = [test.lines for test in tests if selects(title, test.titles, test.file)]
        parts += self._scripts
        if outcome.verdict is Verdict.NOT_RUN or not parts:
            is_explained = outcome.verdict is Verdict.NOT_RUN or outcome.is_unreported
            return Trace(not_run(outcome.reason if is_explained else _NO_COVERAGE), {}, set())
        lines: Hits = {}
        for part in parts:
            for path, own in self._own(part).items():
                lines.setdefault(own, set()).update(part[path])
        loaded = self._own({path for report in self._reports for path in report.loaded})
        return Trace(outcome, lines, {*lines, *loaded.values(), *outcome.files})

    def _own(self, paths: Iterable[str]) -> dict[str, str]:
        real, start = {path: os.path.realpath(path) for path in paths}, f"{self._root}/"
        return {path: to.removeprefix(start) for path, to in real.items() if to.startswith(start)}

    def _cases(
        self, setup: Setup, titles: list[str], files: list[str], exact: bool = False
    ) -> list[Case]:
        cases = super()._cases(setup, titles, files, exact)
        if not self._alone or self._latest is None:
            return cases
        own = [case for case in cases if selects(self._alone.title, case.titles, case.file)]
        around = {case.titles[:end] for case in own for end in range(len(case.titles) + 1)}
        others = [c for c in cases if c.status != "skipped" and c.titles not in around]
        if own and others and exact:
            raise UnavailableError(
                f"The runner also ran {quoted(' '.join(others[0].titles))}, whose coverage cannot "
                "be told from this test's. Give the test a title, or a parent, of its own."
            )
        if own and others:
            is_by_name = self._runner(setup) == "node:test"  # It matches each level apart.
            names = {
                n for c in own for n in (c.titles[-1:] if is_by_name else [" ".join(c.titles)])
            }
            return self._cases(setup, sorted(names), files, exact=True)
        self._scripts += [self._latest] if own else []
        return cases

    def _execute(self, setup: Setup, command: list[str]) -> Finished:
        runner, self._latest = self._runner(setup), None
        with tempfile.TemporaryDirectory(prefix="coherence-coverage-") as name:
            folder = Path(name)
            if runner in ("pytest", "manage.py", "configured"):
                self._env = coverage.pytest_environment(self._plain_env, self._root, folder)
                done = super()._execute(setup, command)
                self._reports += coverage.read_pytest(folder)
                return done
            done = super()._execute(setup, coverage.with_lcov(command, runner, folder))
            self._latest = coverage.read_lcov(folder, self._root / setup.cwd)
        if package := coverage.lacking_package(done.output) if self._latest is None else None:
            raise UnavailableError(
                f"{package} is not installed. Add it to the project's devDependencies."
            )
        return done

    def _runner(self, setup: Setup) -> Runner:
        """A configured command is taken to run the runner that the test is written for."""
        if setup.runner != "configured" or not self._alone:
            return setup.runner
        detected = (self._suite.detected(path) for path in self._alone.files)
        return next((each.runner for each in detected if each), "configured")
