"""What Pyright and tsserver have in common: framed JSON over pipes, and `references`."""

import json
import queue
import re
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from bench.edits import Edit
from bench.sandbox import Sandbox, WrongAnswerError, require
from bench.spec import Point, Rule

Message = dict[str, Any]
_PATIENCE = 300  # Seconds. Pyright can take a minute over a common name.
_LENGTH = re.compile(rb"Content-Length: (\d+)")


class ReferenceServer(ABC):
    title: str

    def __init__(self, box: Sandbox, *command: str | Path) -> None:
        self._box, self._numbers = box, count(1)
        self._inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self.process = subprocess.Popen(
            command,
            cwd=box.root,
            env=box.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        threading.Thread(target=self._listen, daemon=True).start()

    @abstractmethod
    def load(self) -> None:
        """Returns once the server knows every file."""

    @abstractmethod
    def open(self, path: str) -> None: ...

    @abstractmethod
    def shut(self, path: str) -> None: ...

    @abstractmethod
    def references_at(self, point: Point) -> set[Point]: ...

    @abstractmethod
    def importers(self, path: str) -> set[Point]:
        """The references to a module."""

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def references(self, rule: Rule) -> set[Point]:
        root = self._box.root
        if rule.symbol:
            return self.references_at(rule.declaration(root))
        modules = [path for path in self._box.sources() if path.startswith(rule.path)]
        return {point for module in modules for point in self.importers(module)}

    def stable_references(self, rule: Rule) -> set[Point]:
        """Both servers can answer in part, with no error, while they load."""
        previous = None
        while (found := self.references(rule)) != previous:
            previous = found
        require(found, f"{self.title} found no reference for {rule.name}")
        return found

    def after_edit(self, edit: Edit, declaration: Point, known: int) -> float:
        """Milliseconds from handing over the edited file to the answer."""
        started = time.perf_counter()
        self.open(edit.path)
        found = self.references_at(declaration)
        ms = (time.perf_counter() - started) * 1000
        self.shut(edit.path)
        expected = known + bool(edit.bypass_line)
        require(len(found) == expected, f"{self.title} found {len(found)} of {expected} references")
        return ms

    def _relative(self, path: str) -> str:
        return path.removeprefix(f"{self._box.root}/")

    def _write(self, frame: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(frame)
        self.process.stdin.flush()

    def _wait(self, wanted: Callable[[Message], object]) -> Message:
        while (message := self._inbox.get(timeout=_PATIENCE)) is not None:
            if wanted(message):
                return message
            self._overhear(message)
        raise WrongAnswerError(f"{self.title} exited")

    def _overhear(self, message: Message) -> None:  # noqa: B027
        """A message that is not the awaited one."""

    def _listen(self) -> None:
        stream = self.process.stdout
        assert stream
        for line in stream:
            if length := _LENGTH.match(line):
                stream.readline()
                body = stream.read(int(length[1]))
                if len(body) >= int(length[1]):  # A server that is killed stops in mid-message.
                    self._inbox.put(json.loads(body))
        self._inbox.put(None)
