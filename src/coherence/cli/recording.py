"""What the commands that write a record share."""

from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Any

import click

from coherence.cli.common import (
    agent_option,
    json_option,
    print_json,
    project_root,
    session_option,
    work_option,
)
from coherence.journal.records import Escalation, Record, WorkOrder
from coherence.journal.writer import Writer
from coherence.lifecycle.caller import identify_caller

Command = Callable[..., None]


def _ids(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(id for text in given for id in text.replace(",", " ").lower().split())
    )


id_argument = click.argument("id", type=lambda text: text.strip().lower())
cite_option = click.option(
    "--cite", "cites", multiple=True, callback=_ids, help="A record that this rests on. Repeatable."
)
human_option = click.option("--human", help="What a person said about it, in their words.")


def because_option(help: str) -> Callable[[Command], Command]:
    return click.option("--because", required=True, help=help)


def callers_writer(session: str | None, agent: str | None, work: str | None = None) -> Writer:
    root = project_root()
    return Writer(root, *identify_caller(root, session, agent), work)


def recording(verb: Callable[..., Record]) -> Command:
    """Adds the shared options. The verb takes the caller's Writer first, and returns its record."""
    return work_option(recording_work(verb))


def recording_work(verb: Callable[..., Record]) -> Command:
    """The same without --work, for the records of work orders themselves."""

    @wraps(verb)
    def command(session: str | None, agent: str | None, as_json: bool, **own: Any) -> None:
        writer = callers_writer(session, agent, own.pop("work", None))
        with closing(writer.index):
            record = verb(writer, **own)
        if as_json:
            print_json(record)
        else:
            click.echo(_receipt(record))

    return session_option(agent_option(json_option(command)))


def _receipt(record: Record) -> str:
    text = f"Recorded {record.kind} {record.id}"
    text += f", bound to {record.work}." if record.work else "."
    if isinstance(record, Escalation):
        text += " It stays open until a person answers."
    if isinstance(record, WorkOrder):
        text += f' Start it with: coherence work move {record.id} active --because "<why now>"'
    return text
