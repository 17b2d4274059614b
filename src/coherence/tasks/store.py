"""Tasks, their steps and their reports, in the state database."""

import time
from pathlib import Path
from typing import Any

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.tasks.model import Report, Start, Step, Task
from coherence.workspace.folders import state_folder
from coherence.workspace.state import State
from coherence.workspace.stored import decoded, encoded


class Store:
    """Shared by a repository's worktrees."""

    def __init__(self, root: Path) -> None:
        self.root, self.state = root, State(root)
        self._folder = state_folder(root) / "tasks"

    def close(self) -> None:
        self.state.close()

    def folder(self, id: str) -> Path:
        """For a task's lock and log, and its agent's raw output while it runs."""
        (self._folder / id).mkdir(parents=True, exist_ok=True)
        return self._folder / id

    def run(self, query: str, *values: object) -> list[Any]:
        with self.state.transaction() as db:
            return db.execute(query, values).fetchall()

    def save(self, task: Task) -> None:
        self.run(
            "INSERT INTO tasks (id, root, work, at, body) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET work = excluded.work, body = excluded.body",
            *(task.id, task.root, task.work, time.time(), encoded(task)),
        )

    def find(self, given: str) -> Task:
        """By its id, or the start of it."""
        start = "t-" + given.strip().lower().removeprefix("t-")
        rows = self.run("SELECT body FROM tasks WHERE instr(id, ?) = 1 LIMIT 2", start)
        if len(rows) != 1 or start == "t-":
            how = "More than one task starts with" if rows[1:] else "No task is"
            raise InputError(f"{how} {quoted(given)}. `coherence task list` shows them.")
        return decoded(rows[0][0], Task)

    def latest(self, limit: int = -1) -> list[Task]:
        rows = self.run("SELECT body FROM tasks ORDER BY at DESC LIMIT ?", limit)
        return [decoded(body, Task) for (body,) in rows]

    def sessions(self, id: str) -> list[str]:
        return [row[0] for row in self.run("SELECT session FROM task_sessions WHERE task = ?", id)]

    def add_step(self, id: str, step: Step) -> None:
        self.run("INSERT INTO task_steps VALUES (?, ?)", id, encoded(step))

    def steps(self, id: str, skipped: int = 0) -> list[Step]:
        query = "SELECT body FROM task_steps WHERE task = ? ORDER BY rowid LIMIT -1 OFFSET ?"
        return [decoded(body, Step) for (body,) in self.run(query, id, skipped)]

    def save_start(self, id: str, start: Start) -> None:
        self.run("UPDATE tasks SET start = ? WHERE id = ?", encoded(start), id)

    def start(self, id: str) -> Start | None:
        [(body,)] = self.run("SELECT start FROM tasks WHERE id = ?", id)
        return decoded(body, Start) if body else None

    def save_report(self, id: str, report: Report) -> None:
        self.run("UPDATE tasks SET report = ? WHERE id = ?", encoded(report), id)

    def report(self, id: str) -> Report | None:
        [(body,)] = self.run("SELECT report FROM tasks WHERE id = ?", id)
        return decoded(body, Report) if body else None
