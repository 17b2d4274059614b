import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec.structs import asdict, replace

from coherence.cli import suggestions
from coherence.cli.checking import send_fetching
from coherence.cli.common import (
    agent_option,
    json_option,
    print_json,
    project_root,
    root_argument,
    session_option,
    timeout_option,
    work_option,
)
from coherence.cli.each_project import in_each_project
from coherence.cli.run_oracles import check_forms
from coherence.cli.run_output import print_report
from coherence.cli.weakenings import base_option
from coherence.enforcement.report import Request
from coherence.journal.runs import Run
from coherence.journal.stamp import check_session, stamp
from coherence.journal.store import append_run
from coherence.spec.states import is_green


@click.command()
@root_argument
@click.option(
    "--invariant",
    "names",
    multiple=True,
    shell_complete=suggestions.invariants,
    help="Check only this one. Repeatable.",
)
@click.option("--status", is_flag=True, help="Show the recorded verdicts and check nothing.")
@click.option(
    "--no-record", is_flag=True, help="Write nothing to the project: for CI and pre-commit."
)
@click.option("--no-server", is_flag=True, help="Check in this process and leave no daemon.")
@click.option(
    "--form", type=click.Choice(["chokepoint", "totality-oracle"]), help="Check only this form."
)
@click.option("--no-checkers", is_flag=True, help="Do not run tach, import-linter or Pyright.")
@click.option("--each", is_flag=True, help="Run each oracle's test in an invocation of its own.")
@click.option(
    "--observe", is_flag=True, help="Then run the oracles' tests under coverage, for `mass`."
)
@base_option
@timeout_option
@json_option
@session_option
@agent_option
@work_option
@in_each_project
def run(
    root: str | None,
    names: tuple[str, ...],
    status: bool,
    no_record: bool,
    no_server: bool,
    no_checkers: bool,
    form: str | None,
    each: bool,
    observe: bool,
    base: str | None,
    timeout: float,
    as_json: bool,
    session: str | None,
    agent: str | None,
    work: str | None,
) -> None:
    """Check the invariants against the code.

    Exits 1 on a bypass, a failing test, a lapsed refutation, a weakening, a spec problem, or a
    check that could not run.
    """
    folder = project_root(root)
    if observe and (status or form == "chokepoint"):
        raise click.UsageError("--observe runs tests. Leave out --status and --form chokepoint.")
    if status:
        from coherence.cli.run_status import print_status

        sys.exit(print_status(folder, names, as_json))
    if session is not None:
        check_session(session)
    started = time.monotonic()
    with ThreadPoolExecutor() as pool:
        # The stamp takes a `git status`, which can run beside the check.
        is_stamped = as_json or not no_record
        made = is_stamped and pool.submit(_stamp, folder, session, agent, work)
        is_tests_only = form == "totality-oracle"
        request = Request(names, weakenings="only" if is_tests_only else "also", base=base)
        report = send_fetching(folder, request, use_daemon=not (no_server or is_tests_only))
        checked = check_forms(folder, names, form, each, timeout, report, not no_checkers)
        report = replace(checked, weakened=report.weakened)
    weakened = report.weakened
    if made:
        record = Run(
            **made.result(),
            instrument=report.instrument,
            latency=round((time.monotonic() - started) * 1000),
            invariants=tuple(result.entry for result in report.results),
        )
    if not as_json:
        print_report(report)
    if report.results and not no_record:
        append_run(folder, record)
    if report.shrunk and not no_record:
        from coherence.cli.baseline import shrink

        shrink(folder, report, session, agent, work)
    observed: list[dict[str, object]] = []
    if observe:
        from coherence.cli.observed import observe_run

        observed = observe_run(folder, report, each, timeout, quiet=as_json)
    if as_json:
        also: dict[str, object] = {"observations": observed} if observe else {}
        told = {"weakenings": weakened.found, "weakeningsNotRun": weakened.obstacle}
        also |= {key: value for key, value in told.items() if value}
        print_json(msgspec.to_builtins(record) | also)
        for problem in report.problems:
            click.echo(problem, err=True)
    holds = all(is_green(result.entry) for result in report.results)
    holds &= all(observation["standing"] == "current" for observation in observed)
    sys.exit(
        0 if holds and not (report.problems or weakened.unapproved or weakened.obstacle) else 1
    )


def _stamp(root: Path, session: str | None, agent: str | None, work: str | None) -> dict[str, Any]:
    """The fields that say who ran it, on what, and for which work."""
    from coherence.cli.recording import callers_writer  # While the daemon is already checking.

    writer = callers_writer(session, agent, work, root)
    with closing(writer.index):
        return asdict(stamp(root, writer.session, writer.agent)) | writer.binding()._asdict()
