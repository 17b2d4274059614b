"""Tasks: assigning one, its steps as they come, and its report."""

from contextlib import closing

from coherence.journal.writer import Writer
from coherence.model.quoting import counted
from coherence.scope.sources import Sources
from coherence.scope.view import Action, Query, View
from coherence.tasks import control
from coherence.tasks.assign import assign as assign_task
from coherence.tasks.model import Report, Request
from coherence.tasks.narrator import narrate
from coherence.tasks.preflight import installed_agents
from coherence.tasks.sections import sections, task_value
from coherence.tasks.store import Store
from coherence.tasks.undo import undo as undo_task

_TASKS, _STEPS = 30, 500


def read(sources: Sources, query: Query) -> dict[str, object]:
    with closing(Store(sources.root)) as store:
        tasks = store.latest(_TASKS)
        for task in tasks:
            control.ensure_supervisor(store, task)
        id = query.get("task") or next((task.id for task in tasks), "")
        return {
            "agents": installed_agents(),
            "tasks": list(map(task_value, tasks)),
            "chosen": _whole(store, id) if id else None,
        }


def _whole(store: Store, id: str) -> dict[str, object]:
    task = store.find(id)
    value = task_value(task) | {"steps": store.steps(task.id)[-_STEPS:], "cost": str(task.cost)}
    if task.is_reported:
        report = store.report(task.id) or Report()
        diffs = [{"path": each.path, "diff": each.diff} for each in report.files if each.diff]
        value |= {"summary": narrate(task, report), "sections": sections(task, report)}
        value |= {"diffs": diffs, "hasFindings": report.has_findings}
        value["canUndo"] = not task.is_undone and any(c.by == "agent" for c in report.files)
    return value


def assign(sources: Sources, form: Query, writer: Writer) -> str:
    labels = {"context": "Context", "constraints": "Constraints"}
    more = [f"{label}: {form[name]}" for name, label in labels.items() if name in form]
    request = Request(
        prompt="\n\n".join([form["prompt"], *more]) if "prompt" in form else "",
        agents=tuple(dict.fromkeys(form[name] for name in ("agent", "spare") if name in form)),
        success=form.get("success", ""),
        worktree="worktree" in form,
    )
    with closing(Store(sources.root)) as store:
        task, warnings = assign_task(store, request)
    return " ".join([f"Started {task.id}.", *warnings])


def kill(sources: Sources, form: Query, writer: Writer) -> str:
    with closing(Store(sources.root)) as store:
        control.kill(store, task := store.find(form.get("id", "")))
    return f"Ending {task.id}."


def undo(sources: Sources, form: Query, writer: Writer) -> str:
    with closing(Store(sources.root)) as store:
        undone = undo_task(store, store.find(form.get("id", "")))
    left = f" Left {counted(len(undone.left), 'unattributed file')}." if undone.left else ""
    return f"Restored {counted(len(undone.restored), 'file')}.{left}"


# These start programs and change files, so they are a person's. A snapshot holds no prompt.
ACTIONS = {"assign": Action(assign), "kill": Action(kill), "undo": Action(undo)}
VIEW = View("tasks", "Tasks", read, actions=ACTIONS, is_held=False)
