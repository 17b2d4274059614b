"""What tasks and sessions did in a period, for `coherence report`."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from coherence.audit.reading import Filter
from coherence.model.quoting import one_line
from coherence.tasks.model import Cost, Report, Task
from coherence.workspace.registry import top_of
from coherence.workspace.state import read_state
from coherence.workspace.stored import decoded


class TaskLine(Struct, frozen=True):
    id: str
    agent: str
    status: str
    prompt: str
    files: list[str]
    denied: int
    tokens: int
    cost: Cost


class Written(Struct, frozen=True):
    session: str
    task: str | None
    files: list[str]


def tasks_since(root: Path, only: Filter) -> list[TaskLine]:
    query = (
        "SELECT body, report FROM tasks WHERE ?1 = '' OR id IN "
        "(SELECT task FROM task_sessions WHERE instr(session, ?1) = 1) ORDER BY at DESC"
    )
    rows = [(decoded(b, Task), report) for b, report in read_state(root, query, only.session)]
    return [
        TaskLine(
            task.id,
            one_line(", ".join(attempt.agent for attempt in task.attempts)),
            task.status,
            one_line(task.request.prompt),
            [one_line(change.path) for change in decoded(report or "{}", Report).files],
            len(task.denials),
            task.usage.input + task.usage.output,
            task.cost,
        )
        for task, report in rows
        if not task.ended or task.ended >= only.since
    ]


def written_since(root: Path, only: Filter) -> list[Written]:
    """By every session that has hooks, whether or not a task started it."""
    query = (
        "SELECT DISTINCT session, task, root, path FROM touches LEFT JOIN task_sessions "
        "USING (session) WHERE act = 'wrote' AND at >= ? AND instr(session, ?) = 1"
    )
    since = datetime.fromisoformat(only.since).timestamp() if only.since else 0
    found: dict[tuple[str, str | None], set[str]] = {}
    for session, task, folder, path in read_state(root, query, since, only.session):
        name = Path(folder, path).relative_to(top_of(Path(folder))).as_posix()
        found.setdefault((session, task), set()).add(one_line(name))
    return [
        Written(one_line(session), task, sorted(files)) for (session, task), files in found.items()
    ]
