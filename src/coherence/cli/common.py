"""Arguments and output that several commands share."""

import json
import os
from pathlib import Path

import click
import msgspec

from coherence.model.problems import InputError
from coherence.model.quoting import one_line, visible_json
from coherence.workspace.root import marked_root
from coherence.workspace.roots import adopted_folders, root_of

root_argument = click.argument(
    "root", required=False, type=click.Path(exists=True, file_okay=False)
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
session_option = click.option(
    "--session", help="The session to record under. Default: the caller's."
)
agent_option = click.option("--agent", help="The agent to record under. Default: the caller's.")
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=600,
    show_default=True,
    help="Seconds for one invocation of a test runner.",
)
work_option = click.option(
    "--work", help="The work order to bind to. Default: your one active order."
)


def project_or_registry(given: str | None = None) -> Path:
    folder = Path(os.path.realpath(given or "."))
    # A named folder without a marker is a project of its own only if it has a spec of its own.
    is_own = given and not marked_root(given) and any(folder.glob("*.spec.md"))
    return folder if is_own else root_of(folder)


def project_root(given: str | None = None) -> Path:
    root = project_or_registry(given)
    if folders := adopted_folders(root):
        raise InputError(
            "This is outside every adopted folder. Run the command in one of them: "
            f"{one_line(', '.join(folders))}."
        )
    return root


def print_json(value: object) -> None:
    try:
        text = msgspec.json.format(msgspec.json.encode(value)).decode()
    except UnicodeEncodeError:  # A file's name that is not UTF-8.
        text = json.dumps(msgspec.to_builtins(value), indent=2)
    click.echo(visible_json(text))
