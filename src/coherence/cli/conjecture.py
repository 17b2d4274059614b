"""`coherence conjecture`, `resolved` and `dismiss`: a surprise, and what became of it."""

from typing import Any

import click

from coherence.cli.recording import because_option, cite_option, id_argument, record_id, recording
from coherence.journal.records import Conjecture, Dismissal, Record, Resolution
from coherence.journal.writer import Writer

_ALWAYS_POSSIBLE = "the instrument is wrong"


@click.command()
@click.argument("observation")
@click.option("--could-be", multiple=True, help="A possible explanation. Repeatable.")
@click.option("--discriminated-by", required=True, help="What would tell the explanations apart.")
@cite_option
@recording
def conjecture(writer: Writer, could_be: tuple[str, ...], **fields: Any) -> Record:
    """Record an OBSERVATION that you cannot explain yet."""
    explanations = tuple(dict.fromkeys((*could_be, _ALWAYS_POSSIBLE)))
    return writer.write(Conjecture, could_be=explanations, **fields)


@click.command()
@id_argument
@because_option("What settled it.")
@click.option("--as", "as_", help="For a conjecture: the explanation that held.")
@click.option("--guard", help="For a defect: the invariant or test that keeps it from returning.")
@click.option(
    "--decision", type=record_id, help="For a defect: the decision to leave it unguarded."
)
@recording
def resolved(writer: Writer, id: str, **fields: Any) -> Record:
    """Record that a conjecture or a defect is settled."""
    return writer.write(Resolution, of=id, **fields)


@click.command()
@id_argument
@because_option("Why it is not worth settling.")
@recording
def dismiss(writer: Writer, id: str, because: str) -> Record:
    """Put a conjecture or a defect aside, unsettled."""
    return writer.write(Dismissal, of=id, because=because)
