"""`coherence adopt`: list a folder of a monorepo as a project."""

import os
from pathlib import Path

import click

from coherence.adoption.adopt import adopt_folder
from coherence.model.quoting import one_line
from coherence.workspace.registry import top_of


@click.command()
@click.argument("folder")
def adopt(folder: str) -> None:
    """Make FOLDER a project of its own, in the config at the top of the repository."""
    top = top_of(Path.cwd().resolve())
    here = os.path.abspath(folder)
    adopted = one_line(
        adopt_folder(top, os.path.relpath(here, top) if os.path.lexists(here) else folder)
    )
    click.echo(f"Adopted {adopted}. Next, in that folder:")
    click.echo('  coherence scaffold component . "<what it is for>"')
