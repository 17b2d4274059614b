"""Runs a program with a deadline, and leaves nothing of it running."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted

_KEPT_OUTPUT = 32_000_000  # Bytes, from the end.


class Finished(NamedTuple):
    status: int | None  # None: it was ended at the deadline.
    output: str  # Both streams, in the order written.
    seconds: float


def run_tree(
    command: Sequence[str], cwd: Path, timeout: float, env: Mapping[str, str] | None = None
) -> Finished:
    """Raises UnavailableError if it cannot start. `env` defaults to this process's."""
    # Inherited, so it finds a descendant that left the group and lost its parent.
    mark = f"COHERENCE_TREE_{os.urandom(6).hex()}"
    started = time.monotonic()
    # A file, because a descendant that holds a pipe open would keep us reading.
    with tempfile.TemporaryFile() as output, unwinding_on_signals():
        try:
            process = psutil.Popen(
                command,
                cwd=cwd,
                env={**(os.environ if env is None else env), "PWD": str(cwd), mark: "1"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise UnavailableError(f"{quoted(command[0])} could not start: {error}") from error
        status, born = None, process.create_time()
        try:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(timeout)
        finally:
            _end(process, mark, born)
        output.seek(max(output.seek(0, os.SEEK_END) - _KEPT_OUTPUT, 0))
        return Finished(status, output.read().decode(errors="replace"), time.monotonic() - started)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Makes a termination run `finally` blocks, as Ctrl-C does."""
    is_main = threading.current_thread() is threading.main_thread()
    wanted = (signal.SIGTERM, signal.SIGHUP) if is_main else ()
    taken = [number for number in wanted if signal.getsignal(number) is signal.SIG_DFL]
    for number in taken:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def end_marked(mark: str) -> None:
    """Ends each process that has the variable `mark`, with its descendants."""
    # Each is stopped first, so that none starts another between the search and the end.
    found: set[psutil.Process] = set()
    while more := set(_marked(mark)) - found:
        found |= more
        for process in more:
            with suppress(psutil.Error):
                process.suspend()
    for process in found:
        with suppress(psutil.Error):
            process.kill()
    deadline = time.monotonic() + 5
    for process in found:
        with suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.01)


def _marked(mark: str) -> Iterator[psutil.Process]:
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if mark in process.environ() and process.pid != os.getpid():
                yield process
                yield from (p for p in process.children(recursive=True) if p.pid != os.getpid())


def _end(leader: psutil.Popen, mark: str, born: float) -> None:
    members: list[psutil.Process] = []
    with suppress(psutil.Error):
        members += leader.children(recursive=True)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader.pid, signal.SIGKILL)
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process in members or (process.create_time() >= born and mark in process.environ()):
                process.kill()
    leader.wait()
