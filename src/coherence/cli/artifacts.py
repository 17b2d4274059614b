"""`coherence track`, `untrack`, `artifacts` and `wrote`."""

import os
from pathlib import Path

import click

from coherence.cli.common import json_option, project_or_registry
from coherence.cli.record_output import show_json
from coherence.freshness import report
from coherence.freshness.policy import Tracking, covers, escaped
from coherence.freshness.tracking import set_tracking
from coherence.freshness.wording import short, who
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import counted, one_line
from coherence.shell.globs import is_glob
from coherence.workspace.config import load_config
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.roots import from_root

_paths = click.argument("paths", nargs=-1, required=True)


@click.command()
@_paths
@click.option(
    "--strict/--no-strict",
    default=None,
    help="Let an agent with a stale view of these do nothing but read.",
)
def track(paths: tuple[str, ...], strict: bool | None) -> None:
    """Tell agents when these files, folders or quoted globs change after they read them."""
    root = project_or_registry()
    entries = [_entry(root, path) for path in paths]
    set_tracking(root, entries, Tracking.STRICT if strict else Tracking.TRACKED, strict is None)
    found = report.artifacts(root)[0]
    for entry in entries:
        matched = [each for each in found if covers(entry, each.path)]
        count = sum(each.strict for each in matched)
        now = f"{counted(len(matched), 'file')} now" + f", {count} strict" * bool(count)
        click.echo(f"Tracking {one_line(entry)}{' strictly' * bool(strict)} ({now}).")
    click.echo(f"Commit {CONFIG_NAME} to share this.")


@click.command()
@_paths
def untrack(paths: tuple[str, ...]) -> None:
    """Stop telling agents when these change. Updates to them are still never lost."""
    root = project_or_registry()
    entries = [_entry(root, path) for path in paths]
    set_tracking(root, entries, Tracking.NONE)
    for entry in entries:
        click.echo(f"No longer tracking {one_line(entry)}.")
    click.echo(f"Commit {CONFIG_NAME} to share this.")


@click.command()
@json_option
def artifacts(as_json: bool) -> None:
    """List the tracked artifacts: version, last writer, and who has a stale view."""
    found, problems = report.artifacts(project_or_registry())
    if as_json:
        show_json({"artifacts": found, "problems": problems})
    else:
        lines = list(map(artifact_line, found)) or ["No artifacts. See `coherence track --help`."]
        click.echo("\n".join([*lines, *map(str, problems)]))
    if problems:
        raise SystemExit(1)


@click.command()
@click.argument("actor")
@click.argument("paths", nargs=-1)
@json_option
def wrote(actor: str, paths: tuple[str, ...], as_json: bool) -> None:
    """List the files that a session or subagent changed. Exit 1 if one of PATHS is not there."""
    root = project_or_registry()
    if load_config(root)[0].features.freshness == "off":
        raise UnavailableError("`features.freshness` is off, so agents' writes are not recorded.")
    actor, written = report.written_by(root, actor)
    absolute = {os.path.normpath(root / each.path): each for each in written}
    missing = []
    named: dict[str, report.Written] = {}
    for path in paths:
        here, rooted = os.path.realpath(path), os.path.realpath(root / path)
        wanted = here if os.path.exists(here) or here in absolute else rooted
        found = {p: each for p, each in absolute.items() if Path(p).is_relative_to(wanted)}
        named |= found
        missing += [] if found else [path]
    written = list(named.values()) if paths else written
    if as_json:
        show_json({"actor": actor, "wrote": written, "missing": missing})
    else:
        lines = [_written_line(each, actor) for each in written]
        lines += (f"{one_line(path)}: not changed by {one_line(actor)}." for path in missing)
        click.echo("\n".join(lines) or f"No change by {one_line(actor)} is on record.")
    if missing:
        raise SystemExit(1)


def artifact_line(artifact: report.Artifact) -> str:
    writer = artifact.last_writer or report.Who("", "")
    state = f"{short(artifact.version)}, written" if artifact.version else "deleted"
    stale = ", ".join(map(_reader_name, artifact.stale))
    name = one_line(artifact.path) + " (strict)" * artifact.strict
    return f"{name}: {state} {who(writer.id, writer.name)}" + f"; stale: {stale}" * bool(stale)


def _reader_name(reader: report.Reader) -> str:
    where = f" (in {one_line(reader.worktree)})" if reader.worktree else ""
    return one_line(reader.id, 80) + where


def _written_line(each: report.Written, actor: str) -> str:
    notes = [f"{'deleted' if each.deleted else 'changed'} at {each.at}"]
    notes += [f"by its subagent {one_line(each.by)}"] * (each.by != actor)
    notes += ["and changed again since"] * each.changed_since
    return f"{one_line(each.path)}: {', '.join(notes)}"


def _entry(root: Path, given: str) -> str:
    """A file's name is taken as it is, brackets and all."""
    if not given.strip():
        raise InputError("A path is empty. Nothing was changed.")
    if (path := from_root(root, given.strip())) == ".":
        return "**"
    return path if (is_glob(path) or "{" in path) and not (root / path).exists() else escaped(path)
