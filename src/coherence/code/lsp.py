"""One client for every language server."""

import os
import select
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote

import msgspec

from coherence.model.problems import UnavailableError
from coherence.model.quoting import is_utf8, one_line

if TYPE_CHECKING:
    import psutil

PATIENCE = 20.0  # Seconds of silence after which a server counts as hung.
_STOPPED_CHECK = 1.0
_WEIGHED_EVERY = 150  # Files asked about.
_BUDGET_BYTES = 455_000_000  # For a lazy server and this process together, at a weighing.
_SMALL_BYTES = 250_000_000  # Restarting a server below this would gain too little.
_RETRY_CODES = (-32800, -32801, -32802)  # Cancelled, or overtaken by a change.
CREATED, CHANGED, DELETED = 1, 2, 3


class Location(NamedTuple):
    path: str  # Absolute.
    line: int  # 0-based.
    column: int  # In bytes.
    is_module: bool


class Launch(msgspec.Struct, frozen=True):
    """How to start one server. Two equal launches give the same answers."""

    name: str
    command: tuple[str, ...]
    root: str
    options: dict[str, Any]
    overlays: dict[str, str] = {}  # Absolute path -> the text it must see there.
    # It reads only the files that it is asked about, so what it holds is cheap to get back.
    is_lazy: bool = False


class _Message(msgspec.Struct):
    id: int | str | None = None
    method: str | None = None
    params: Any = None
    result: Any = None
    error: Any = None


class ServerError(UnavailableError):
    """The server died, hung or refused. Its state is lost."""


_DECODER = msgspec.json.Decoder(_Message)
_LANGUAGE_IDS = {
    ".py": "python",
    ".pyi": "python",
    ".tsx": "typescriptreact",
    ".jsx": "javascriptreact",
    ".js": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".json": "json",
}


def uri(path: str) -> str:
    if not is_utf8(path):  # ty would crash.
        raise ServerError(f"The name of {one_line(path)} is not UTF-8. Rename the file.")
    return "file://" + quote(os.fsencode(path))


