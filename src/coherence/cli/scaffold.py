"""`coherence scaffold`: drafts for a person or an agent to fill in."""

import os
from collections.abc import Iterator
from pathlib import Path

import click

from coherence.adoption.scaffold import Draft, add_to_spec, draft_invariant, scaffold_component
from coherence.cli.common import project_root
from coherence.cli.main import LazyGroup
from coherence.cli.scaffold_import import import_
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted, visible
from coherence.practices.draft import add_to_file, draft_practice
from coherence.spec.checklist import KINDS, shapes_for

ON_DEMAND = {"entrances": "scaffold_entrances:entrances", "control": "scaffold_control:control"}


class Drafts(LazyGroup):
    """These two draw the map, which the others should not wait to import."""

    table = ON_DEMAND


@click.group(cls=Drafts)
def scaffold() -> None:
    """Draft a component's spec, an invariant, a practice, entrances or their controls."""


scaffold.add_command(import_)


@scaffold.command()
@click.argument("folder")
@click.argument("intent")
def component(folder: str, intent: str) -> None:
    """Write a spec for FOLDER. INTENT says what the component is for."""
    root = project_root()
    file = scaffold_component(root, _project_folder(root, folder), intent)
    click.echo(f"Wrote {one_line(file)}. Add a rule to it with `coherence scaffold invariant`.")


@scaffold.command()
@click.argument("folder")
@click.argument("sentence")
@click.option("--name", help="A short name. Default: the sentence's first words.")
@click.option("--kinds", help=f"A comma list, or none. The kinds: {', '.join(KINDS)}.")
@click.option("--chokepoint", is_flag=True, help="Enforce it by a chokepoint (default).")
@click.option("--totality-oracle", is_flag=True, help="Enforce it by a test over a whole set.")
@click.option("--crossing", help='The trust levels that it separates, as "from -> to".')
@click.option("--protects", default="", help="What only the chokepoint may use.")
@click.option("--door", default="", help="The chokepoint: the symbols or modules that may use it.")
@click.option("--preview", is_flag=True, help="Show its bypasses and its entrances. Write nothing.")
@click.option("--write", is_flag=True, help="Add the bullet to the spec instead of printing it.")
def invariant(
    folder: str,
    sentence: str,
    name: str | None,
    kinds: str | None,
    chokepoint: bool,
    totality_oracle: bool,
    crossing: str | None,
    protects: str,
    door: str,
    preview: bool,
    write: bool,
) -> None:
    """Draft a bullet for the spec in FOLDER. SENTENCE says what must always hold."""
    if preview and write:
        raise click.UsageError("--preview writes nothing. Give it or --write.")
    root = project_root()
    draft = Draft(sentence, name, kinds, crossing, chokepoint, totality_oracle, protects, door)
    folder = _project_folder(root, folder)
    bullet = draft_invariant(root, folder, draft)
    if preview:
        from coherence.cli.scaffold_preview import previewed

        click.echo(visible(bullet.text) + "\n".join(previewed(folder, draft)))
        return
    if write:
        place = f"{one_line(bullet.file)}:{add_to_spec(root, bullet)}"
        click.echo(f"Added at {place}. Fill in each <placeholder>, then `coherence run`.")
    else:
        click.echo(visible(bullet.text), nl=False)
    # On stderr, so that the bullet alone can be piped.
    for hint in _hints(bullet.kinds):
        click.echo(hint, err=True)


@scaffold.command()
@click.argument("folder")
@click.argument("name")
@click.argument("sentence")
@click.option("--when", help='Its triggers, as "command git push | edit db/*.sql adding DROP".')
@click.option("--write", is_flag=True, help="Add it to the practice file instead of printing it.")
def practice(folder: str, name: str, sentence: str, when: str | None, write: bool) -> None:
    """Draft a practice beside the spec in FOLDER. SENTENCE says what it ensures."""
    root = project_root()
    draft = draft_practice(root, _project_folder(root, folder), name, sentence, when)
    if write:
        place = f"{one_line(draft.file)}:{add_to_file(root, draft)}"
        click.echo(f"Added at {place}. Fill in each <placeholder>, then `coherence spec --check`.")
    else:
        click.echo(visible(draft.text), nl=False)


def _hints(kinds: list[str]) -> Iterator[str]:
    if not kinds:
        yield "\nIts kinds are those that fit the code it guards:"
        yield from (f"  {kind}: {meaning}" for kind, meaning in KINDS.items())
    elif shapes := shapes_for(kinds):
        yield "\nFor each shape, name the invariant that ensures it, or say why none is needed:"
        yield from (f"  {shape.name}: {shape.sentence}" for shape in shapes)


def _project_folder(root: Path, given: str) -> str:
    """From the working folder, as a shell completes it, unless it exists only from the root."""
    places = [Path(given), root / given]
    folder = Path(os.path.realpath(next(filter(os.path.exists, places), places[0])))
    if not folder.is_relative_to(root):
        raise InputError(f"{quoted(given)} is outside the project at {root}.")
    if folder.is_file():
        raise InputError(f"{quoted(given)} is a file. Name the component's folder.")
    return folder.relative_to(root).as_posix()
