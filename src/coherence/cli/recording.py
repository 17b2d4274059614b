"""What the commands that write a record share."""

import os
import re
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from pathlib import Path
from typing import Any

import click

from coherence.cli import suggestions
from coherence.cli.common import (
    agent_option,
    json_option,
    print_json,
    project_root,
    session_option,
    work_option,
)
from coherence.journal.paths import anchor, clean
from coherence.journal.records import Escalation, Experiment, Record, WorkOrder
from coherence.journal.refusals import check_texts
from coherence.journal.writer import Writer
from coherence.lifecycle.caller import identify_caller
from coherence.model.quoting import one_line, quoted
from coherence.workspace.roots import from_root

Command = Callable[..., None]


def _ids(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(id for text in given for id in record_id(text).replace(",", " ").split())
    )


def record_id(text: str) -> str:
    return one_line(text).lower()


id_argument = click.argument("id", type=record_id, shell_complete=suggestions.records)
cite_option = click.option(
    "--cite",
    "cites",
    multiple=True,
    callback=_ids,
    shell_complete=suggestions.records,
    help="A record that this rests on. Repeatable.",
)
human_option = click.option("--human", help="What a person said about it, in their words.")


def because_option(help: str) -> Callable[[Command], Command]:
    return click.option("--because", required=True, help=help)


def named_paths(root: Path, given: tuple[str, ...]) -> tuple[str, ...]:
    """From the root. One that does not exist is kept, since it may be written next."""
    check_texts({"path": given})
    each = (path for text in given for path in _split(root, text.replace("\\", "/")))
    found = tuple(dict.fromkeys(from_root(root, path.strip()) for path in each))
    for path in found:
        if not os.path.lexists(root / anchor(clean(path))):
            click.echo(f"{quoted(path)} does not exist. If that is a slip, retract this.", err=True)
    return found


def _split(root: Path, text: str) -> list[str]:
    """At commas, other than those of a glob's braces or of a file's own name."""
    parts = [part for part in re.split(r",(?![^{}]*\})", text) if part.strip()]
    return [text] if not parts or os.path.lexists(root / from_root(root, text)) else parts


def callers_writer(
    session: str | None, agent: str | None, work: str | None = None, root: Path | None = None
) -> Writer:
    root = root or project_root()
    return Writer(root, *identify_caller(root, session, agent), work and record_id(work))


def recording(verb: Callable[..., Record]) -> Command:
    """Adds the shared options. The verb takes the caller's Writer first, and returns its record."""
    return work_option(recording_work(verb))


def recording_work(verb: Callable[..., Record]) -> Command:
    """The same without --work, for the records of work orders themselves."""

    @wraps(verb)
    def command(session: str | None, agent: str | None, as_json: bool, **own: Any) -> None:
        writer = callers_writer(session, agent, own.pop("work", None))
        writer.index.refresh_soon()
        with closing(writer.index):
            record = verb(writer, **own)
            offers = () if as_json else _offers(record, writer)
        if as_json:
            print_json(record)
        else:
            click.echo("\n".join([_receipt(record), *offers]))

    return session_option(agent_option(json_option(command)))


def _offers(record: Record, writer: Writer) -> list[str]:
    """A defect that has just been given a class may be the second of its kind."""
    classified = getattr(record, "classifies", None) or record
    if not getattr(classified, "class_", None):
        return []
    from coherence.memory.lessons import recurrences

    writer.index.refresh()
    defect = getattr(classified, "of", record.id)
    return [each.offer for each in recurrences(writer.index) if defect in each.defects]


def _receipt(record: Record) -> str:
    text = f"Recorded {record.kind} {record.id}"
    text += f", bound to {record.work}." if record.work else "."
    if isinstance(record, Escalation):
        text += " It stays open until a person answers."
    if isinstance(record, Experiment):
        steps = (step.id.rpartition(".")[2] for step in (*record.actions, *record.criteria))
        results = " ".join(f"--result {step}=<pass|fail|unknown>" for step in steps)
        text += f" End it with: coherence experiment close {record.id} {results}"
    if isinstance(record, WorkOrder):
        text += f' Start it with: coherence work move {record.id} active --because "<why now>"'
    return text
