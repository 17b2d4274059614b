"""`coherence query structure` and `query spine`: the map, as text or JSON."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from coherence.cli import map_text
from coherence.cli.common import json_option, print_json, project_root
from coherence.cli.each_project import in_each_project
from coherence.cli.progress import ProgressBar
from coherence.cli.query_common import check_now, problems_note
from coherence.code.typescript import toolchain
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.structure.atlas import Atlas
from coherence.structure.folders import above
from coherence.structure.gaps import GAPS, NONE_ACCEPTED, Accepted, accepted_gaps
from coherence.structure.model import Map, View
from coherence.workspace.root import RECORDS_FOLDER
from coherence.workspace.roots import from_root

_CONFIRMED_UNASKED = 8_000_000  # Bytes of source, which take a server some seconds.


def confirm_options(command: Callable[..., None]) -> Callable[..., None]:
    confirm = click.option(
        "--confirm/--no-confirm",
        default=None,
        help="Ask the language server. Default: yes, unless the project is very large.",
    )
    seconds = click.option(
        "--interface-seconds",
        "seconds",
        type=click.FloatRange(0, 86_400),
        help="Confirm for at most this long. A later call goes on from there.",
    )
    return confirm(seconds(command))


def _map_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--all", "whole", is_flag=True, help="Leave nothing out."),
        click.option("--open", "opened", multiple=True, metavar="FOLDER", help="Show its parts."),
        click.option("--fold", "folded", multiple=True, metavar="FOLDER", help="Hide its parts."),
        confirm_options,
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("source", metavar="[FROM", required=False)
@click.argument("target", metavar="TO]", required=False)
@_map_options
@in_each_project
def structure(
    source: str | None, target: str | None, whole: bool, as_json: bool, **options: Any
) -> None:
    """Show components, their interfaces and the routes through them.

    Given two components, list the sites where the first takes from the second.
    """
    if source and not target:
        raise click.UsageError("Give two components, FROM and TO, or none.")
    with surveyed(**options) as (atlas, view, drawn):
        if source and target:
            pair = _component(atlas.root, drawn, source), _component(atlas.root, drawn, target)
            sites = atlas.sites(*pair, view)
            answer: object = {"from": pair[0], "to": pair[1], "sites": sites}
            lines = map_text.sites(*pair, sites, whole)
        else:
            answer, lines = drawn, map_text.structure(drawn, whole)
    _print(answer if as_json else None, lines, atlas, drawn)


@click.command()
@click.argument("entrance", required=False)
@_map_options
@in_each_project
def spine(entrance: str | None, whole: bool, as_json: bool, **options: Any) -> None:
    """Show where work enters, with what trust, and which controls it meets.

    Given part of an entrance's name, show the whole route of each that matches.
    """
    with surveyed(**options) as (atlas, _, drawn):
        sought = (entrance or "").casefold()
        chosen = [each for each in drawn.entrances if each.name.casefold() == sought]
        chosen = chosen or [each for each in drawn.entrances if sought in each.name.casefold()]
    if entrance and not chosen:
        names = [each.name for each in drawn.entrances]
        fix = suggest(entrance, names, "`coherence query spine --all` lists them.")
        raise InputError(f"No entrance is named {quoted(entrance)}. {fix}")
    answer = {
        "trustLevels": drawn.trust_levels,
        "crossings": drawn.crossings,
        "identifiers": drawn.identifiers,
        "entrances": chosen,
        "progress": drawn.progress,
        "notes": drawn.notes,
    }
    lines = map_text.entrances(chosen, whole) if entrance else map_text.spine(drawn, whole)
    _print(answer if as_json else None, lines, atlas, drawn)


@contextmanager
def surveyed(
    opened: tuple[str, ...], folded: tuple[str, ...], confirm: bool | None, seconds: float | None
) -> Iterator[tuple[Atlas, View, Map]]:
    gc.set_threshold(100_000)  # A large map is a million objects, and next to no garbage.
    root = project_root()
    view = View(*(frozenset(_folder(root, f) for f in given) for given in (opened, folded)))
    with (
        ProgressBar("Listing files") as bar,
        closing(Atlas(root, report=lambda now: bar.show(now.doing, now.done, now.total))) as atlas,
    ):
        atlas.refresh()
        confirm = should_confirm(atlas, confirm, seconds)
        bar.show("Checking invariants")
        if confirm and atlas.unconfirmed_bytes:
            with suppress(UnavailableError):  # The map's notes say that the server is missing.
                toolchain.fetch_if_needed(root)
        statuses = check_now(root, atlas.specs.invariants).statuses.values()
        refine(atlas, confirm, seconds)
        yield atlas, view, atlas.map(view, statuses, _accepted(root))


def _accepted(root: Path) -> Accepted:
    if not (root / RECORDS_FOLDER).is_dir():  # Spares a first look the journal's database.
        return NONE_ACCEPTED
    from coherence.journal.index import Index

    with closing(Index(root)) as index:
        return accepted_gaps(index.answers(GAPS.topic))


def should_confirm(atlas: Atlas, confirm: bool | None, seconds: float | None) -> bool:
    if confirm is not None:
        return confirm
    return atlas.unconfirmed_bytes <= _CONFIRMED_UNASKED if seconds is None else seconds > 0


def refine(atlas: Atlas, confirm: bool, seconds: float | None) -> None:
    if confirm and atlas.unconfirmed_bytes > _CONFIRMED_UNASKED:
        os.nice(10)  # Minutes of work, which hooks should not have to compete with.
    atlas.refine(float("inf"), confirm=False)
    if confirm:
        atlas.refine(atlas.config.interface_budget.seconds if seconds is None else seconds)
        atlas.refine(float("inf"), confirm=False)


def _folder(root: Path, given: str) -> str:
    folder = from_root(root, given)
    if not (root / folder).is_dir():
        raise InputError(f"{quoted(given)} is not a folder. Give one that holds source files.")
    return folder


def _component(root: Path, drawn: Map, given: str) -> str:
    folder, folders = from_root(root, given), [each.folder for each in drawn.components]
    if folder in folders:
        return folder
    fix = suggest(folder, folders, "`coherence query structure` lists them.")
    if (root / folder).is_dir() and (parent := next(above(folder), None)):
        fix = f"Add --open {quoted(parent)} to make it one."
    raise InputError(f"{quoted(given)} is not a component. {fix}")


def _print(answer: object, lines: Iterator[str], atlas: Atlas, drawn: Map) -> None:
    if answer is None:
        click.echo("\n".join([*lines, *map_text.caveats(drawn), *problems_note(atlas.specs)]))
    else:
        print_json(answer)
