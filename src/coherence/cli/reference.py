"""Writes docs/commands.md from the commands themselves: `make docs`."""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from coherence.cli.catalog import SECTIONS
from coherence.cli.main import coherence

_OPENING = """\
# Commands

`make docs` writes this page from the commands' own `--help`.

Commands work from any subfolder of a project. Exit 0 is fine, 1 is findings or a check that could
not run, and 2 is a usage or input error. With `--json`, a command prints only JSON.
"""


def reference() -> str:
    top = click.Context(coherence, info_name="coherence")
    blocks = [_OPENING.rstrip()]
    for title, rows in SECTIONS.items():
        blocks.append(f"## {title}")
        for row in rows:
            blocks += _described(coherence, top, row.name)
    return "\n\n".join(blocks) + "\n"


def _described(group: click.Group, parent: click.Context, name: str) -> Iterator[str]:
    command = group.get_command(parent, name)
    if command is None or command.hidden:
        return
    ctx = click.Context(command, parent, name)
    words = ctx.command_path.removeprefix("coherence ")
    yield f"{'####' if ' ' in words else '###'} {words}"
    yield f"```text\n{' '.join([ctx.command_path, *command.collect_usage_pieces(ctx)])}\n```"
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        is_verbatim = paragraph.startswith("\b\n")
        yield f"```text\n{paragraph[2:]}\n```" if is_verbatim else _prose(paragraph)
    options = (each for each in command.params if isinstance(each, click.Option))
    if records := list(filter(None, (option.get_help_record(ctx) for option in options))):
        yield "\n".join(f"- `{flags}` {_prose(text)}".rstrip() for flags, text in records)
    if isinstance(command, click.Group):
        for inner in command.list_commands(ctx):
            yield from _described(command, ctx, inner)


def _prose(text: str) -> str:
    """Outside backticks, Markdown would take `<name>` for a tag."""
    parts = " ".join(text.split()).split("`")
    return "`".join(part if i % 2 else part.replace("<", "\\<") for i, part in enumerate(parts))


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(reference(), encoding="utf-8")
