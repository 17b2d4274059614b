"""`coherence config` and `coherence schema`."""

import json
import sys
from pathlib import Path

import click

from coherence.cli import suggestions
from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.model.quoting import one_line, visible, with_texts
from coherence.model.secrets import mask
from coherence.settings.keys import find
from coherence.settings.values import Value, Values
from coherence.workspace.root import CONFIG_NAME

key_argument = click.argument("key", shell_complete=suggestions.config_keys)


@click.group()
def config() -> None:
    """Read or change the project's settings."""


@config.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show every key, its value, and the file that sets it. Exit 1 if the config has problems."""
    values = Values(project_or_registry())
    if as_json:
        print_json(with_texts({"settings": values.all(), "problems": values.problems}, mask))
    else:
        for each in values.all():
            source = ", ".join(each.sources) or "default"
            if each.value != each.default and each.default not in (None, "", []):
                source += f" (default: {_shown(each.default)})"
            click.echo(f"{each.key:<26}{_shown(each.value):<14}  {source}")
    _end_with_problems(values)


@config.command()
@key_argument
@json_option
def get(key: str, as_json: bool) -> None:
    """Print the value in force for a dotted KEY, such as features.guard."""
    values = Values(project_or_registry())
    found = values.of(find(key))
    if as_json:
        print_json(with_texts(found, mask))
    else:
        click.echo(visible(found.value) if isinstance(found.value, str) else _shown(found.value))
    _end_with_problems(values)


@config.command("set")
@key_argument
@click.argument("value", nargs=-1, required=True, shell_complete=suggestions.config_values)
def set_(key: str, value: tuple[str, ...]) -> None:
    """Set KEY in the project's config, if VALUE is valid there.

    VALUE is text, a number, true, false or JSON. Several words make a list.
    """
    from coherence.settings.editing import set_value

    root, setting = project_or_registry(), find(key)
    before = Values(root).all()
    set_value(root, setting, value)
    _print_changes(root, before, f"The value in force is unchanged. It is set in {CONFIG_NAME}.")


@config.command()
@key_argument
def unset(key: str) -> None:
    """Take KEY out of the project's config, so that it is inherited or has its default."""
    from coherence.settings.editing import unset_value

    root, setting = project_or_registry(), find(key)
    before = Values(root).all()
    if unset_value(root, setting):
        _print_changes(root, before, "Removed. The value in force is unchanged.")
    else:
        click.echo(f"This project's {CONFIG_NAME} does not set {one_line(setting.name)}.")


@click.command()
@click.argument("file", type=click.Choice(["config", "lexicon"], case_sensitive=False))
@json_option
def schema(file: str, as_json: bool) -> None:
    """Print the JSON Schema of the config or of the lexicon, for an editor."""
    from coherence.settings.schema import config_schema, lexicon_schema

    print_json(config_schema() if file == "config" else lexicon_schema())


def _print_changes(root: Path, before: list[Value], otherwise: str) -> None:
    """All of them, since one of an adopted folder's test keys replaces the others."""
    lines = [
        f"{now.key}: {_shown(was.value)} -> {_shown(now.value)}"
        for was, now in zip(before, Values(root).all(), strict=True)
        if was.value != now.value
    ]
    click.echo("\n".join(lines) or otherwise)


def _end_with_problems(values: Values) -> None:
    for problem in values.problems:
        click.echo(problem, err=True)
    sys.exit(1 if values.problems else 0)


def _shown(value: object) -> str:
    return visible(json.dumps(value, ensure_ascii=False))
