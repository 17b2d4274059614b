"""Puts back what a task changed, and nothing else."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from coherence.model.problems import CoherenceError, InputError
from coherence.model.quoting import one_line
from coherence.tasks.model import Change, Task
from coherence.tasks.store import Store
from coherence.tasks.tree import earlier, version_at
from coherence.workspace.atomic import replace_file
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
        content = earlier(top, start, change.path).content
        if obstacle := _obstacle(top, change, content, {each.path for each in report.files}):
            obstacles[change.path] = obstacle
        else:
            plan.append((change, content))
    if obstacles and not leave_edited:
        lines = [f"  {one_line(path)}: {why}" for path, why in obstacles.items()]
        advice = "Add --leave-edited to restore only the other files."
        raise CoherenceError("\n".join(["Nothing was undone.", *lines, advice]))
    # What the task added goes first, since it may stand where something was.
    for change, content in sorted(plan, key=lambda step: step[1] is not None):
        _restore(top, change, content)
    if not obstacles:
        task.is_undone = True
        store.save(task)
        store.spare(task.id, ())
    others = {
        c.path: "it is not known to be the task's" for c in report.files if c.by == "unattributed"
    }
    return Undone([change.path for change, _ in plan], obstacles | others)


def _obstacle(top: Path, change: Change, content: bytes | None, changed: set[str]) -> str:
    file = top / change.path
    if version_at(file) != change.after:
        return "it was edited since"
    if change.by != "agent":
        return "something else also changed it while the task ran"
    if file.parent.resolve() != file.parent:
        return "its folder is now a link"
    if change.before is None or (change.before.hash and content is None):
        return "no copy was kept, as it is ignored by git, large or holds a secret"
    inside = file.rglob("*") if file.is_dir() and not file.is_symlink() else ()
    if any(p.is_file() and p.relative_to(top).as_posix() not in changed for p in inside):
        return "a folder now stands in its place"
    return ""


def _restore(top: Path, change: Change, content: bytes | None) -> None:
    file, kind = top / change.path, change.before and change.before.kind
    if content is None or kind == "link" or file.is_symlink():
        file.unlink(missing_ok=True)
    if content is None:
        with suppress(OSError):  # The first folder that holds anything ends it.
            for folder in Path(change.path).parents[:-1]:
                (top / folder).rmdir()
    elif kind == "link":
        file.parent.mkdir(parents=True, exist_ok=True)
        file.symlink_to(os.fsdecode(content))
    else:
        replace_file(file, content)
        mode = file.stat().st_mode
        file.chmod(mode | (mode & 0o444) >> 2 if kind == "program" else mode & ~0o111)
