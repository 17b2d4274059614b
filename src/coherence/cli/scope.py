"""`coherence scope`: the project on a page."""

import os
import signal
import socket
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click

from coherence.cli.common import project_root
from coherence.cli.progress import ProgressBar
from coherence.cli.query_structure import confirm_options, refine, should_confirm
from coherence.code.typescript import toolchain
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import one_line


@click.command()
@click.option("--root", type=click.Path(exists=True, file_okay=False), help="The project's folder.")
@click.option("--no-open", is_flag=True, help="Print the link, and open no browser.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--snapshot", is_flag=True, help="Write one self-contained page, and exit.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The snapshot's file.")
@confirm_options
def scope(
    root: str | None, no_open: bool, port: int, snapshot: bool, out: Path | None, **budget: Any
) -> None:
    """Show the project as it is now: its map, its invariants and its records."""
    if snapshot != (out is not None):
        raise click.UsageError("--snapshot and --out FILE go together.")
    if not snapshot and any(value is not None for value in budget.values()):
        raise click.UsageError("Only a snapshot has a limit on confirming. Add --snapshot.")
    folder = _prepared(root)
    if out:
        _write_snapshot(folder, out, **budget)
    else:
        _serve(folder, port, not no_open)


@click.command()
@click.option("--no-open", is_flag=True, help="Print the link, and open no browser.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
def start(no_open: bool, port: int) -> None:
    """Open Scope on its Tasks view, to assign a task and watch it."""
    _serve(_prepared(None), port, not no_open, "#tasks")


def _prepared(root: str | None) -> Path:
    folder = project_root(root)
    try:
        toolchain.fetch_if_needed(folder)
    except UnavailableError as error:
        click.echo(f"coherence: {error}", err=True)
    return folder


def _write_snapshot(root: Path, out: Path, confirm: bool | None, seconds: float | None) -> None:
    from coherence.scope.snapshot import snapshot
    from coherence.scope.sources import Sources
    from coherence.workspace.atomic import replace_file

    bar = ProgressBar("Listing files")
    sources = Sources(root, False, lambda now: bar.show(now.doing, now.done, now.total))
    with bar, closing(sources):
        sources.refresh()
        refine(sources.atlas, should_confirm(sources.atlas, confirm, seconds), seconds)
        page = snapshot(sources).encode()
    replace_file(out, page)
    click.echo(f"Wrote {one_line(str(out))} ({len(page) / 1e6:.1f} MB). It holds lines of source.")


def _serve(root: Path, port: int, opens: bool, view: str = "") -> None:
    import webbrowser
    from threading import Thread

    from coherence.hosts.environment import session_in_environment
    from coherence.journal.records import PERSON
    from coherence.lifecycle.caller import identify_caller
    from coherence.scope.access import Access
    from coherence.scope.keeper import Keeper
    from coherence.scope.server import Site, serve

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"Cannot use port {port}: {cause}. Leave out --port.") from error
    caller = identify_caller(root, None, None)
    if session := session_in_environment() if caller[1] != PERSON else None:
        caller = session, "main"
    access = Access(listener.getsockname()[1], caller)
    for ending in (signal.SIGTERM, signal.SIGHUP):  # So that its language servers are stopped.
        signal.signal(ending, signal.default_int_handler)
    with listener, suppress(KeyboardInterrupt), closing(Keeper(root)) as keeper:
        click.echo(access.link(is_person=caller[1] == PERSON) + view)
        if caller[1] != PERSON:
            click.echo(
                "No person at a terminal started this, so that link cannot approve.", err=True
            )
        click.echo("Scope is running. Press Ctrl+C to stop it.", err=True)
        # Without a display, Python would start a text browser in this terminal.
        has_browser = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
        if opens and (has_browser or sys.platform == "darwin"):
            link = access.browser_link() + view
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        serve(Site(keeper, access), listener)
