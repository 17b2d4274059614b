"""Starts a program that can reach nothing but one loopback listener, where the system allows.

A socket stays in the network namespace that made it. So the child enters a namespace, listens
there, hands the listener back, and only then is told which program to become.
"""

import ctypes
import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


class OfflineProcess:
    def __init__(self, cwd):
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-I", __file__, str(theirs.fileno())],
                cwd=cwd,
                env={},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        _, descriptors, _, _ = socket.recv_fds(self._channel, 1, 1)
        assert descriptors, self._process.communicate()
        self.listener = socket.socket(fileno=descriptors[0])
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"

    def run(self, command, environment, timeout=180):
        with self._channel:
            self._channel.sendall(json.dumps([command, environment], default=str).encode())
        try:
            output = self._process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            raise
        return subprocess.CompletedProcess(command, self._process.returncode, *output)


def _may_configure_a_namespace():
    """Some systems grant a namespace and then refuse its loopback, and there is no way back."""
    if (trial := os.fork()) == 0:
        with suppress(OSError):
            _enter_namespace()
            os._exit(0)
        os._exit(1)
    return os.waitpid(trial, 0)[1] == 0


def _enter_namespace():
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWUSER | CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "unshare")
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def _become_the_program(descriptor):
    if sys.platform == "linux" and _may_configure_a_namespace():
        _enter_namespace()
    with socket.socket(fileno=descriptor) as channel:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            socket.send_fds(channel, [b"."], [listener.fileno()])
        with channel.makefile() as orders:
            command, environment = json.load(orders)
    os.execve(command[0], command, environment)


if __name__ == "__main__":
    _become_the_program(int(sys.argv[1]))
