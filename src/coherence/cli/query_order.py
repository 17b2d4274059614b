"""`coherence query order`: what the caller is meant to be doing."""

from collections.abc import Iterator
from contextlib import closing

import click

from coherence.cli.common import json_option, project_root
from coherence.cli.record_output import brief, show_json
from coherence.cli.work import order_summary, order_value
from coherence.journal.index import Filter, Index
from coherence.journal.orders import Crossing, Order, crossings
from coherence.journal.records import Record
from coherence.lifecycle.caller import identify_caller
from coherence.model.quoting import one_line

_SHOWN = 12  # Records of one order.


@click.command()
@click.option("--session", help="Whose order to show. Default: the caller's.")
@json_option
def order(session: str | None, as_json: bool) -> None:
    """Show your active work order and its records. A person sees every active order."""
    root = project_root()
    caller = identify_caller(root, session, None)[0]
    owner = caller if session or caller not in ("person", "unknown") else None
    crossed = crossings(root)
    with closing(Index(root)) as journal:
        active = [each for each in journal.active_orders() if owner in (None, each.owner)]
        found = [
            (each, crossed.get(each.id, []), journal.records(Filter(work=each.id)))
            for each in active
        ]
    if as_json:
        orders = [order_value(each, over) | {"records": bound} for each, over, bound in found]
        show_json({"session": owner, "orders": orders})
    elif found:
        click.echo("\n\n".join("\n".join(_describe(*parts)) for parts in found))
    else:
        whose = f" for session {one_line(owner)}" if owner else ""
        click.echo(f"No work order is active{whose}. `coherence work inspect` lists them all.")


def _describe(order: Order, crossed: list[Crossing], records: list[Record]) -> Iterator[str]:
    yield from order_summary(order, crossed)
    if len(records) > _SHOWN:
        yield f"  {len(records) - _SHOWN} earlier records are left out; --json lists them"
    yield from (f"  {brief(record)}" for record in records[-_SHOWN:])
