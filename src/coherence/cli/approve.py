"""`coherence approve`: a person accepts that a rule asks less than it did."""

import click

from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.cli.person import confirm
from coherence.cli.recording import record_id
from coherence.cli.weakenings import base_option
from coherence.journal.refusals import check_texts
from coherence.weakening import approval


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--because", help="Why the rule may change.")
@base_option
@json_option
def approve(ids: tuple[str, ...], because: str | None, base: str | None, as_json: bool) -> None:
    """Accept weakenings by the ids that `coherence run` shows. For a person at a terminal."""
    check_texts({} if because is None else {"because": because})
    wanted = (record_id(id).strip("[],.") for id in ids)
    chosen = approval.find_pending(project_or_registry(), wanted, base)
    shown = "".join(f"{pending.weakening}\n" for pending in chosen)
    confirm("approve a weakening", f"{shown}Accept {'these' if chosen[1:] else 'this'}?")
    written = [approval.approve(pending, because) for pending in chosen]
    if as_json:
        print_json(written)
    else:
        click.echo(f"Recorded approval {', '.join(r.id for r in written)}. Commit .coherence/.")
