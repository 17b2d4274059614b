"""The process that sees one task through. Started again after a crash, it writes the report."""

import logging
import os
import shutil
import signal
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import asdict, replace

from coherence.daemon import launch, wire
from coherence.journal.stamp import now
from coherence.model.problems import CoherenceError
from coherence.model.quoting import one_line
from coherence.tasks import budget, checks, orders
from coherence.tasks.attempt import Follower, mark_of, tell
from coherence.tasks.changes import changes_of
from coherence.tasks.claims import false_claims
from coherence.tasks.control import KILLED
from coherence.tasks.model import NOTE, TURNED_AWAY, Report, Start, Status, Task, TestRun
from coherence.tasks.prompts import handover_from, prompt_for
from coherence.tasks.settings import read_settings
from coherence.tasks.store import Store
from coherence.tasks.watchman import watched
from coherence.tasks.worktrees import move_out
from coherence.workspace.copies import NO_REINSTALL, make_site
from coherence.workspace.past import remember
from coherence.workspace.processes import end_marked, unwinding_on_signals
from coherence.workspace.registry import top_of
from coherence.workspace.roots import daemon_and_folder

_STATUSES: dict[str, Status] = {
    "done": "done",
    "timed out": "timed out",
    "over budget": "over budget",
}


def supervise(store: Store, task: Task, is_new: bool) -> None:
    """SIGTERM cuts the agent or the tests short, and the report is written all the same."""
    try:
        with suppress(SystemExit), unwinding_on_signals():
            if is_new:
                task.status, task.cause = _work(store, task)
    except Exception as error:
        task.status, task.cause = "failed", _cause(error)
    _ignore_kills()
    end_marked(mark_of(task.id))
    folder = store.folder(task.id)
    if task.status == "running":
        task.status = "killed" if (folder / KILLED).exists() else "crashed"
        task.cause = "its supervisor was ended" if task.status == "crashed" else ""
    for attempt in task.attempts:
        attempt.outcome = attempt.outcome or task.status
    task.ended = task.ended or now()
    store.save(task)
    for scratch in folder.glob("run-*"):
        shutil.rmtree(scratch, ignore_errors=True)
    try:
        _conclude(store, task, may_test=is_new and task.status != "killed")
    except Exception as error:
        report = store.report(task.id) or Report()
        store.save_report(task.id, replace(report, not_run=(f"The report: {_cause(error)}",)))
    task.is_reported = True
    store.save(task)


def _ignore_kills() -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # What we start would inherit SIG_IGN.


def _cause(error: Exception) -> str:
    if isinstance(error, CoherenceError | OSError):
        return one_line(str(error))
    logging.exception("the supervisor failed")
    return one_line(repr(error))


def _work(store: Store, task: Task) -> tuple[Status, str]:
    root = Path(task.root)
    if task.branch:
        _import_from_worktree(store, task)
    task.work = orders.open_order(task)
    store.save(task)
    tell(store, task, "Check", "the project as it is")
    past = remember(top_of(root))
    before = checks.standing(root, task.request.run_tests, past.commit)
    if before.results:  # Their tests may have left files.
        past = remember(top_of(root))
    weakenings = tuple(each.id for each in before.weakenings)
    start = Start(
        **asdict(past), invariants=before.verdicts, bypasses=before.bypasses, weakenings=weakenings
    )
    store.state.spare(task.id, (version.hash for version in start.files.values()))
    store.save_start(task.id, start)
    deadline, handover = time.monotonic() + task.request.deadline, ""
    for agent in task.agents:
        left = budget.left_today()
        if left is not None and left <= 0 and agent.name not in read_settings().free:
            return "over budget", "today's budget is spent"
        tell(store, task, "Start", agent.name)
        attempt = Follower(store, task, agent, deadline).run(prompt_for(task, agent, handover))
        if attempt.outcome not in TURNED_AWAY or agent == task.agents[-1]:
            break
        tell(store, task, NOTE, f"{agent.name} hands over. {attempt.outcome}: {attempt.cause}")
        orders.take_back(task, f"{agent.name} could not go on: {attempt.outcome}")
        decided = orders.decisions(task, store.sessions(task.id))
        handover = handover_from(task, changes_of(store, task, start), decided)
    kind = f"{attempt.outcome}: " if attempt.outcome in TURNED_AWAY else ""
    return _STATUSES.get(attempt.outcome, "failed"), kind + attempt.cause


def _import_from_worktree(store: Store, task: Task) -> None:
    """Or the agent's tests, and ours, would pass on the main checkout's code."""
    site = store.folder(task.id) / "site"
    make_site(site, top_of(store.root), top_of(Path(task.root)))
    os.environ.update(NO_REINSTALL)
    given = os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(site), given]))


def _conclude(store: Store, task: Task, may_test: bool) -> None:
    start = store.start(task.id)
    # The files are saved first, so what the tests or a later crash bring is not among them.
    report = store.report(task.id) or (_account(store, task, start) if start else Report())
    store.save_report(task.id, report)
    store.state.spare(task.id, (change.before.hash for change in report.files if change.before))
    if start:
        tell(store, task, "Check", "the invariants and the tests")
        report = _checked(task, start, report, may_test and task.request.run_tests)
        store.save_report(task.id, report)
    if task.work:
        orders.close_order(task, report)
    if task.branch:
        launch.stop(wire.project_prefix(str(daemon_and_folder(Path(task.root))[0])))
        move_out(task)


def _account(store: Store, task: Task, start: Start) -> Report:
    root, files = Path(task.root), tuple(changes_of(store, task, start))
    words = "\n".join(attempt.words for attempt in task.attempts)
    claims = false_claims(
        words, top_of(root), root, {*task.wrote, *(change.path for change in files)}
    )
    decided = orders.decisions(task, store.sessions(task.id))
    return Report(files=files, false_claims=tuple(claims), decisions=decided)


def _checked(task: Task, start: Start, report: Report, may_test: bool) -> Report:
    root, command = Path(task.root), task.request.test
    why = f"the task ended as {task.status}" if task.request.run_tests else "--no-tests was given"
    tests: tuple[TestRun, ...] = (
        TestRun(checks.NO_RUNNER, "not run", "no file changed" if may_test else why),
    )
    after = None
    if may_test:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        try:
            with unwinding_on_signals():
                after = checks.standing(root, True, start.commit)
                tests = _marked_tests(task) if report.files or command else tests
        except SystemExit:
            tests = (TestRun(checks.NO_RUNNER, "not run", "they were killed"),)
        _ignore_kills()
    after = after or checks.standing(root, False, start.commit)
    return replace(
        report,
        tests=tests,
        invariants=after.against(start),
        weakenings=tuple(str(w) for w in after.weakenings if w.id not in start.weakenings),
        not_run=(*after.obstacles, *checks.obstacles(tests)),
    )


def _marked_tests(task: Task) -> tuple[TestRun, ...]:
    """The mark lets the next supervisor end them, should this one die."""
    os.environ[mark_of(task.id)] = "1"
    try:
        return checks.run_tests(Path(task.root), task.request.test)
    finally:
        del os.environ[mark_of(task.id)]


if __name__ == "__main__":
    with closing(Store(Path(sys.argv[1]))) as own:
        if not (found := own.find(sys.argv[2])).is_reported:
            with watched(own, found.id):
                supervise(own, found, is_new="--new" in sys.argv)
