import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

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
from coherence.code.typescript import toolchain
from coherence.daemon.calls import request_run
from coherence.enforcement.report import Report
from coherence.journal.runs import Run, Verdict
from coherence.journal.stamp import check_session, stamp
from coherence.journal.store import append_run
from coherence.model.problems import UnavailableError


@click.command()
@root_argument
@click.option("--invariant", "names", multiple=True, help="Check only this one. Repeatable.")
@click.option("--status", is_flag=True, help="Show the recorded verdicts and check nothing.")
@click.option(
    "--no-record", is_flag=True, help="Write nothing to the project: for CI and pre-commit."
)
@click.option("--no-server", is_flag=True, help="Check in this process and leave no daemon.")
@click.option(
    "--form", type=click.Choice(["chokepoint", "totality-oracle"]), help="Check only this form."
)
@click.option("--each", is_flag=True, help="Run each oracle's test in an invocation of its own.")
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
    form: str | None,
    each: bool,
    timeout: float,
    as_json: bool,
    session: str | None,
    agent: str | None,
    work: str | None,
) -> None:
    """Check the invariants against the code.

    Exits 1 on a bypass, a failing test, a spec problem, or a check that could not run.
    """
    folder = project_root(root)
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
        chokepoints = partial(check_fetching, folder, names, use_daemon=not no_server)
        report = check_forms(folder, names, form, each, timeout, chokepoints)
    if made:
        record = Run(
            **made.result(),
            instrument=report.instrument,
            latency=round((time.monotonic() - started) * 1000),
            invariants=tuple(result.entry for result in report.results),
        )
    if as_json:
        print_json(record)
        for problem in report.problems:
            click.echo(problem, err=True)
    else:
        print_report(report)
    if report.results and not no_record:
        append_run(folder, record)
    if report.shrunk and not no_record:
        from coherence.cli.baseline import shrink

        shrink(folder, report, session, agent, work)
    holds = all(result.entry.verdict is Verdict.PASS for result in report.results)
    sys.exit(0 if holds and not report.problems else 1)


def _stamp(root: Path, session: str | None, agent: str | None, work: str | None) -> dict[str, Any]:
    """The fields that say who ran it, on what, and for which work."""
    from coherence.cli.recording import callers_writer  # While the daemon is already checking.

    writer = callers_writer(session, agent, work, root)
    with closing(writer.index):
        return asdict(stamp(root, writer.session, writer.agent)) | writer.binding()._asdict()


def check_fetching(root: Path, names: tuple[str, ...], use_daemon: bool) -> Report:
    report = request_run(root, names, use_daemon)
    if all(result.entry.reason != toolchain.MISSING for result in report.results):
        return report
    click.echo(f"Fetching the TypeScript {toolchain.VERSION} server, once.", err=True)
    try:
        toolchain.fetch()
    except UnavailableError as error:
        click.echo(f"coherence: {error}", err=True)
        return report
    return request_run(root, names, use_daemon)
