"""What the product offers, from its own tables, and which of that no part of the bench times."""

from collections.abc import Iterator

import click

from bench.tour.commands import CASES
from bench.tour.events import FIELDS
from bench.tour.tools import CALLS
from bench.tour.views import QUERIES
from coherence.cli.main import coherence
from coherence.mcp.tools import TOOLS, UI_TOOLS
from coherence.model.events import Moment
from coherence.scope.views.registry import VIEWS

# What other parts time. Each edit tool only runs the command of its name.
_EDITS = ("inventory", "begin", "verify", "rollback", "ds-sync")
CLAIMS = {
    "views": ["command start"],
    "ui": [
        *(f"command edit {name}" for name in _EDITS),
        *(f"tool edit_{name.replace('-', '_')}" for name in _EDITS),
    ],
}
WAITS_FOR_A_PERSON = {"command edit login"}


def offered() -> list[str]:
    return [
        *(f"command {words}" for words in _commands(coherence, "")),
        *(f"moment {moment}" for moment in Moment),
        *(f"tool {tool.__name__}" for tool in TOOLS | UI_TOOLS),
        *(f"view {key}" for key in VIEWS),
    ]


def timed() -> set[str]:
    return {
        *(claim for claims in CLAIMS.values() for claim in claims),
        *(f"command {_command_of(case.words)}" for case in CASES),
        *(f"moment {moment}" for moment in FIELDS),
        *(f"tool {name}" for name in CALLS),
        *(f"view {key}" for key in QUERIES),
    }


def untimed() -> list[str]:
    rows = timed() | WAITS_FOR_A_PERSON
    return [thing for thing in offered() if thing not in rows]


def _commands(command: click.Command, words: str) -> Iterator[str]:
    if not isinstance(command, click.Group) or command.invoke_without_command:
        yield words
    for name, each in _subcommands(command).items():
        yield from _commands(each, f"{words} {name}".strip())


def _command_of(words: list[str]) -> str:
    command, taken = coherence, []
    for word in words:
        if not (command := _subcommands(command).get(word)):
            break
        taken.append(word)
    return " ".join(taken)


def _subcommands(command: click.Command) -> dict[str, click.Command]:
    if not isinstance(command, click.Group):
        return {}
    context = click.Context(command)
    return {name: command.get_command(context, name) for name in command.list_commands(context)}
