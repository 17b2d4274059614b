"""`coherence edit`: UI edits that are declared, verified in a browser, and can be rolled back."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, get_args

import click

from coherence.cli import edit_output
from coherence.cli.common import json_option, print_json, project_root
from coherence.cli.person import confirm
from coherence.cli.progress import ProgressBar
from coherence.edits.model import Level, Scope
from coherence.edits.store import Store, exclusively
from coherence.edits.terms import Terms
from coherence.model.problems import InputError
from coherence.model.quoting import with_texts
from coherence.model.secrets import mask
from coherence.workspace.config import load_config
from coherence.workspace.roots import from_root
from coherence.workspace.ui_settings import Ui

if TYPE_CHECKING:
    from coherence.edits.standing import Check
    from coherence.enforcement.report import Result

T = TypeVar("T")
_SWITCH = "switch renders off"
_edit_argument = click.argument("id", required=False)
_no_render_option = click.option(
    "--no-render", is_flag=True, help="Compare no pages. Only a person can ask for this."
)


@click.group()
def edit() -> None:
    """Declare a UI edit, verify it in a real browser, or roll it back."""


@edit.command()
@json_option
def inventory(as_json: bool) -> None:
    """List the pages, layouts, components and tokens, and the open edit."""
    from coherence.edits.inventory import take_inventory

    root = project_root()
    with closing(Store(root)) as store:
        _show(take_inventory(store, _settings(root)), edit_output.inventory, as_json)


@edit.command()
@click.argument("request", default="")
@click.option("--scope", type=click.Choice(get_args(Scope)), help="What kind of edit it is.")
@click.option("--modify", multiple=True, metavar="FILE", help="To change or delete. Repeatable.")
@click.option("--create", multiple=True, metavar="FILE", help="To add. Repeatable.")
@click.option("--target", default="", help="A component's ID or name, or a token: --target=--ring.")
@click.option("--refactor", is_flag=True, help="Every page must look as it did.")
@click.option("--amend", is_flag=True, help="Add to the open edit.")
@json_option
def begin(
    request: str,
    scope: Scope | None,
    modify: tuple[str, ...],
    create: tuple[str, ...],
    target: str,
    refactor: bool,
    amend: bool,
    as_json: bool,
) -> None:
    """Declare the files that REQUEST will touch, and capture the pages as they are."""
    from coherence.edits import begin as beginning

    root = project_root()
    files = ([from_root(root, p, follow_links=False) for p in some] for some in (modify, create))
    declared = beginning.Declaration(request, scope, next(files), next(files), target, refactor)
    terms = _terms(root)
    with exclusively(root) as store, ProgressBar("Reading") as bar:
        if amend:
            begun = beginning.amend(store, declared, bar.show)
        else:
            begun = beginning.begin(store, terms, declared, _check(root), bar.show)
    _show(begun, edit_output.begun, as_json)


@edit.command()
@_edit_argument
@click.option(
    "--level",
    type=click.Choice(get_args(Level)),
    default="final",
    show_default=True,
    help="fast: files, types and tokens. final: also a build and the rendered pages.",
)
@_no_render_option
@json_option
def verify(id: str | None, level: Level, no_render: bool, as_json: bool) -> None:
    """Compare the project and its pages with how they were when the edit began.

    The final level commits the edit unless it failed. Exits 1 if it failed or could not run.
    """
    from coherence.edits.verify import open_one, verify_fast, verify_final

    root = project_root()
    _confirm_no_render(no_render)
    with exclusively(root) as store, ProgressBar("Checking") as bar:
        opened = open_one(store, id)
        if level == "fast":
            report = verify_fast(store, opened, _check(root))
        else:
            renders = store.renders() and not no_render
            report = verify_final(store, opened, _terms(root), _check(root), renders, bar.show)
    _show(report, edit_output.report, as_json)
    sys.exit(0 if report.ok else 1)


@edit.command()
@_edit_argument
@click.option("--force", is_flag=True, help="Also discard what was done to its files since.")
@json_option
def rollback(id: str | None, force: bool, as_json: bool) -> None:
    """Put back the files of an edit: by default the open one, otherwise the latest."""
    from coherence.edits.rollback import rollback as roll_back

    with exclusively(project_root()) as store:
        done = roll_back(store, id, force)
    _show(done, edit_output.rolled_back, as_json)
    sys.exit(1 if done.unrestorable else 0)


@edit.command("ds-sync")
@_no_render_option
@json_option
def ds_sync(no_render: bool, as_json: bool) -> None:
    """Give each component an ID and write the /design-system section, as one verified edit."""
    from coherence.edits.syncing import sync

    root = project_root()
    terms = _terms(root)
    _confirm_no_render(no_render)
    with exclusively(root) as store, ProgressBar("Reading") as bar:
        synced = sync(store, terms, _check(root), store.renders() and not no_render, bar.show)
    _show(synced, edit_output.synced, as_json)
    sys.exit(1 if synced.report and not synced.report.ok else 0)


@edit.command("list")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@json_option
def list_edits(limit: int, as_json: bool) -> None:
    """List the latest edits with their verdicts."""
    with closing(Store(project_root())) as store:
        _show([each.summary for each in store.latest(limit)], edit_output.summaries, as_json)


@edit.command()
@click.argument("state", type=click.Choice(["on", "off"]))
def renders(state: str) -> None:
    """Verify with or without a browser, on this machine. Only a person can switch it off."""
    _confirm_no_render(state == "off")
    with closing(Store(project_root())) as store:
        store.set_renders(state == "on")
    click.echo(f"Renders are {state}.")


@edit.command()
@click.argument("url")
def login(url: str) -> None:
    """Log in to your running application at URL by hand, and save that as `ui.loginState`."""
    from coherence.edits.pixels.signing_in import save_login

    root = project_root()
    confirm("save a login", "A browser will open. Log in there, then close its window. Go on?")
    click.echo(f"Saved {save_login(root, _settings(root), url).relative_to(root)}.")


def _confirm_no_render(is_asked: bool) -> None:
    if is_asked:
        confirm(_SWITCH, "Let edits count although no page is compared?")


def _settings(root: Path) -> Ui:
    config, problems = load_config(root)
    if problems:
        raise InputError("\n".join(["The config has problems.", *map(str, problems)]))
    return config.ui or Ui()


def _terms(root: Path) -> Terms:
    def loosened() -> tuple[str, ...]:
        from coherence.daemon.calls import request_weakenings

        found = request_weakenings(root, use_daemon=False).unapproved
        return tuple(each.sentence for each in found if each.kind == "ui")

    return Terms(_settings(root), loosened)


def _check(root: Path) -> "Check":
    def results() -> "Sequence[Result]":
        from coherence.cli.checking import check_fetching
        from coherence.spec.values import SPEC_SUFFIX
        from coherence.workspace.listing import Exclusions, list_files

        has_rules = any(p.endswith(SPEC_SUFFIX) for p in list_files(root, Exclusions(root, ())))
        return check_fetching(root, (), use_daemon=True).results if has_rules else ()

    return results


def _show(value: T, lines: Callable[[T], list[str]], as_json: bool) -> None:
    if as_json:
        print_json(with_texts(value, mask))
    else:
        click.echo("\n".join(lines(value)))
