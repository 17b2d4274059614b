"""Ties a host's session to the task that started it, and hands it the task's work order."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from coherence.lifecycle.context import Context
from coherence.model.events import Event
from coherence.model.findings import Finding

VARIABLE = "COHERENCE_TASK"  # In the agent's environment. The hook's client passes its value on.
BARE = "+bare"  # Follows the task's id there, if the hooks are to send no memory.
_OPTION = "--task="


def with_task(event: Event, options: list[str]) -> Event:
    given = next((each.removeprefix(_OPTION) for each in options if each.startswith(_OPTION)), "")
    if not given:
        return event
    return replace(event, task=given.removesuffix(BARE), is_bare=given.endswith(BARE))


def join(event: Event, context: Context) -> Iterable[Finding]:
    if not event.task:
        return ()
    session = event.actor.session
    with context.state.transaction() as db:
        task = db.execute("SELECT root, work FROM tasks WHERE id = ?", (event.task,)).fetchone()
        linking = "INSERT OR IGNORE INTO task_sessions VALUES (?, ?)"
        is_new = task and db.execute(linking, (event.task, session)).rowcount
    if is_new:
        from coherence.journal.records import Reassignment
        from coherence.journal.writer import Writer

        writer = Writer(Path(task[0]), event.task, "task")
        with closing(writer.index):
            order = writer.index.order(task[1])
            # An agent that this one starts inherits the variable, but not the order.
            if order and order.owner == event.task and not order.is_final:
                because = f"the task started {event.host}"
                writer.write(Reassignment, of=order.id, owner=session, because=because)
    return ()
