"""Starts, follows and kills supervisors. One is alive for as long as it holds its task's lock."""

import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

from coherence.model.problems import InputError, UnavailableError
from coherence.tasks.model import Step, Task
from coherence.tasks.store import Store

KILLED = "killed"  # A file in the task's folder.
_MOST_STARTS = 5


def ensure_supervisor(store: Store, task: Task, is_new: bool = False) -> int | None:
    """Starts one unless the task has one or needs none. Returns the process id of one it has."""
    if task.is_reported:
        return None
    folder = store.folder(task.id)
    with open(folder / "lock", "a+b", buffering=0) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return next(map(int, (folder / "lock").read_bytes().split()[-1:]), None)
        if is_new:
            store.save(task)  # Only now, or another command would take it for crashed.
        elif store.find(task.id).is_reported:
            return None
        if len((folder / "lock").read_bytes().split()) >= _MOST_STARTS:
            task.status, task.is_reported = "crashed", True
            task.cause = f"its supervisor keeps failing: see {folder / 'log'}"
            store.save(task)
            return None
        module = [sys.executable, "-P", "-m", "coherence.tasks.supervisor"]
        with open(folder / "log", "ab") as log:
            process = subprocess.Popen(
                [*module, str(store.root), task.id, *["--new"] * is_new],
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno()],
                start_new_session=True,
            )
        lock.write(b"%d\n" % process.pid)
        process.returncode = 0  # It is meant to outlive us.
    return None


def follow(store: Store, id: str) -> Iterator[Step]:
    """Each step from the first, until the report is written."""
    told = 0
    while True:
        task = store.find(id)
        for step in store.steps(id, told):
            told += 1
            yield step
        if task.is_reported:
            return
        ensure_supervisor(store, task)
        time.sleep(0.1)


def kill(store: Store, task: Task) -> None:
    """Returns at once. The supervisor ends the agent's processes, and writes the report."""
    if task.is_reported:
        raise InputError(f"The task {task.id} is not running: it ended as {task.status}.")
    (store.folder(task.id) / KILLED).touch()
    if supervisor := ensure_supervisor(store, task):
        try:
            with suppress(ProcessLookupError):
                os.kill(supervisor, signal.SIGTERM)
        except PermissionError as error:
            raise UnavailableError(f"The task {task.id} cannot be ended from here.") from error
