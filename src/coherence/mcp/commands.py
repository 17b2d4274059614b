"""Runs a command of the CLI in this process, so that a tool and its command cannot differ."""

import os
from collections.abc import Iterable
from contextvars import ContextVar
from pathlib import Path
from threading import Lock

import click
from click.testing import CliRunner
from mcp.server.mcpserver.exceptions import ToolError

from coherence.mcp import strangers
from coherence.model.problems import CoherenceError
from coherence.model.quoting import visible
from coherence.workspace.roots import from_root

# Handed over by the command that starts the server, since `cli` lies above this package.
COMMAND_LINE: ContextVar[click.Command] = ContextVar("command line")

_LONGEST = 20_000  # Characters. Clients cut or refuse much longer results.
_ONE_AT_A_TIME = Lock()  # The runner swaps the process's standard streams.


def call(*words: str, operands: Iterable[str] = (), **options: object) -> str:
    """What it prints. Findings are an answer; only a command that could not run is an error."""
    arguments = [*words, *_options(options), "--", *operands]
    with _ONE_AT_A_TIME:
        try:
            runner = CliRunner(env=strangers.environment())
        except (CoherenceError, OSError) as error:
            raise ToolError(str(error)) from error
        done = runner.invoke(COMMAND_LINE.get(), arguments, prog_name="coherence")
    if isinstance(done.exception, CoherenceError | OSError):
        raise ToolError(visible(str(done.exception)))
    if done.exception and not isinstance(done.exception, SystemExit):
        raise done.exception
    if done.exit_code == 2:
        raise ToolError(done.output.strip().rpartition("Error: ")[2])
    text = done.output.strip() or "Nothing to report."
    cut = f"\n({len(text) - _LONGEST:,} more characters were left out. Ask about less at once.)"
    return text if len(text) <= _LONGEST else text[:_LONGEST] + cut


def inside(paths: Iterable[str] | None) -> list[str]:
    """From the project's root, which is the server's folder. A link may not lead out of it."""
    try:
        return [from_root(Path(os.getcwd()), path) for path in paths or ()]
    except (CoherenceError, ValueError) as error:
        raise ToolError(str(error)) from error


def _options(options: dict[str, object]) -> Iterable[str]:
    """Each value is joined to its name, so that none can pass for an option."""
    for name, given in options.items():
        option = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                yield option if value is True else f"{option}={value}"
