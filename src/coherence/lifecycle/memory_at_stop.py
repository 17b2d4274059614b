"""The handover that each stop leaves. It checks nothing: the rows before it have done that."""

import json
from collections.abc import Iterator

from coherence.journal.index import Filter
from coherence.journal.records import Enactment, Unable
from coherence.lifecycle import debts
from coherence.lifecycle.context import Context
from coherence.lifecycle.ledger import BYPASS
from coherence.lifecycle.practices import applied
from coherence.lifecycle.regulate import problem_key
from coherence.memory.handover import Stop, keep_stop
from coherence.model.events import Actor, Event
from coherence.model.findings import Finding
from coherence.model.quoting import one_line, quoted
from coherence.workspace.touches import written_in


def hand_over(event: Event, context: Context) -> list[Finding]:
    session = event.actor.session
    written = written_in(context.state, context.root, session)
    actors = {session, *(actor for actor, _ in written)}
    orders = [order for order in context.journal.active_orders() if order.owner in actors]
    stop = Stop(
        session=session,
        host=event.host,
        orders=tuple((order.id, order.objective) for order in orders),
        files=tuple(dict.fromkeys(path for _, path in written)),
        debts=tuple(
            dict.fromkeys(debt for actor in sorted(actors) for debt in _debts(actor, context))
        ),
    )
    keep_stop(context.state, context.root, stop)
    return []


def _debts(actor: str, context: Context) -> Iterator[str]:
    for breach in context.ledger.concerning(actor, since=float("inf")):
        if breach.kind == BYPASS:
            place = f"{one_line(breach.place.file)}:{breach.place.line}"
            yield f"a bypass of {quoted(breach.rule, 120)} at {place}"
    for weakening in context.weakenings.open:
        if context.weakenings.sightings[weakening.id].owner == actor:
            yield f"the weakening {weakening.id} at {weakening.place}, which awaits a person"
    owners = debts.debts(context, "problem") if context.project.problems else {}
    for problem in context.project.problems:
        if owners.get(problem_key(problem)) == actor:
            yield f"a spec problem at {one_line(problem.file)}:{problem.line}"
    for key, owner in debts.debts(context, "name").items():
        if owner == actor:
            file, name, *_ = json.loads(key.removeprefix("name "))
            yield f"the rejected name {quoted(name, 80)} in {one_line(file)}"
    records = context.journal.records(Filter(("unable", "enactment"), actor, standing=True))
    enacted = {record.practice for record in records if isinstance(record, Enactment)}
    for practice, _ in applied(Actor(actor), context):
        if practice.id not in enacted:
            yield f"the practice {quoted(practice.id, 120)} unrecorded"
    yield from (f"undone: {quoted(r.what, 160)}" for r in records if isinstance(r, Unable))