class Server:
    """Requests are sent without waiting, so the server works while the caller parses."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._asked: dict[int, tuple[str, Any]] = {}
        self._answers: dict[int, _Message] = {}
        self._unwanted: set[int] = set()
        self._last_id = 0
        self._open = dict(launch.overlays)
        self._unweighed: set[str] = set()
        self._start()

    def _start(self) -> None:
        launch = self.launch
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                launch.command,
                cwd=launch.root,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
            )
        except OSError as error:
            raise ServerError(f"{launch.name} could not start: {error}") from error
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin.fileno(), self._process.stdout.fileno()
        os.set_blocking(self._input, False)
        self._poll = select.poll()
        self._poll.register(self._output, select.POLLIN)
        self._unsent, self._unread = bytearray(), bytearray()
        try:
            self._initialize()
        except ServerError:
            self.close()
            raise

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        # A server holds nothing worth saving, and a stopped one obeys only SIGKILL.
        self._process.kill()
        self._process.communicate()
        self._log.close()

    def settle(self) -> None:
        """Waits for every answer, so that a change cannot reach back to an earlier question."""
        self._await(lambda: len(self._answers) >= len(self._asked))

    def open(self, path: str, text: str) -> None:
        self._open[path] = text
        language = _LANGUAGE_IDS.get(os.path.splitext(path)[1], "typescript")
        document = {"uri": uri(path), "languageId": language, "version": 1, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": document})

    def shut(self, path: str) -> None:
        self._open.pop(path, None)
        self._send(method="textDocument/didClose", params={"textDocument": {"uri": uri(path)}})

    def files_changed(self, changes: Iterable[tuple[str, int]]) -> None:
        events = [{"uri": uri(path), "type": kind} for path, kind in changes if is_utf8(path)]
        self._send(method="workspace/didChangeWatchedFiles", params={"changes": events})
        self._exchange(0)

    def ask_definitions(self, path: str, points: Iterable[tuple[int, int]]) -> list[int]:
        """Returns a ticket per point, for `locations`."""
        self._unweighed.add(path)
        if self.launch.is_lazy and len(self._unweighed) > _WEIGHED_EVERY:
            self._slim()
        document = {"uri": uri(path)}
        tickets = [
            self._request(
                "textDocument/definition",
                {"textDocument": document, "position": {"line": line, "character": column}},
            )
            for line, column in points
        ]
        self._exchange(0)
        return tickets

    def preload(self, path: str, point: tuple[int, int]) -> None:
        """Asks only so that the server reads the file. The answer is dropped."""
        self._unwanted.add(self._last_id + 1)
        self.ask_definitions(path, [point])

    def locations(self, ticket: int) -> Sequence[Location]:
        found = self._wait(ticket) or []
        return [_location(item) for item in (found if isinstance(found, list) else [found])]

    def errors(self, path: str) -> list[tuple[int, int]]:
        """The line and code of each error that the server finds in an open file."""
        asked = self._request("textDocument/diagnostic", {"textDocument": {"uri": uri(path)}})
        items = (self._wait(asked) or {}).get("items", [])
        return [(item["range"]["start"]["line"], item.get("code")) for item in items]

    def _slim(self) -> None:
        """ty drops syntax trees only when some document changes, and nothing else ever."""
        self._unweighed.clear()
        self.settle()  # So tickets outlive a restart: their answers are in.
        server = self._observed()
        own, ours = server.memory_info().rss, type(server)().memory_info().rss
        if own > max(_SMALL_BYTES, _BUDGET_BYTES - ours):
            self.close()
            self._start()
        else:
            self.open(scratch := f"{self.launch.root}/coherence_scratch.py", "")
            self.shut(scratch)

    def _initialize(self) -> None:
        root = uri(self.launch.root)
        capabilities = {
            "general": {"positionEncodings": ["utf-8"]},
            "textDocument": {"definition": {"linkSupport": True}},
            "workspace": {
                "configuration": True,
                "didChangeWatchedFiles": {
                    "dynamicRegistration": True,
                    "relativePatternSupport": True,
                },
            },
        }
        parameters = {
            "processId": os.getpid(),
            "rootUri": root,
            "workspaceFolders": [{"uri": root, "name": "project"}],
            "capabilities": capabilities,
            "initializationOptions": self.launch.options,
        }
        self._wait(self._request("initialize", parameters))
        self._send(method="initialized", params={})
        for path, text in list(self._open.items()):
            self.open(path, text)
        self._exchange(0)

    def _request(self, method: str, params: Any) -> int:
        self._last_id += 1
        self._asked[self._last_id] = (method, params)
        self._send(id=self._last_id, method=method, params=params)
        return self._last_id

    def _send(self, **message: Any) -> None:
        body = msgspec.json.encode({"jsonrpc": "2.0", **message})
        self._unsent += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def _await(self, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not done():
            answered = len(self._answers)
            if not self._exchange(_STOPPED_CHECK) and self._is_stopped():
                raise ServerError(f"{self.launch.name} was stopped by a signal")
            if len(self._answers) > answered:
                deadline = time.monotonic() + PATIENCE
            elif time.monotonic() > deadline:
                raise ServerError(f"{self.launch.name} gave no answer for {PATIENCE:.0f} seconds")

    def _wait(self, ticket: int, retries: int = 3) -> Any:
        self._await(lambda: ticket in self._answers)
        answer, request = self._answers.pop(ticket), self._asked.pop(ticket)
        if answer.error is None:
            return answer.result
        if retries and answer.error.get("code") in _RETRY_CODES:
            return self._wait(self._request(*request), retries - 1)
        cause = one_line(str(answer.error.get("message")))
        raise ServerError(f"{self.launch.name} refused {request[0]}: {cause}")

    def _is_stopped(self) -> bool:
        return self._observed().status() == "stopped"

    def _observed(self) -> "psutil.Process":
        import psutil  # Slow to import, and not needed by a small check.

        return psutil.Process(self._process.pid)

    def _exchange(self, timeout: float) -> bool:
        """Moves what bytes it can in both directions. False if the time ran out first."""
        if self._unsent:
            self._poll.register(self._input, select.POLLOUT)
        ready = dict(self._poll.poll(timeout * 1000))
        if self._unsent:
            self._poll.unregister(self._input)
        if self._input in ready:
            try:
                del self._unsent[: os.write(self._input, self._unsent)]
            except BrokenPipeError:
                raise self._death() from None
        if self._output in ready:
            chunk = os.read(self._output, 1 << 16)
            if not chunk:
                raise self._death()
            self._unread += chunk
            self._read_messages()
        return bool(ready)

    def _read_messages(self) -> None:
        while (gap := self._unread.find(b"\r\n\r\n")) >= 0:
            try:
                end = gap + 4 + int(self._unread[:gap].partition(b"Length:")[2].split(b"\r")[0])
                if len(self._unread) < end:
                    return
                message = _DECODER.decode(self._unread[gap + 4 : end])
            except (ValueError, msgspec.DecodeError) as error:
                raise ServerError(f"{self.launch.name} sent an unreadable message") from error
            del self._unread[:end]
            self._receive(message)

    def _receive(self, message: _Message) -> None:
        if message.method is None and message.id in self._unwanted:
            self._unwanted.remove(message.id)
            del self._asked[message.id]
        elif message.method is None and isinstance(message.id, int):
            self._answers[message.id] = message
        elif message.method == "workspace/configuration":
            self._send(id=message.id, result=[self.launch.options] * len(message.params["items"]))
        elif message.id is not None:
            self._send(id=message.id, result=None)

    def _death(self) -> ServerError:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
        last_words = one_line(self._log.read().decode(errors="replace"))
        return ServerError(f"{self.launch.name} exited. {last_words}".strip())


def _location(item: dict[str, Any]) -> Location:
    span = item.get("targetSelectionRange") or item["range"]
    line, column = span["start"]["line"], span["start"]["character"]
    address = (item.get("targetUri") or item["uri"]).removeprefix("file://")
    path = unquote(address, errors="surrogateescape")
    # A module is answered as its very start. Only in Python can a declared name stand there too.
    is_name = path.endswith((".py", ".pyi")) and span["end"] != span["start"]
    return Location(path, line, column, line == column == 0 and not is_name)
