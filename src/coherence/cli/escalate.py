"""`coherence escalate`: put a question to a person, on the record."""

import click

from coherence.cli.common import agent_option, json_option, print_json, project_root, session_option
from coherence.journal.escalations import record_escalation
from coherence.journal.stamp import stamp
from coherence.lifecycle.caller import identify_caller
from coherence.model.problems import InputError


@click.command()
@click.argument("what")
@click.option("--because", required=True, help="Why this is not yours to settle.")
@click.option("--human", help="What a person has already said about it, in their words.")
@session_option
@agent_option
@json_option
def escalate(
    what: str,
    because: str,
    human: str | None,
    session: str | None,
    agent: str | None,
    as_json: bool,
) -> None:
    """Record WHAT a person needs to decide."""
    if not what.strip() or not because.strip():
        raise InputError("Nothing was recorded. Say what needs a person, and why in --because.")
    root = project_root()
    stamped = stamp(root, *identify_caller(root, session, agent))
    escalation = record_escalation(root, stamped, what, because, human)
    if as_json:
        print_json(escalation)
    else:
        click.echo(f"Recorded escalation {escalation.id}. It stays open until a person answers.")
