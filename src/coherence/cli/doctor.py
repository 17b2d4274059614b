"""`coherence doctor`: what is dead, and how to mend it."""

import sys

import click

from coherence.cli.common import json_option, print_json, project_or_registry, root_argument
from coherence.doctor.examine import examine


@click.command()
@root_argument
@json_option
def doctor(root: str | None, as_json: bool) -> None:
    """Send a real event through the installed hooks, and report what does not work."""
    symptoms = examine(project_or_registry(root))
    healthy = all(symptom.status != "dead" for symptom in symptoms)
    if as_json:
        print_json({"ok": healthy, "checks": symptoms})
    else:
        for symptom in symptoms:
            click.echo(f"{symptom.status:<8}{symptom.subject}: {symptom.message}")
            if symptom.fix:
                click.echo(f"{'':<8}Fix: {symptom.fix}")
    sys.exit(0 if healthy else 1)
