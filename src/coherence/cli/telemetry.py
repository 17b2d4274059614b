"""`coherence telemetry`."""

import os

import click

from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.cli.person import confirm
from coherence.model.problems import InputError
from coherence.model.quoting import counted
from coherence.telemetry import sender
from coherence.telemetry.consent import (
    Consent,
    batch_url,
    override,
    read_consent,
    turn_off,
    turn_on,
)

_WHAT = (
    "Telemetry sends how long each session's hooks took, and the kind of each defect that is\n"
    "recorded, under a random id. It never sends a name, a path, a prompt or code."
)


@click.group()
def telemetry() -> None:
    """Send hook times and kinds of defects to an endpoint of yours. Off unless turned on."""


@telemetry.command()
@click.option("--endpoint", metavar="URL", required=True, help="A PostHog-compatible /batch/ URL.")
@click.option("--key", default="", help="The project key that it expects.")
def on(endpoint: str, key: str) -> None:
    """Turn it on, for all your projects. For a person at a terminal."""
    endpoint, key, present = batch_url(endpoint), key.strip(), read_consent()
    if not key.isprintable():
        raise InputError("The key is not plain text. Copy it again.")
    confirm("turn telemetry on", f"{_WHAT}\nSend that to {endpoint}?")
    if not present or (present.endpoint, present.key) != (endpoint, key):
        turn_on(endpoint, key)
    click.echo("Telemetry is on. `coherence telemetry show` prints what waits to be sent.")
    if cause := override(project_or_registry(), os.environ):
        click.echo(f"Nothing is sent from here, because {cause}.")


@telemetry.command()
def off() -> None:
    """Turn it off, and forget the id and the endpoint. What was waiting is never sent."""
    turn_off()
    click.echo("Telemetry is off.")


@telemetry.command()
@json_option
def status(as_json: bool) -> None:
    """Show whether anything is sent from here, and where to."""
    root, consent = project_or_registry(), read_consent()
    cause, failure = override(root, os.environ), consent and sender.last_failure(root)
    if as_json:
        print_json(
            {
                "enabled": bool(consent and not cause),
                "overriddenBy": cause or None,
                "endpoint": consent and consent.endpoint,
                "id": consent and consent.id,
                "lastFailure": failure or None,
            }
        )
    elif not consent:
        click.echo("Telemetry is off.")
    else:
        click.echo(f"Telemetry is off here, because {cause}." if cause else "Telemetry is on.")
        click.echo(f"  Endpoint: {consent.endpoint}\n  Id: {consent.id}")
        if failure:
            click.echo(f"  The last request failed: {failure}")


@telemetry.command()
@json_option
def show(as_json: bool) -> None:
    """Print this repository's waiting events, as they would be sent."""
    root, consent = project_or_registry(), read_consent()
    batch = sender.pending(root, consent) if consent else []
    if batch or as_json:
        print_json({"batch": batch})
    else:
        click.echo("Nothing is waiting. `coherence docs telemetry` lists every field.")


@telemetry.command()
def send() -> None:
    """Send them now, to try the endpoint."""
    root, consent = project_or_registry(), _consent()
    if cause := override(root, os.environ):
        raise InputError(f"Nothing was sent, because {cause}.")
    click.echo(f"Sent {counted(sender.send(root, consent), 'event')}.")


@telemetry.command("reset-id")
def reset_id() -> None:
    """Take a new random id. What was waiting under the old one is never sent."""
    consent = _consent()
    click.echo(f"The new id is {turn_on(consent.endpoint, consent.key).id}.")


def _consent() -> Consent:
    if consent := read_consent():
        return consent
    raise InputError("Telemetry is off, so there is no id and nothing to send.")
