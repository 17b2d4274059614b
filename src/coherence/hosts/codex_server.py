"""Asks `codex app-server` which hooks Codex sees in a folder, and which of them it trusts."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import IO, Any

import msgspec

from coherence.model.problems import UnavailableError

_PATIENCE = 30


class ListedHook(msgspec.Struct, frozen=True, rename="camel"):
    key: str  # <file>:<event>:<group>:<position>
    current_hash: str
    trust_status: str
    enabled: bool = True


class _Folder(msgspec.Struct):
    hooks: list[ListedHook]


class _Listing(msgspec.Struct):
    data: list[_Folder]


def list_hooks(program: str, folder: Path) -> list[ListedHook]:
    try:
        listing = msgspec.convert(_ask(program, folder), _Listing)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise UnavailableError(f"`codex app-server` did not list its hooks: {error}") from error
    return [hook for entry in listing.data for hook in entry.hooks]


def _ask(program: str, folder: Path) -> Any:
    with subprocess.Popen(
        [program, "app-server"],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # The npm package runs the real program as a child.
    ) as server:
        assert server.stdin and server.stdout
        deadline = Timer(_PATIENCE, _end, [server.pid])
        deadline.start()
        try:
            client = {"clientInfo": {"name": "coherence", "version": "1"}}
            _call(server.stdin, server.stdout, "initialize", client)
            return _call(server.stdin, server.stdout, "hooks/list", {"cwds": [str(folder)]})
        finally:
            deadline.cancel()
            _end(server.pid)


def _call(requests: IO[bytes], answers: IO[bytes], method: str, params: object) -> Any:
    requests.write(json.dumps({"id": method, "method": method, "params": params}).encode() + b"\n")
    requests.flush()
    for line in answers:
        message = json.loads(line)
        if message.get("id") == method:
            if "result" not in message:
                raise ValueError(message.get("error"))
            return message["result"]
    raise ValueError("it ended without an answer")


def _end(group: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
