"""Where a project's daemon listens, and one exchange with it.

Every hook imports this, so it uses only modules that cost nothing to load.
"""

import _socket
import os

# The daemon sends BEAT on taking a request up and while it works, then one of the others,
# a length, a newline and a body.
BEAT, DONE, ELSEWHERE, OUTDATED = b".", b"=", b">", b"!"
HOOKS_OF = "--hooks-of="  # Before the folder whose hooks sent an event, in hexadecimal.
EVERYWHERE = "/"  # The root of the one daemon that user-level hooks ask first.
TAKE_UP_SECONDS = 1.0
SILENCE_SECONDS = 3.0
PACKAGE = os.path.dirname(os.path.dirname(__file__))


def _digest(text: str) -> str:
    # Importing hashlib would add a third to a hook's time.
    return format(int.from_bytes(os.fsencode(text)) % 0xFFFFFFFFFFFFFFC5, "016x")


def runtime_folder() -> str:
    """Short and fixed: a socket's path may not exceed about 100 bytes."""
    return f"/tmp/coherence-{os.getuid()}"


def is_private(folder: str) -> bool:
    status = os.lstat(folder)
    return status.st_uid == os.getuid() and status.st_mode & 0o170077 == 0o040000


def user_prefix() -> str:
    """Daemons that keep their state in different folders are strangers."""
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return f"{runtime_folder()}/{_digest(state)}"


def project_prefix(root: str) -> str:
    return f"{user_prefix()}-{_digest(root)}"


def address(root: str) -> str:
    return f"{project_prefix(root)}-{_digest(PACKAGE)}"


def release() -> bytes:
    """Changes when this installation is upgraded."""
    status = os.stat(__file__)
    return b"%d-%d" % (status.st_mtime_ns, status.st_ino)


def exchange(path: str, verb: str, body: bytes) -> tuple[bytes, bytes]:
    """Raises TimeoutError if the daemon is silent, and another OSError if it is gone."""
    if not is_private(runtime_folder()):
        raise PermissionError(f"{runtime_folder()} is not private to this user")
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(TAKE_UP_SECONDS)
        connection.connect(path)
        # Only a daemon that is awake gets the request, so none acts on it after we gave up.
        connection.recv(1)
        connection.settimeout(SILENCE_SECONDS)
        connection.sendall(b"%s %s\n%s" % (release(), verb.encode(), body))
        connection.shutdown(_socket.SHUT_WR)
        chunks = []
        while chunk := connection.recv(1 << 16):
            chunks.append(chunk)
    finally:
        connection.close()
    head, _, answer = b"".join(chunks).lstrip(BEAT).partition(b"\n")
    if head[1:] != b"%d" % len(answer):
        raise ConnectionResetError("the daemon ended without answering")
    return head[:1], answer
