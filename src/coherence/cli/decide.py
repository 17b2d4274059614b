"""`coherence decide` and `retract`."""

from typing import Any

import click

from coherence.cli.recording import (
    because_option,
    cite_option,
    human_option,
    id_argument,
    named_paths,
    recording,
)
from coherence.journal.records import Decision, Record, Retraction
from coherence.journal.refusals import refusal
from coherence.journal.writer import Writer


@click.command()
@click.argument("chose")
@click.option(
    "--over", multiple=True, help="What you rejected, or `none` if nothing was. Repeatable."
)
@because_option("Why this, and not the alternatives.")
@click.option("--about", multiple=True, help="A file, folder or glob that it bears on. Repeatable.")
@human_option
@cite_option
@recording
def decide(writer: Writer, over: tuple[str, ...], about: tuple[str, ...], **fields: Any) -> Record:
    """Record what you CHOSE, over what, and why."""
    is_alone = any(text.strip().lower() == "none" for text in over)
    if is_alone and len(over) > 1:
        raise refusal("`--over none` says that nothing was rejected. Drop it, or the others.")
    paths = named_paths(writer.root, about)
    return writer.write(Decision, over="none" if is_alone else over, about=paths, **fields)


@click.command()
@id_argument
@because_option("Why it no longer stands.")
@recording
def retract(writer: Writer, id: str, because: str) -> Record:
    """Withdraw a record. It stays in the journal, and stops counting."""
    return writer.write(Retraction, of=id, because=because)
