"""A task's work order, and the decisions recorded under it."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from coherence.journal.index import Filter, Index
from coherence.journal.records import Completion, Decision, Move, Reassignment, Record, WorkOrder
from coherence.journal.writer import Writer
from coherence.model.problems import InputError
from coherence.model.quoting import one_line
from coherence.tasks.model import Decided, Report, Task


def open_order(task: Task) -> str:
    """The task owns it until its agent's session starts."""
    request = task.request
    order = _write(
        task,
        WorkOrder,
        objective=one_line(request.prompt),
        success=one_line(request.success or "the prompt is carried out, and the checks pass"),
        boundary=one_line(request.boundary or "whatever the task needs", 4000),
        owner=task.id,
    )
    _write(task, Move, of=order.id, state="active", because=f"the task {task.id} starts")
    return order.id


def take_back(task: Task, because: str) -> None:
    with suppress(InputError):  # The agent has closed it, or never had it.
        _write(task, Reassignment, of=task.work, owner=task.id, because=because)


def close_order(task: Task, report: Report) -> None:
    because = f"{task.status}: see `coherence task show {task.id}`"
    with suppress(InputError):  # The agent has closed it.
        if task.status == "done" and not report.has_findings:
            _write(task, Completion, of=task.work, because=because)
        else:
            state = "waiting" if task.status == "done" else "cancelled"
            _write(task, Move, of=task.work, state=state, because=because)


def decisions(task: Task, sessions: list[str]) -> tuple[Decided, ...]:
    only = Filter(["decision"], standing=True, prose=True)
    filters = [only._replace(work=task.work), *(only._replace(session=s) for s in sessions)]
    with closing(Index(Path(task.root))) as index:
        found = {r for each in filters for r in index.records(each) if isinstance(r, Decision)}
    ordered = sorted(found, key=lambda record: record.at)
    return tuple(Decided(d.id, one_line(d.chose, 600), one_line(d.because, 600)) for d in ordered)


def _write(task: Task, kind: type[Record], **fields: Any) -> Record:
    writer = Writer(Path(task.root), task.id, "task")
    with closing(writer.index):
        return writer.write(kind, **fields)
