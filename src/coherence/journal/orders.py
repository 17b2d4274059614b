"""Work orders, as their records leave them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from coherence.journal.boundary import Boundary, read_boundary
from coherence.journal.crossings import Crossing, crossings, note_crossing
from coherence.journal.records import Completion, Move, Reassignment, Record, WorkOrder

__all__ = ["Boundary", "Crossing", "Order", "crossings", "note_crossing", "read_boundary"]

ACTIVE = "active"
STATES = ("open", ACTIVE, "waiting", "cancelled")  # Only closing gives the fifth, "completed".


class Order(Struct, frozen=True, kw_only=True):
    id: str
    objective: str
    success: str
    boundary: Boundary
    state: str
    owner: str  # A session.
    history: tuple[Record, ...]  # The order's own record first.

    @property
    def is_final(self) -> bool:
        return self.state in ("cancelled", "completed")


class Binding(NamedTuple):
    work: str | None
    binding: str


def fold_orders(records: Iterable[Record], root: Path) -> list[Order]:
    """From records in order of time. Those about an unknown or a finished order are skipped."""
    records = list(records)
    orders = {r.id: _opened(r, root) for r in records if isinstance(r, WorkOrder)}
    for record in records:
        if isinstance(record, Move | Reassignment | Completion):
            order = orders.get(record.of)
            if order is None or order.is_final:
                continue
            change = "owner" if isinstance(record, Reassignment) else "state"
            changes = {change: getattr(record, change), "history": (*order.history, record)}
            orders[order.id] = replace(order, **changes)
    return list(orders.values())


def inferred_binding(active: Iterable[Order], session: str) -> Binding:
    owned = [order.id for order in active if order.owner == session]
    if len(owned) == 1:
        return Binding(owned[0], "inferred: the session's one active order")
    if owned:
        return Binding(None, f"none: the session owns {len(owned)} active orders")
    return Binding(None, "none: the session owns no active order")


def _opened(record: WorkOrder, root: Path) -> Order:
    return Order(
        id=record.id,
        objective=record.objective,
        success=record.success,
        boundary=read_boundary(record.boundary, root),
        state=STATES[0],
        owner=record.owner,
        history=(record,),
    )
