"""`coherence query order`: what the caller is meant to be doing."""

from collections.abc import Iterator
from contextlib import closing

import click
from msgspec.structs import asdict

from coherence.cli.common import json_option, print_json, project_root
from coherence.journal.index import Filter, Index
from coherence.journal.orders import Order
from coherence.journal.records import Record, subject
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
    with closing(Index(root)) as journal:
        active = [each for each in journal.active_orders() if owner in (None, each.owner)]
        found = [(each, journal.records(Filter(work=each.id))) for each in active]
    if as_json:
        orders = [asdict(each) | {"records": records} for each, records in found]
        print_json({"session": owner, "orders": orders})
    elif found:
        click.echo("\n\n".join("\n".join(_describe(*pair)) for pair in found))
    else:
        whose = f" for session {one_line(owner)}" if owner else ""
        click.echo(f"No work order is active{whose}. `coherence work inspect` lists them all.")


def _describe(order: Order, records: list[Record]) -> Iterator[str]:
    yield f"{one_line(order.id)}: {one_line(order.objective, 2000)}"
    yield f"  Success: {one_line(order.success, 2000)}"
    checked = "" if order.boundary.is_checked else " (free text, not checked)"
    yield f"  Boundary: {one_line(order.boundary.text, 2000)}{checked}"
    yield f"  Owner: {one_line(order.owner)}"
    if len(records) > _SHOWN:
        yield f"  {len(records) - _SHOWN} earlier records are left out; --json lists them"
    for record in records[-_SHOWN:]:
        yield f"  {record.glyph} {one_line(record.id)} {one_line(subject(record), 120)}"
