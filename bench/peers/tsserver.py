"""TypeScript 5's tsserver."""

import json
import time
from contextlib import closing
from typing import Any

from bench import fetch
from bench.peers.server import Message, ReferenceServer
from bench.sandbox import Sandbox, require
from bench.spec import Point, read_rules


class Tsserver(ReferenceServer):
    title = "tsserver"

    def __init__(self, box: Sandbox) -> None:
        script = fetch.node_peer("typescript/lib/tsserver.js")
        super().__init__(box, "node", script, "--disableAutomaticTypingAcquisition")

    def load(self) -> None:
        self.open(self._box.corpus.hub)  # The project stays loaded while one file is open.

    def open(self, path: str) -> None:
        file = self._box.root / path
        self._ask("updateOpen", openFiles=[{"file": str(file), "fileContent": file.read_text()}])

    def shut(self, path: str) -> None:
        self._ask("updateOpen", closedFiles=[str(self._box.root / path)])

    def references_at(self, point: Point) -> set[Point]:
        file = str(self._box.root / point.path)
        body = self._ask("references", file=file, line=point.line, offset=point.column + 1)
        return self._points(body)

    def importers(self, path: str) -> set[Point]:
        return self._points(self._ask("fileReferences", file=str(self._box.root / path)))

    def _points(self, body: Message) -> set[Point]:
        return {
            Point(self._relative(ref["file"]), ref["start"]["line"], ref["start"]["offset"] - 1)
            for ref in body["refs"]
        }

    def _ask(self, command: str, **arguments: Any) -> Any:
        number = next(self._numbers)
        request = {"seq": number, "type": "request", "command": command, "arguments": arguments}
        self._write(json.dumps(request).encode() + b"\n")
        answer = self._wait(lambda message: message.get("request_seq") == number)
        require(answer["success"], f"tsserver refused {command}: {answer.get('message')}")
        return answer.get("body")


class TsserverCheck:
    """tsserver doing the work of a whole run: the references of every rule."""

    title = "tsserver, `references` for each rule"

    def __init__(self, box: Sandbox) -> None:
        self._box, self._rules = box, read_rules(box.root).values()
        self._kept = Tsserver(box)
        self._kept.load()
        self._ask_all(self._kept)

    def warm(self) -> float:
        started = time.perf_counter()
        self._ask_all(self._kept)
        return (time.perf_counter() - started) * 1000

    def cold(self) -> float:
        started = time.perf_counter()
        with closing(Tsserver(self._box)) as server:
            server.load()
            self._ask_all(server)
            return (time.perf_counter() - started) * 1000

    def close(self) -> None:
        self._kept.close()

    def _ask_all(self, server: Tsserver) -> None:
        for rule in self._rules:
            require(server.references(rule), f"tsserver found no reference for {rule.name}")
