"""`coherence escalate`, `acknowledge` and `unable`: what an agent cannot settle alone."""

from typing import Any

import click

from coherence.cli.recording import (
    because_option,
    cite_option,
    human_option,
    id_argument,
    recording,
)
from coherence.journal.records import Acknowledgement, Escalation, Record, Unable
from coherence.journal.writer import Writer


@click.command()
@click.argument("what")
@because_option("Why this is not yours to settle.")
@human_option
@cite_option
@recording
def escalate(writer: Writer, **fields: Any) -> Record:
    """Record WHAT a person needs to decide."""
    return writer.write(Escalation, **fields)


@click.command()
@id_argument
@because_option("The answer.")
@human_option
@recording
def acknowledge(writer: Writer, id: str, **fields: Any) -> Record:
    """Record a person's answer to an escalation."""
    return writer.write(Acknowledgement, of=id, **fields)


@click.command()
@click.argument("what")
@because_option("What stood in the way.")
@cite_option
@recording
def unable(writer: Writer, **fields: Any) -> Record:
    """Record WHAT you could not do."""
    return writer.write(Unable, **fields)
