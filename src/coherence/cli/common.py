"""Arguments and output that several commands share."""

import os
from pathlib import Path

import click
import msgspec

from coherence.workspace.root import find_root, marked_root

root_argument = click.argument(
    "root", required=False, type=click.Path(exists=True, file_okay=False)
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
session_option = click.option(
    "--session", help="The session to record under. Default: the caller's."
)
agent_option = click.option("--agent", help="The agent to record under. Default: the caller's.")
work_option = click.option(
    "--work", help="The work order to bind to. Default: your one active order."
)


def project_root(given: str | None = None) -> Path:
    if given is None:
        return Path(find_root(os.getcwd()))
    folder = Path(os.path.realpath(given))
    # An unmarked folder is a project of its own only if it has a spec of its own.
    is_own = not marked_root(given) and any(folder.glob("*.spec.md"))
    return folder if is_own else Path(find_root(given))


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))
