"""`coherence scaffold entrances`: what the code lets in and no spec declares."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing

import click

from coherence.adoption.entrances import Drafter, Group, groups_of, most_telling, undeclared
from coherence.adoption.spec_edits import Edit
from coherence.cli.common import json_option, print_json, project_root
from coherence.cli.map_text import listed
from coherence.cli.progress import ProgressBar
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted, visible, with_texts
from coherence.structure.atlas import Atlas
from coherence.workspace.roots import from_root

_GROUPS, _OTHERS = 20, 2  # Shown unless all is asked for.


@click.command()
@click.argument("path", required=False)
@click.option("--all", "whole", is_flag=True, help="Draft every one.")
@click.option(
    "--first", type=click.IntRange(0), default=15, show_default=True, help="How many to draft."
)
@json_option
def entrances(path: str | None, whole: bool, first: int, as_json: bool) -> None:
    """Draft the entrances under PATH that no spec declares. Writes nothing."""
    root = project_root()
    within = from_root(root, path) if path else "."
    if not (root / within).exists():
        raise InputError(f"{quoted(within)} does not exist. Give a folder or a file, or nothing.")
    with ProgressBar("Finding entrances"), closing(Atlas(root)) as atlas:
        atlas.refresh()
    found = undeclared(atlas, within)
    drafted = found if whole else most_telling(found)[:first]
    groups, edits = list(groups_of(found)), Drafter(atlas).declaring(drafted)
    unreadable = atlas.detection.unreadable
    if as_json:
        answer = {"entrances": found, "groups": groups, "drafts": edits, "unreadable": unreadable}
        print_json(with_texts(answer, visible))
        return
    if found:
        click.echo(
            f"{counted(len(found), 'undeclared entrance')} in {counted(len(groups), 'group')}:"
        )
        click.echo("\n".join([*_overview(groups, whole), *shown_edits(edits)]))
        click.echo(f"\n{_advice(len(found), len(drafted))}")
    elif atlas.detection.entrances and within == ".":
        click.echo("Every detected entrance is declared.")
    else:
        click.echo("No undeclared entrance was detected. See `coherence docs entrances`.")
    if unreadable:
        click.echo(f"These could not be read, and may hold more: {listed(unreadable, 5, whole)}")


def _overview(groups: Sequence[Group], whole: bool) -> Iterator[str]:
    shown = groups if whole else groups[:_GROUPS]
    width = min(max(len(group.name) for group in shown), 40)
    for group in shown:
        facts = group.trust + (f" behind {listed(group.checks, 2, whole)}" if group.checks else "")
        facts += f", but for {listed(group.others, _OTHERS, whole)}" if group.others else ""
        yield f"{group.size:>5}  {one_line(group.name):<{width}}  {facts}"
    if rest := groups[len(shown) :]:
        yield f"{sum(group.size for group in rest):>5}  in {counted(len(rest), 'more group')}"


def _advice(found: int, drafted: int) -> str:
    check = "Each trust is a guess from names: check it as you paste."
    if found == drafted:
        return check
    return (
        f"Drafted the {drafted} most worth a look; --all drafts the other {found - drafted}, "
        f"which are on the map all the same.\n{check}"
    )


def shown_edits(edits: Sequence[Edit]) -> Iterator[str]:
    """As they would stand in their specs."""
    places: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for edit in edits:
        places[edit.file, edit.section, edit.under].append(edit.text)
    for (file, section, under), texts in places.items():
        yield f"\nIn {one_line(file)}" + (f", under {quoted(under)}:" if under else ":")
        yield from [] if under else [f"## {section}"]
        yield from (visible(line) for text in texts for line in text.splitlines())
