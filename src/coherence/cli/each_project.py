"""Lets a command that checks one project check every adopted folder from a registry's top."""

import io
import sys
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from functools import wraps
from pathlib import Path
from typing import Any

import click
import msgspec

from coherence.cli.common import print_json, project_or_registry
from coherence.model.problems import CoherenceError, InputError
from coherence.model.quoting import one_line
from coherence.workspace.roots import adopted_folders, registry_problems


def in_each_project(command: Callable[..., None]) -> Callable[..., None]:
    """Goes right above the function. The exit status is the worst of theirs."""

    @wraps(command)
    def visit(**options: Any) -> None:
        top = project_or_registry(options.get("root"))
        if not (folders := adopted_folders(top)):
            command(**options)
            return
        options |= {"root": None} if "root" in options else {}
        outcomes = {folder: _run_in(top, folder, command, options) for folder in folders}
        answered = {folder: outcome for folder, outcome in outcomes.items() if outcome}
        if not answered:
            raise InputError("No adopted folder has that name. `coherence spec` lists the names.")
        problems = registry_problems(top)
        if options.get("as_json"):
            projects = [{"folder": f, **_decoded(text)} for f, (_, text) in answered.items()]
            print_json({"projects": projects, "problems": problems})
        else:
            sections = [f"{one_line(folder)}/\n{text}" for folder, (_, text) in answered.items()]
            click.echo("\n".join([*sections, *map(str, problems)]).rstrip())
        sys.exit(max(int(bool(problems)), *(status for status, _ in answered.values())))

    return visit


def _run_in(
    top: Path, folder: str, command: Callable[..., None], options: dict[str, Any]
) -> tuple[int, str] | None:
    """The exit status and the output. None if what was named is not in this folder."""
    status = 0
    with chdir(top / folder), redirect_stdout(io.StringIO()) as output:
        try:
            command(**options)
        except SystemExit as ending:
            status = int(ending.code or 0)
        except CoherenceError as error:
            if isinstance(error, InputError) and options.get("names"):
                return None
            click.echo(f"coherence: {one_line(folder)}: {error}", err=True)
            status = 2 if isinstance(error, InputError) else 1
    return status, output.getvalue()


def _decoded(text: str) -> dict[str, object]:
    return msgspec.json.decode(text or "{}", type=dict[str, object])
