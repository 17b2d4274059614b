"""`coherence narrator`: the template of a task's summary."""

import click

from coherence.cli.common import json_option, print_json
from coherence.model.problems import InputError
from coherence.model.quoting import visible
from coherence.tasks.narrator import FIELDS, check_template, read_template, template_path
from coherence.workspace.atomic import replace_file


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def narrator(context: click.Context, as_json: bool) -> None:
    """Show or change the template of a task's plain-language summary."""
    if as_json:
        print_json({"template": read_template(), "fields": FIELDS})
    elif not context.invoked_subcommand:
        click.echo(f"{visible(read_template()).strip()}\n\nFields:")
        for name, meaning in FIELDS.items():
            click.echo(f"  ${name:<11} {meaning}")
        click.echo("\nChange it with `coherence narrator edit`.")


@narrator.command()
def edit() -> None:
    """Open the template in your editor."""
    if (text := click.edit(read_template())) is None:
        return click.echo("Nothing was changed.")
    try:
        return _save(text)
    except InputError as error:
        raise InputError(f"{error}\nThis was not saved:\n{visible(text)}") from error


@narrator.command("set")
@click.argument("template")
def set_template(template: str) -> None:
    """Use TEMPLATE. Put it in single quotes, or the shell takes its fields."""
    _save(template)


@narrator.command()
def reset() -> None:
    """Go back to the default."""
    template_path().unlink(missing_ok=True)
    click.echo("The default template is in use.")


def _save(text: str) -> None:
    check_template(text)
    replace_file(template_path(), text.encode(errors="replace"))
    click.echo("Saved. It applies to earlier tasks' reports too.")
