"""Lets a command that checks one project check every adopted folder from a registry's top."""

import io
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import chdir, redirect_stdout
from functools import wraps
from pathlib import Path
from typing import Any

import click
import msgspec

from coherence.cli.common import print_json, project_or_registry
from coherence.model.problems import CoherenceError, InputError
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.workspace.registry import address_from_top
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
        visits = dict.fromkeys(folders, options)
        if names := options.get("names"):
            visits = {f: options | {"names": own} for f, own in holders_of(top, names).items()}
        answered = {folder: _run_in(top, folder, command, own) for folder, own in visits.items()}
        problems = registry_problems(top)
        if options.get("as_json"):
            projects = [{"folder": f, **_decoded(text)} for f, (_, text) in answered.items()]
            print_json({"projects": projects, "problems": problems})
        else:
            sections = [f"{one_line(folder)}/\n{text}" for folder, (_, text) in answered.items()]
            click.echo("\n".join([*sections, *map(str, problems)]).rstrip())
        sys.exit(max(int(bool(problems)), *(status for status, _ in answered.values())))

    return visit


def holders_of(top: Path, names: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The adopted folders that have these invariants, each with its own names for them."""
    from coherence.cli.query_common import read_specs  # Most commands name none.

    known: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for folder in adopted_folders(top):
        for each in read_specs(top / folder).invariants:
            for name in {each.name, each.address, address_from_top(folder, each.address)}:
                known[name][folder].append(each.address)
    found: dict[str, tuple[str, ...]] = {}
    for name in names:
        if name not in known:
            hint = suggest(name, sorted(known), "`coherence spec` lists them.")
            raise InputError(f"No adopted folder has an invariant named {quoted(name)}. {hint}")
        found |= {f: (*found.get(f, ()), *own) for f, own in known[name].items()}
    return found


def _run_in(
    top: Path, folder: str, command: Callable[..., None], options: dict[str, Any]
) -> tuple[int, str]:
    """The exit status and the output."""
    status = 0
    with chdir(top / folder), redirect_stdout(io.StringIO()) as output:
        try:
            command(**options)
        except SystemExit as ending:
            status = int(ending.code or 0)
        except CoherenceError as error:
            click.echo(f"coherence: {one_line(folder)}: {error}", err=True)
            status = 2 if isinstance(error, InputError) else 1
    return status, output.getvalue()


def _decoded(text: str) -> dict[str, object]:
    return msgspec.json.decode(text or "{}", type=dict[str, object])
