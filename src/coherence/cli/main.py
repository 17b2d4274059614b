"""The `coherence` command. Each subcommand is imported only when it is called."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any, ClassVar

import click

from coherence.cli.catalog import ROWS, SECTIONS
from coherence.model.problems import CoherenceError, InputError


class LazyGroup(click.Group):
    table: ClassVar[dict[str, str]] = {}  # Name -> "module:attribute" within this package.

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self.table]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.table:
            return self.commands.get(cmd_name)
        module, _, attribute = self.table[cmd_name].partition(":")
        return _summarized(getattr(import_module(f"coherence.cli.{module}"), attribute))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:  # It suggests only from those already imported.
            names = self.list_commands(ctx)
            raise click.NoSuchCommand(error.command_name, possibilities=names, ctx=ctx) from None


class _Catalog(LazyGroup):
    table: ClassVar[dict[str, str]] = {name: row.target for name, row in ROWS.items()}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, ROWS))
        for title, rows in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(row.name.ljust(width), row.summary) for row in rows])
        click.Command.format_options(self, ctx, formatter)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        rows = (row for row in ROWS.values() if row.name.startswith(incomplete))
        commands = [CompletionItem(row.name, help=row.summary) for row in rows]
        return [*commands, *click.Command.shell_complete(self, ctx, incomplete)]


def _summarized(command: click.Command) -> click.Command:
    """Left to itself, click cuts a summary at the end of the line."""
    command.short_help = command.get_short_help_str(limit=sys.maxsize)
    for each in getattr(command, "commands", {}).values():
        _summarized(each)
    return command


@click.group(
    cls=_Catalog,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="New here? Run `coherence init` in your project. Every command takes --help.",
)
@click.version_option(package_name="coherence-kit", prog_name="coherence")
def coherence() -> None:
    """Keep what coding agents build in line with what people meant."""


def _complain(text: str) -> None:
    from coherence.model.quoting import visible

    click.echo(f"coherence: {visible(text)}", err=True)


def main() -> None:
    # Searching the imported modules for garbage, early on and again at exit, finds none
    # and takes a sixth of a short command's time.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    try:
        coherence(prog_name="coherence")
    except CoherenceError as error:
        _complain(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _complain(f"{place}{error.strerror or error}")
        sys.exit(1)
    finally:
        if damage := sys.modules.get("coherence.workspace.state_damage"):  # Else it was not read.
            for news in damage.news_of_own_finds():
                _complain(news)
