"""An agent's work order: at its start, at a write across a boundary, and at its stop."""

from collections.abc import Iterator, Sequence

from coherence.journal.orders import Order, note_crossing
from coherence.lifecycle.context import Context
from coherence.lifecycle.wording import listed
from coherence.model.events import Actor, Event
from coherence.model.findings import Finding
from coherence.model.quoting import one_line, quoted

_SHOWN = 10


def own_orders(event: Event, context: Context) -> list[Finding]:
    lines = [
        f"- {order.id} ({order.state}) {quoted(order.objective)}; done when "
        f"{quoted(order.success)}; boundary {quoted(order.boundary.text)}"
        for order in worked_under(event.actor, context.journal.active_orders())
    ]
    return listed("Your work order:", lines, 3, "coherence work inspect")


def crossings(event: Event, context: Context) -> Iterator[Finding]:
    actor, written = event.actor, context.outcome.written
    active = context.journal.active_orders() if written else []
    own = worked_under(actor, active)
    if outside := [path for path in written if own and all(o.boundary.excludes(path) for o in own)]:
        for order in own:
            yield _crossing(event, context, order, outside, inside=False)
    # A subagent's order is often a part of its session's.
    for order in (o for o in active if o.owner not in (actor.id, actor.session)):
        if inside := [path for path in written if order.boundary.holds(path)]:
            yield _crossing(event, context, order, inside, inside=True)


def still_active(event: Event, context: Context) -> Iterator[Finding]:
    for order in context.journal.active_orders():
        if order.owner == event.actor.id and not event.task:  # A task closes its own.
            yield Finding(
                f"The work order {order.id} {quoted(order.objective, 120)} is still active. Once "
                f'{quoted(order.success, 120)}: coherence work close {order.id} --because "<how>"',
                once=(f"active {order.id}",),
            )


def worked_under(actor: Actor, active: list[Order]) -> list[Order]:
    """A subagent with no order of its own works under its session's."""
    owned = [order for order in active if order.owner == actor.id]
    return owned or [order for order in active if order.owner == actor.session]


def _crossing(
    event: Event, context: Context, order: Order, paths: list[str], inside: bool
) -> Finding:
    for path in paths:
        note_crossing(context.state, order.id, path, event.actor.id, event.actor.name, inside)
    places = {f"crossed {order.id} {path}": path for path in paths}
    if inside:
        where = f"inside the work order {order.id} of another agent ({one_line(order.owner)})"
        step = "leave those files to its owner, or record with `coherence decide` why you cannot."
    else:
        where = f"outside your work order {order.id}"
        step = "undo it if it is not part of this work; otherwise tell the user why it is needed."

    def text(keys: Sequence[str]) -> str:
        more = f" and {len(keys) - _SHOWN} more" if len(keys) > _SHOWN else ""
        files = ", ".join(one_line(places[key]) for key in keys[:_SHOWN])
        return (
            f"You changed {files}{more}, {where}: {quoted(order.objective, 120)}.\n"
            f"  Its boundary: {quoted(order.boundary.text)}\n  Next: {step}"
        )

    return Finding(text, once=tuple(places))
