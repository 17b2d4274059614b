"""Starts and stops daemons. A lock file, held for life, makes each the only one of its kind."""

import fcntl
import glob
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

from coherence.daemon import wire

IDLE_SECONDS = 1800.0
# A daemon outlives the hook that started it and must not keep that agent's keys.
_PASSED_ON = ("PATH", "HOME", "LANG", "LC_", "XDG_", "TMPDIR", "VIRTUAL_ENV", "CONDA_PREFIX")


def start(root: str, idle: float = IDLE_SECONDS) -> bool:
    """False if another process holds the place. The socket accepts as soon as this returns."""
    os.makedirs(wire.runtime_folder(), mode=0o700, exist_ok=True)
    if not wire.is_private(wire.runtime_folder()):
        raise PermissionError(f"{wire.runtime_folder()} is not private to this user")
    address = wire.address(root)
    with (
        open(f"{address}.lock", "ab", buffering=0) as lock,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        if not _acquire(lock.fileno(), f"{address}.lock"):
            return False
        lock.truncate(0)
        lock.write(b" ")  # On a full disk, start none: without its id it could not be stopped.
        with suppress(FileNotFoundError):
            os.unlink(address)
        listener.bind(address)
        listener.listen(128)
        arguments = [root, str(listener.fileno()), str(lock.fileno()), str(idle)]
        with open(f"{address}.log", "wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "coherence.daemon", *arguments],
                cwd="/",
                env={k: v for k, v in os.environ.items() if k.startswith(_PASSED_ON)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=(listener.fileno(), lock.fileno()),
                start_new_session=True,
            )
        lock.write(b"%d" % process.pid)
        process.returncode = 0  # It is meant to outlive us: nothing to wait for or warn about.
    return True


def running(prefix: str) -> dict[str, int]:
    """The address and process id of each live daemon whose address starts so."""
    found = {}
    for path in glob.glob(f"{glob.escape(prefix)}*.lock"):
        with suppress(FileNotFoundError, ValueError), open(path, "rb") as lock:
            if not _acquire(lock.fileno(), path, fcntl.LOCK_SH):
                found[path.removesuffix(".lock")] = int(lock.read())
    return found


def stop(prefix: str) -> int:
    """Ends each daemon together with its language servers. Returns how many there were."""
    daemons = running(prefix)
    for pid in daemons.values():
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)  # It holds only a cache, and may be stopped or hung.
    deadline = time.monotonic() + 5
    while set(running(prefix).values()) & set(daemons.values()) and time.monotonic() < deadline:
        time.sleep(0.005)
    for address in daemons:
        with suppress(FileNotFoundError), open(f"{address}.lock", "rb") as lock:
            if _acquire(lock.fileno(), f"{address}.lock"):
                clear(address)
    return len(daemons)


def clear(address: str) -> None:
    """Call it with the lock held."""
    for suffix in ("", ".log", ".lock"):
        with suppress(FileNotFoundError):
            os.unlink(address + suffix)


def _acquire(descriptor: int, path: str, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        # A lock on a file that a leaving daemon has just removed guards nothing.
        return os.path.samestat(os.fstat(descriptor), os.stat(path))
    except (BlockingIOError, FileNotFoundError):
        return False
