"""`coherence baseline`: adopt a rule today, and fix its old bypasses later."""

import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
from msgspec import Struct

from coherence.cli import suggestions
from coherence.cli.checking import check_fetching
from coherence.cli.common import (
    agent_option,
    json_option,
    project_root,
    session_option,
    work_option,
)
from coherence.cli.each_project import in_each_project
from coherence.cli.query_common import read_specs
from coherence.cli.record_output import show, show_json
from coherence.cli.recording import callers_writer
from coherence.enforcement.baseline import BYPASSES, Frozen, frozen_sites
from coherence.enforcement.freezing import count_uses, freeze
from coherence.enforcement.ratchet import record_shrunk
from coherence.enforcement.report import Report, Result
from coherence.journal.records import Decision
from coherence.journal.runs import Place
from coherence.journal.writer import Writer
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line
from coherence.spec.model import Invariant

_BECAUSE = "These bypasses are older than the rule's enforcement."


class Row(Struct, frozen=True, omit_defaults=True):
    invariant: str
    frozen: tuple[Place, ...]
    refused: tuple[Place, ...]  # Bypasses beyond the baseline.
    records: tuple[str, ...]  # The decisions that the baseline is made of.
    recorded: bool  # The last of them was written just now.
    obstacle: str = ""


@click.command()
@click.option(
    "--invariant",
    "names",
    multiple=True,
    shell_complete=suggestions.invariants,
    help="Only this one. Repeatable.",
)
@click.option("--because", default=_BECAUSE, help="Why they are frozen, and not fixed.")
@click.option("--show", "only_show", is_flag=True, help="List what is frozen, and record nothing.")
@json_option
@session_option
@agent_option
@work_option
@in_each_project
def baseline(
    names: tuple[str, ...],
    because: str,
    only_show: bool,
    as_json: bool,
    session: str | None,
    agent: str | None,
    work: str | None,
) -> None:
    """Freeze today's bypasses, so that only new ones fail. A baseline only shrinks.

    Exits 1 if a bypass is left unfrozen, or a check could not run.
    """
    root = project_root()
    report = check_fetching(root, names, use_daemon=True)
    if report.problems:
        raise InputError(
            f"Nothing was frozen, because the specs have problems.\n{report.problems[0]}"
        )
    writer = callers_writer(session, agent, work, root)
    with closing(writer.index):
        rows = list(_rows(report, writer, None if only_show else because))
    if as_json:
        show_json({"baselines": rows})
    else:
        lines = [line for row in rows for line in _describe(row, only_show)]
        show(lines or ["Nothing is frozen." if only_show else "There is no bypass to freeze."])
        if any(row.recorded for row in rows):
            click.echo("Commit .coherence/ so that everyone has this baseline.")
    sys.exit(int(any(row.refused or row.obstacle for row in rows)))


def shrink(
    root: Path, report: Report, session: str | None, agent: str | None, work: str | None
) -> None:
    """Records what a run found fixed."""
    writer = callers_writer(session, agent, work, root)
    with closing(writer.index):
        record_shrunk(writer, report.shrunk)
    click.echo("Fixed bypasses have left the baseline. Commit .coherence/ with the fix.", err=True)


def _rows(report: Report, writer: Writer, because: str | None) -> Iterator[Row]:
    """Without a reason, nothing is recorded."""
    rules = {rule.address: rule for rule in read_specs(writer.root).invariants}
    baselines = frozen_sites(writer.index.answers(BYPASSES.topic), rules.values())
    shrunk = {f"{each.component}/{each.name}": each for each in report.shrunk}
    for result in report.results:
        known, entry = baselines.get(result.address), result.entry
        obstacle = result.doubt if result.is_resolved else entry.reason
        frozen, refused, written = entry.frozen or (), entry.bypasses, []
        if because is not None and result.address in shrunk:
            written = record_shrunk(writer, [shrunk[result.address]])
        elif (
            because is not None and refused and result.address in rules and not (known or obstacle)
        ):
            written = [_first(rules[result.address], result, writer, because)]
            frozen, refused = refused, ()
        if frozen or refused or written or obstacle:
            ids = (*_ids(known), *(record.id for record in written))
            yield Row(result.address, frozen, refused, ids, bool(written), obstacle)


def _first(rule: Invariant, result: Result, writer: Writer, because: str) -> Decision:
    value = freeze(rule, count_uses(result.bypasses), result.bypasses)
    return writer.write(Decision, chose=BYPASSES.chose(value), because=because)


def _ids(known: Frozen | None) -> tuple[str, ...]:
    return known.records if known else ()


def _describe(row: Row, lists_sites: bool) -> Iterator[str]:
    count = counted(len(row.frozen), "bypass", "bypasses")
    ids = one_line(", ".join(row.records), 2000)
    yield f"{one_line(row.invariant)}: {count} frozen" + (f" ({ids})" if ids else "")
    if row.obstacle:
        yield f"  Not checked in full, so nothing was recorded: {one_line(row.obstacle, 600)}"
    for places, what in (
        (row.frozen if lists_sites else (), "frozen"),
        (row.refused, "not frozen"),
    ):
        for place in places:
            yield f"  {one_line(place.file)}:{place.line}: {one_line(place.symbol)} is {what}"
    if row.refused and row.records:
        yield "  A baseline only shrinks. Fix what is not frozen, or escalate to a person."
