"""Whether anything has happened to a repository's tasks, cheaply enough to ask all the time."""

import fcntl
from contextlib import suppress
from pathlib import Path

import psutil

from coherence.workspace.folders import state_folder
from coherence.workspace.state import read_state

_LATEST = (
    "SELECT id, body, json_extract(body, '$.isReported'), "
    "(SELECT max(rowid) FROM task_steps) FROM tasks ORDER BY at DESC LIMIT 30"
)


def task_news(root: Path) -> object:
    """Differs from the last answer after a step, an end or a supervisor's crash."""
    rows = read_state(root, _LATEST)
    unreported = [id for id, _, is_reported, _ in rows if not is_reported]
    return rows, [_is_supervised(state_folder(root), id) for id in unreported]


def supervised_in(folder: Path) -> list[str]:
    """The ids of the running tasks of the repository whose state folder this is."""
    running = []
    for path in folder.glob("tasks/*/lock"):
        with path.open("rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                running.append(path.parent.name)
    return running


def _is_supervised(folder: Path, id: str) -> bool:
    with suppress(OSError, IndexError, psutil.Error):
        supervisor = int((folder / "tasks" / id / "lock").read_bytes().split()[-1])
        return psutil.Process(supervisor).status() != psutil.STATUS_ZOMBIE
    return False
