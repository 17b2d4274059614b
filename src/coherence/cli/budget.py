"""`coherence budget`: what tasks may cost in a day."""

import click

from coherence.cli.common import json_option, print_json
from coherence.tasks.budget import ceiling, parse_dollars, set_ceiling, spent_today
from coherence.tasks.model import dollars


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def budget(context: click.Context, as_json: bool) -> None:
    """Show or set the daily ceiling on what your tasks cost, over all repositories."""
    if as_json:
        print_json({"ceiling": ceiling(), "spentToday": spent_today()})
    elif not context.invoked_subcommand:
        _show()


@budget.command("set")
@click.argument("usd")
def set_budget(usd: str) -> None:
    """No paid task starts beyond USD a day, and a running one is stopped."""
    set_ceiling(parse_dollars(usd))
    _show()


@budget.command()
def clear() -> None:
    """Remove the ceiling."""
    set_ceiling(None)
    _show()


def _show() -> None:
    limit = ceiling()
    opening = "There is no budget" if limit is None else f"The daily budget is {dollars(limit)}"
    click.echo(f"{opening}. Known spending today: {dollars(spent_today())}.")
