"""Whether anything has happened to a repository's tasks, cheaply enough to ask all the time."""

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
    return rows, [_is_supervised(root, id) for id, _, is_reported, _ in rows if not is_reported]


def _is_supervised(root: Path, id: str) -> bool:
    with suppress(OSError, IndexError, psutil.Error):
        supervisor = int((state_folder(root) / "tasks" / id / "lock").read_bytes().split()[-1])
        return psutil.Process(supervisor).status() != psutil.STATUS_ZOMBIE
    return False
