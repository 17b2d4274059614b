"""`coherence enact`: records that a practice was followed, and how."""

import click

from coherence.cli import suggestions
from coherence.cli.recording import cite_option, recording
from coherence.journal.records import Record
from coherence.journal.writer import Writer
from coherence.practices import enact as enacting
from coherence.practices.load import load_practices, read_project, select


@click.command()
@click.argument("practice", shell_complete=suggestions.practices)
@click.option(
    "--step",
    "steps",
    multiple=True,
    help="N=done, N=done:<evidence>, N=deviated:<why> or N=skipped:<why>. One for every step.",
)
@click.option("--trigger", default="explicit", show_default=True, help="What called for it.")
@cite_option
@recording
def enact(
    writer: Writer, practice: str, steps: tuple[str, ...], trigger: str, cites: tuple[str, ...]
) -> Record:
    """Record how each step of PRACTICE went. Give its name or its id."""
    practices = load_practices(writer.root, *read_project(writer.root))
    return enacting.enact(writer, select(practices, practice), trigger, steps, cites)
