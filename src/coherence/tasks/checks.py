"""Invariants, weakenings and tests, as we find them ourselves."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from coherence.daemon.calls import send
from coherence.enforcement.report import Request, Result
from coherence.model.problems import CoherenceError
from coherence.model.quoting import one_line
from coherence.model.weakenings import Weakening
from coherence.oracles.check import with_oracles
from coherence.oracles.discovery import read_suite
from coherence.oracles.execution import Tests
from coherence.oracles.outcomes import cause
from coherence.oracles.reports import Case
from coherence.oracles.setups import Whereabouts
from coherence.tasks.model import WORKTREES, Invariant, Start, TestRun, Verdict
from coherence.workspace.processes import Finished, run_tree

TEST_SECONDS = 600
NO_RUNNER = "tests"


class Standing(NamedTuple):
    results: dict[str, Result]
    weakenings: tuple[Weakening, ...] = ()
    obstacles: tuple[str, ...] = ()

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {name: result.entry.verdict.value for name, result in self.results.items()}

    @property
    def bypasses(self) -> dict[str, int]:
        return {name: len(result.bypasses) for name, result in self.results.items()}

    def against(self, start: Start) -> tuple[Invariant, ...]:
        def compared(name: str) -> Invariant:
            now = self.results.get(name)
            places = tuple(one_line(f"{b.file}:{b.line}") for b in (now.bypasses if now else ()))
            reason = one_line(now.entry.reason) if now and now.entry.verdict != "pass" else ""
            before, after = start.invariants.get(name), verdicts.get(name)
            return Invariant(name, before, after, places, reason, start.bypasses.get(name, 0))

        verdicts = self.verdicts
        return tuple(map(compared, dict.fromkeys([*start.invariants, *self.results])))


def standing(root: Path, runs_tests: bool, base: str = "") -> Standing:
    """`base` is the commit that the task began at, so that a commit of its own hides nothing."""
    try:
        report = send(root, Request(weakenings="also" if base else "no", base=base or None), True)
        if report.oracles and runs_tests:
            report = with_oracles(root, report, False, TEST_SECONDS)
    except CoherenceError as error:
        return Standing({}, obstacles=(f"The invariants: {one_line(str(error))}",))
    results = {
        one_line(r.address + f" ({r.entry.form})" * (r.entry.form != "chokepoint")): r
        for r in report.results
    }
    obstacle = report.weakened.obstacle
    obstacles = (f"The check for weakened rules: {one_line(obstacle)}",) if obstacle else ()
    return Standing(results, tuple(report.weakened.unapproved), obstacles)


def run_tests(root: Path, command: str) -> tuple[TestRun, ...]:
    if command:
        return (
            _by_exit(one_line(command), run_tree(["/bin/sh", "-c", command], root, TEST_SECONDS)),
        )
    suite, runs = read_suite(root), []
    for setup in suite.setups_for(Whereabouts("", {}, tuple(suite.texts))):
        name = one_line(setup.runner + f" in {setup.cwd}" * bool(setup.cwd))
        try:
            found = Tests(suite, TEST_SECONDS).run_all(setup)
            runs.append(
                _by_exit(name, found) if isinstance(found, Finished) else _by_cases(name, found)
            )
        except CoherenceError as error:
            runs.append(TestRun(name, "not run", one_line(str(error))))
    return tuple(runs) or (TestRun(NO_RUNNER, "not run", "none was found. Name them with --test."),)


def obstacles(tests: tuple[TestRun, ...]) -> list[str]:
    """Runners that were tried and gave no verdict."""
    return [
        f"The tests of {t.runner}"
        for t in tests
        if t.verdict == "not run" and t.runner != NO_RUNNER
    ]


def _by_exit(name: str, done: Finished) -> TestRun:
    if done.status is None:
        return TestRun(name, "not run", f"it timed out after {TEST_SECONDS} seconds")
    if done.status:
        return TestRun(name, "fail", f"exit status {done.status}", (one_line(cause(done.output)),))
    return TestRun(name, "pass", "exit status 0")


def _failure(case: Case) -> str:
    """A file that could not be loaded has its cause at the end of a traceback."""
    said = case.message if case.titles else cause(case.message)
    return one_line(f"{' '.join((case.file, *case.titles))}: {said}", 200)


def _by_cases(name: str, cases: list[Case]) -> TestRun:
    cases = [case for case in cases if not case.file.startswith(f"{WORKTREES}/")]
    failures = tuple(_failure(case) for case in cases if case.status in ("failed", "error"))
    counts = Counter(case.status for case in cases)
    verdict: Verdict = "fail" if failures else "pass" if counts["passed"] else "not run"
    detail = ", ".join(f"{count} {status}" for status, count in counts.items()) or "no test ran"
    return TestRun(name, verdict, detail, failures[:20])
