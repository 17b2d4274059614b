"""Puts back what a task changed, and nothing else."""

from pathlib import Path
from typing import NamedTuple

from coherence.model.problems import CoherenceError, InputError
from coherence.model.quoting import one_line
from coherence.tasks.model import Change, Task
from coherence.tasks.store import Store
from coherence.workspace.past import Earlier, earlier, restore, version_at, why_not_restorable
from coherence.workspace.registry import top_of


class Undone(NamedTuple):
    restored: list[str]
    left: dict[str, str]  # Why, by path.


def undo(store: Store, task: Task, leave_edited: bool = False) -> Undone:
    """All or nothing, unless `leave_edited`. Commits and the index stay as they are."""
    report, start, top = store.report(task.id), store.start(task.id), top_of(Path(task.root))
    if not task.is_reported:
        raise InputError(f"The task is still running. End it first: `coherence kill {task.id}`.")
    if task.is_undone:
        raise InputError(f"The task {task.id} is already undone.")
    if not Path(task.root).is_dir():
        raise InputError(f"The task's folder is gone: {one_line(task.root)}.")
    if not (report and start):
        return Undone([], {})
    plan, obstacles = [], {}
    for change in (each for each in report.files if each.by != "unattributed"):
        if version_at(top / change.path) == change.before:
            continue
        was = Earlier(change.before, earlier(top, start, change.path).content)
        if obstacle := _obstacle(top, change, was, {each.path for each in report.files}):
            obstacles[change.path] = obstacle
        else:
            plan.append((change, was))
    if obstacles and not leave_edited:
        lines = [f"  {one_line(path)}: {why}" for path, why in obstacles.items()]
        advice = "Add --leave-edited to restore only the other files."
        raise CoherenceError("\n".join(["Nothing was undone.", *lines, advice]))
    # What the task added goes first, since it may stand where something was.
    for change, was in sorted(plan, key=lambda step: step[1].content is not None):
        restore(top, change.path, was)
    if not obstacles:
        task.is_undone = True
        store.save(task)
        store.state.spare(task.id, ())
    others = {
        c.path: "it is not known to be the task's" for c in report.files if c.by == "unattributed"
    }
    return Undone([change.path for change, _ in plan], obstacles | others)


def _obstacle(top: Path, change: Change, was: Earlier, changed: set[str]) -> str:
    if version_at(top / change.path) != change.after:
        return "it was edited since"
    if change.by != "agent":
        return "something else also changed it while the task ran"
    return why_not_restorable(top, change.path, was, changed)
