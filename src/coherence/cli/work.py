"""`coherence work`: who is doing what, within which boundary."""

from collections.abc import Iterator
from typing import Any

import click
from msgspec.structs import asdict

from coherence.cli.common import json_option, project_root
from coherence.cli.record_output import brief, listed, show, show_json
from coherence.cli.recording import (
    because_option,
    cite_option,
    id_argument,
    record_id,
    recording_work,
)
from coherence.journal.boundary import read_boundary
from coherence.journal.index import Filter, Index
from coherence.journal.orders import Crossing, Order, crossings
from coherence.journal.records import Completion, Move, Reassignment, Record, WorkOrder
from coherence.journal.store import BoundRun, bound_runs
from coherence.journal.writer import Writer
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted

_LONGEST = 4000


@click.group()
def work() -> None:
    """Create, move and inspect work orders."""


@work.command()
@click.argument("objective")
@click.option("--success", required=True, help="What will be true when it is done.")
@click.option(
    "--boundary",
    "parts",
    required=True,
    multiple=True,
    help="Where it may write. Paths and globs from the project root are checked; prose is not.",
)
@click.option("--owner-session", help="The session that is to do it. Default: yours.")
@cite_option
@recording_work
def create(
    writer: Writer, parts: tuple[str, ...], owner_session: str | None, **fields: Any
) -> Record:
    """Open a work order for an OBJECTIVE."""
    boundary, owner = ", ".join(parts), owner_session or writer.session
    order = writer.write(WorkOrder, boundary=boundary, owner=owner, **fields)
    if not read_boundary(boundary, writer.root).is_checked:
        click.echo(
            "The boundary is free text, so writes are not checked against it. "
            'A list such as "src/billing/, docs/*.md" would be.',
            err=True,
        )
    return order


@work.command()
@id_argument
@click.argument("state")
@because_option("Why it moves.")
@cite_option
@recording_work
def move(writer: Writer, id: str, state: str, **fields: Any) -> Record:
    """Move an order to the STATE open, active, waiting or cancelled."""
    return writer.write(Move, of=id, state=state.strip().lower(), **fields)


@work.command()
@id_argument
@click.option("--owner-session", required=True, help="The session that takes it over.")
@because_option("Why it changes hands.")
@recording_work
def owner(writer: Writer, id: str, owner_session: str, because: str) -> Record:
    """Give an order to another session."""
    return writer.write(Reassignment, of=id, owner=owner_session, because=because)


@work.command()
@id_argument
@because_option("What shows that it succeeded.")
@cite_option
@recording_work
def close(writer: Writer, id: str, **fields: Any) -> Record:
    """Complete an order."""
    return writer.write(Completion, of=id, **fields)


@work.command()
@click.argument("id", required=False, type=record_id)
@json_option
def inspect(id: str | None, as_json: bool) -> None:
    """List the orders, or show one with its history, records and runs."""
    root = project_root()
    index, crossed = Index(root), crossings(root)
    if id is None:
        orders = list({o.id: o for o in (*index.orders(), *index.active_orders())}.values())
        if as_json:
            return show_json({"orders": [order_value(o, crossed.get(o.id, [])) for o in orders]})
        orders.sort(key=lambda order: not order.is_final)
        lines = [
            line for order in orders for line in order_summary(order, crossed.get(order.id, []))
        ]
        return show(lines or ["There is no work order. Open one with `coherence work create`."])
    order = index.order(id)
    if order is None:
        raise InputError(f"No work order is {quoted(id)}. `coherence work inspect` lists them.")
    records, runs = index.records(Filter(work=id)), bound_runs(root, id)
    if as_json:
        return show_json(
            order_value(order, crossed.get(id, [])) | {"records": records, "runs": runs}
        )
    show(order_summary(order, crossed.get(id, []), is_whole=True))
    _section("History:", [brief(record) for record in order.history[1:]])
    _section("Records:", list(listed(index, records, subjects=True)))
    return _section("Runs:", list(map(_run, runs)))


def order_value(order: Order, crossed: list[Crossing]) -> dict[str, object]:
    boundary = {"boundary": order.boundary.text, "paths": order.boundary.patterns}
    return asdict(order) | boundary | {"crossings": crossed}


def order_summary(order: Order, crossed: list[Crossing], is_whole: bool = False) -> Iterator[str]:
    heading = one_line(f"{order.id} {order.state}, owned by {order.owner}")
    yield f"{WorkOrder.glyph} {heading}: {one_line(order.objective, _LONGEST)}"
    if order.is_final and not is_whole:
        yield from (
            [f"    {counted(len(crossed), 'write')} crossed its boundary."] if crossed else []
        )
        return
    checked = "checked" if order.boundary.is_checked else "free text, not checked"
    yield f"    success: {one_line(order.success, _LONGEST)}"
    yield f"    boundary ({checked}): {one_line(order.boundary.text, _LONGEST)}"
    for each in crossed:
        how = "inside it, which is not theirs" if each.inside else "outside the boundary"
        yield "    " + one_line(f"{each.path}: {each.agent} in {each.session} wrote {how}", 600)


def _run(run: BoundRun) -> str:
    verdicts = ", ".join(f"{number} {verdict}" for verdict, number in run.verdicts.items())
    return one_line(f"{run.at} {run.agent}: {verdicts}")


def _section(heading: str, lines: list[str]) -> None:
    if lines:
        show([heading, *(f"  {line}" for line in lines)])
