"""`coherence init --ui`."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from coherence.adoption.set_up import Change
from coherence.adoption.ui.apps import find_apps
from coherence.adoption.ui.browser import provide_browser
from coherence.adoption.ui.set_up import DEFAULT_HOSTS, ui_changes, ui_chores
from coherence.adoption.ui.starter import create_starter, is_empty
from coherence.cli.progress import ProgressBar
from coherence.cli.record_output import show, show_json
from coherence.cli.user_hooks import consent_to
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.workspace.config import load_config
from coherence.workspace.registry import is_within, tidy


def init_ui(
    root: Path,
    folder: Path,
    given: str | None,
    hosts: Sequence[str],
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """`folder` is where it was asked for, and `given` the application's."""
    if problems := load_config(root)[1]:
        raise InputError(f"Nothing was written. Mend this first:\n{problems[0]}")
    hosts, asks = hosts or DEFAULT_HOSTS, not (yes or as_json) and sys.stdin.isatty()
    named = _from_root(root, Path(given)) if given else None
    here = named or _from_root(root, folder)
    app = (
        named or _configured(root) or (here if is_empty(root / here) else _found(root, here, asks))
    )
    needs_starter = (root / app).is_dir() and is_empty(root / app)
    changes = list(ui_changes(root, app, hosts))
    if not as_json:
        show(_planned(app, needs_starter, changes))
    is_pending = needs_starter or bool(changes)
    goes_on = not dry_run and not (
        asks and is_pending and not click.confirm("\nWrite these?", True)
    )
    chores: list[str] = []
    with ProgressBar("Setting up") as bar:
        if goes_on:
            chores += create_starter(root, app, bar.show) if needs_starter else ()
            for change in changes:
                change.make()
        browser, lack = provide_browser(goes_on, bar.show)
    chores += [lack] if lack else []
    if goes_on:
        consent_to(root)
        chores += ui_chores(root, app, hosts)
    if as_json:
        rows = [{"files": c.files, "purpose": c.purpose, "written": goes_on} for c in changes]
        shown = {"app": app, "starter": needs_starter, "browser": browser and str(browser)}
        show_json(shown | {"changes": rows, "manual": chores})
    else:
        show(_outcome(browser, goes_on, is_pending, chores))


def _from_root(root: Path, folder: Path) -> str:
    real = Path(os.path.realpath(folder))
    if not real.is_relative_to(root):
        raise InputError(f"{quoted(str(folder))} is outside the project. Give a folder in it.")
    return real.relative_to(root).as_posix()


def _configured(root: Path) -> str | None:
    settings = load_config(root)[0].ui
    return tidy(settings.app) if settings else None


def _found(root: Path, here: str, asks: bool) -> str:
    apps = find_apps(root)
    around = [app for app in apps if app != "." and is_within(here, app)]
    if not apps:
        raise InputError(
            "No Next.js or Vite application was found. For another kind, name its "
            "folder with --app. For a new one, run this in an empty folder. Nothing was written."
        )
    if around or len(apps) == 1:
        return (around or apps)[-1]
    if not asks:
        raise InputError(
            f"There are several applications: {one_line(', '.join(apps), 1000)}. Choose one with "
            "--app. Nothing was written."
        )
    show(f"{number}. {one_line(app)}" for number, app in enumerate(apps, 1))
    number: int = click.prompt("Which application?", type=click.IntRange(1, len(apps)))
    return apps[number - 1]


def _planned(app: str, needs_starter: bool, changes: Sequence[Change]) -> Iterator[str]:
    yield f"Application: {one_line(app)}"
    yield "\nTo set up:" if changes or needs_starter else "\nThere is nothing left to set up."
    if needs_starter:
        yield "  a starter application, from create-next-app and shadcn init"
    for change in changes:
        yield f"  {one_line(', '.join(change.files))}: {change.purpose}"


def _outcome(
    browser: Path | None, went_on: bool, was_pending: bool, chores: Sequence[str]
) -> Iterator[str]:
    yield f"\nBrowser: {one_line(str(browser or 'none'))}"
    yield "Verified UI edits are on." if went_on and was_pending else "Nothing was written."
    if chores:
        yield "\nWhat stays manual:"
        yield from (f"  - {chore}" for chore in chores)
    if went_on:
        yield "\nNext:"
        yield "  coherence edit inventory   # see the pages, components and tokens"
        yield "  coherence edit ds-sync     # give components IDs, and write /design-system"
