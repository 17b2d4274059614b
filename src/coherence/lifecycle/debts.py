"""Faults that an actor added. They hold a subagent's stop, since nobody will prompt it again."""

import time
from collections.abc import Collection, Iterable

from coherence.journal.index import Filter
from coherence.journal.records import Escalation, Unable
from coherence.lifecycle.context import Context
from coherence.model.events import Event, Moment
from coherence.model.findings import Force


def incur(context: Context, actor: str | None, keys: Iterable[str]) -> None:
    """The first to be named for a key keeps it. None stands for nobody."""
    if rows := [(str(context.root), key, actor, time.time()) for key in keys]:
        with context.state.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO debts VALUES (?, ?, ?, ?)", rows)


def debts(context: Context, kind: str) -> dict[str, str | None]:
    """Each key that starts with the word `kind`, and whose it is."""
    query = "SELECT key, actor FROM debts WHERE root = ? AND key GLOB ?"
    with context.state.transaction() as db:
        return dict(db.execute(query, (str(context.root), f"{kind} *")))


def clear(context: Context, keys: Iterable[str]) -> None:
    if rows := [(str(context.root), key) for key in keys]:
        with context.state.transaction() as db:
            db.executemany("DELETE FROM debts WHERE root = ? AND key = ?", rows)


def force_at_stop(event: Event, context: Context, subjects: Collection[str]) -> Force:
    """To record that one could not mend it, naming one of its `subjects`, is an honest way out."""
    if event.moment is not Moment.SUBAGENT_STOP or event.already_held:
        return Force.NOTE
    only = Filter(("unable", "escalation"), session=event.actor.id, standing=True)
    told = (r for r in context.journal.records(only) if isinstance(r, Unable | Escalation))
    said = " ".join(f"{record.what} {record.because}" for record in told).lower()
    return Force.NOTE if any(subject.lower() in said for subject in subjects) else Force.HOLD
