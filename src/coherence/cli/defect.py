"""`coherence defect` and `classify`."""

import re
from typing import Any

import click

from coherence.cli.recording import (
    Command,
    because_option,
    cite_option,
    id_argument,
    named_paths,
    recording,
)
from coherence.journal.records import Classification, Decision, Defect, Record
from coherence.journal.refusals import refusal
from coherence.journal.writer import Writer
from coherence.telemetry.noting import note_defect

_CAUGHT = click.Choice(("review", "ci", "probe", "adopter", "self", "test"), case_sensitive=False)


def _origin(text: str) -> str:
    origin = text.strip().lower()
    if pull := re.fullmatch(r"(?:pr\s*#?|#)(\d+)", origin):
        return f"PR #{pull[1]}"
    if not re.fullmatch(r"[0-9a-f]{7,64}|pre-existing|unknown", origin):
        raise ValueError("Give a commit's hash, `PR #n`, `pre-existing` or `unknown`.")
    return origin


def _classifying(command: Command) -> Command:
    class_ = click.option("--class", "class_", help="The kind of defect, in the project's words.")
    introduced = click.option(
        "--introduced",
        type=_origin,
        metavar="TEXT",
        help="A commit, PR #n, pre-existing or unknown.",
    )
    caught = click.option("--caught", type=_CAUGHT, help="What found it.")
    return class_(introduced(caught(command)))


@click.command()
@click.argument("what")
@click.option("--evidence", required=True, help="What shows it.")
@click.option("--file", "files", multiple=True, help="A file, folder or glob. Repeatable.")
@click.option("--component", help="The folder of the component that it is in.")
@_classifying
@cite_option
@recording
def defect(writer: Writer, files: tuple[str, ...], **fields: Any) -> Record:
    """Record WHAT is wrong."""
    record = writer.write(Defect, files=named_paths(writer.root, files), **fields)
    note_defect(writer.root, record.id)
    return record


@click.command()
@id_argument
@_classifying
@because_option("Why it belongs there.")
@recording
def classify(writer: Writer, id: str, because: str, **fields: str | None) -> Record:
    """Say what kind a defect is, where it came from, or what caught it."""
    said = ", ".join(f"{name.strip('_')} {value}" for name, value in fields.items() if value)
    if not said:
        raise refusal("Give --class, --introduced or --caught.")
    return writer.write(
        Decision,
        chose=f"classify {id}: {said}",
        because=because,
        cites=(id,),
        classifies=Classification(id, **fields),
    )
