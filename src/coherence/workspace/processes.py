"""Runs a program with a deadline, and leaves nothing of it running."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, NamedTuple

import psutil

from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted

_KEPT_OUTPUT = 32_000_000  # Bytes, from the end.


class Finished(NamedTuple):
    status: int | None  # None: it was ended at the deadline.
    output: str  # Both streams, in the order written.
    seconds: float


class Running:
    def __init__(self, process: psutil.Popen, output: IO[bytes]) -> None:
        self._process, self._output = process, output

    def wait(self, timeout: float) -> int | None:
        """Its status, or None if it still runs."""
        try:
            return self._process.wait(timeout)
        except psutil.TimeoutExpired:
            return None

    def output(self) -> str:
        # Read in place: the program writes at the offset that it shares with us.
        size = os.fstat(self._output.fileno()).st_size
        kept = min(size, _KEPT_OUTPUT)
        return os.pread(self._output.fileno(), kept, size - kept).decode(errors="replace")


def run_tree(
    command: Sequence[str], cwd: Path, timeout: float, env: Mapping[str, str] | None = None
) -> Finished:
    """Raises UnavailableError if it cannot start. `env` defaults to this process's."""
    started = time.monotonic()
    with running_tree(command, cwd, env) as running:
        status = running.wait(timeout)
        return Finished(status, running.output(), time.monotonic() - started)


@contextmanager
def running_tree(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str] | None = None,
    *,
    is_tethered: bool = False,
) -> Iterator[Running]:
    """Runs until the block ends. A tethered one is ended even if this process is killed."""
    # Inherited, so it finds a descendant that left the group and lost its parent.
    mark = f"COHERENCE_TREE_{os.urandom(6).hex()}"
    tether = _tether(mark) if is_tethered else nullcontext()
    # A file, because a descendant that holds a pipe open would keep us reading.
    with tempfile.TemporaryFile() as output, unwinding_on_signals(), tether:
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
        born = process.create_time()
        try:
            yield Running(process, output)
        finally:
            _end(process, mark, born)


@contextmanager
def _tether(mark: str) -> Iterator[None]:
    """A shell waits on a pipe from us. If that closes unannounced, it ends what is marked."""
    ending = f"from {__name__} import end_marked; end_marked({mark!r})"
    with subprocess.Popen(
        ["/bin/sh", "-c", 'read -r line || exec "$@"', "sh", sys.executable, "-P", "-c", ending],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:
        try:
            yield
        finally:
            shell.communicate(b"\n")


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
    _kill(found)


def _kill(found: Collection[psutil.Process]) -> None:
    """Returns once they are gone, and so have let go of their ports and files."""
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
            if process.create_time() >= born and mark in process.environ():
                members.append(process)
    _kill(members)
    leader.wait()
