"""`coherence experiment`: say what you expect before you try, then what happened."""

from typing import Any

import click

from coherence.cli.recording import cite_option, id_argument, recording
from coherence.journal.experiments import outcome, read_results
from coherence.journal.records import Close, Experiment, Record
from coherence.journal.refusals import find
from coherence.journal.writer import Writer


@click.group()
def experiment() -> None:
    """Record an expectation before trying it, and then the result."""


@experiment.command()
@click.argument("expectation")
@click.option("--context", multiple=True, help="Something that it depends on. Repeatable.")
@click.option("--action", "actions", multiple=True, required=True, help="A step. Repeatable.")
@click.option(
    "--success", "criteria", multiple=True, required=True, help="A criterion. Repeatable."
)
@cite_option
@recording
def create(writer: Writer, **fields: Any) -> Record:
    """Record an EXPECTATION, the steps that try it and what would count as success."""
    return writer.write(Experiment, **fields)


@experiment.command()
@id_argument
@click.option(
    "--result",
    "given",
    multiple=True,
    metavar="STEP=RESULT",
    help="pass, fail or unknown, as in a1=pass. One for every action and criterion.",
)
@recording
def close(writer: Writer, id: str, given: tuple[str, ...]) -> Record:
    """Record how each step of an experiment went."""
    planned = find(writer.index, id, Experiment)
    assert isinstance(planned, Experiment)
    results = read_results(planned, given)
    return writer.write(Close, of=id, results=results, outcome=outcome(results))
