"""`coherence docs`: the manual of the installed version."""

import click

from coherence.adoption.manual import page, pages
from coherence.cli import suggestions
from coherence.cli.common import json_option, print_json


@click.command()
@click.argument("topic", required=False, shell_complete=suggestions.pages)
@json_option
def docs(topic: str | None, as_json: bool) -> None:
    """Print a page of the manual. Without TOPIC, list the pages."""
    if topic is not None and as_json:
        print_json(page(topic))
    elif topic is not None:
        click.echo(page(topic).text, nl=False)
    elif as_json:
        print_json({"topics": [{"topic": each.topic, "title": each.title} for each in pages()]})
    else:
        listed = pages()
        width = max(len(each.topic) for each in listed)
        for each in listed:
            click.echo(f"{each.topic:<{width}}  {each.title}")
        click.echo("\nRead one with `coherence docs <topic>`.")
