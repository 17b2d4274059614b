"""Pyright's language server."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bench import fetch
from bench.peers.server import Message, ReferenceServer
from bench.sandbox import Sandbox, require
from bench.spec import Point
from bench.words import whole_word


class Pyright(ReferenceServer):
    title = "Pyright"

    def __init__(self, box: Sandbox) -> None:
        (box.root / "pyrightconfig.json").write_text('{"pythonVersion": "3.14"}')
        script = fetch.node_peer("pyright/langserver.index.js")
        super().__init__(box, "node", "--max-old-space-size=6144", script, "--stdio")

    def load(self) -> None:
        root = self._box.root.as_uri()
        # A client that pulls diagnostics, and never does, spares it checking each open file.
        capabilities = {"textDocument": {"diagnostic": {"dynamicRegistration": True}}}
        folders = [{"uri": root, "name": "corpus"}]
        self._ask("initialize", rootUri=root, workspaceFolders=folders, capabilities=capabilities)
        self._send(method="initialized", params={})
        self._send(method="workspace/didChangeConfiguration", params={"settings": {}})
        self._wait(lambda message: "source files" in str(message.get("params")))

    def open(self, path: str) -> None:
        text = (self._box.root / path).read_text()
        document = self._document(path) | {"languageId": "python", "version": 1, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": document})

    def shut(self, path: str) -> None:
        self._send(method="textDocument/didClose", params={"textDocument": self._document(path)})

    def references_at(self, point: Point) -> set[Point]:
        return self._locate("references", point, context={"includeDeclaration": True})

    def importers(self, path: str) -> set[Point]:
        """A module has no name of its own to ask at, so ask where an import spells it."""
        module = Path(path.removesuffix("/__init__.py"))
        found: set[Point] = set()
        for point, text in whole_word(self._box, module.stem).items():
            is_new_import = point not in found and text.lstrip().startswith(("from ", "import "))
            if is_new_import and Point(path, 1, 0) in self._locate("definition", point):
                found |= self.references_at(point)
        return found - {Point(path, 1, 0)}

    def _locate(self, method: str, point: Point, **more: Any) -> set[Point]:
        position = {"line": point.line - 1, "character": point.column}
        document = self._document(point.path)
        found = self._ask(
            f"textDocument/{method}", textDocument=document, position=position, **more
        )
        return {self._point(item["uri"], **item["range"]["start"]) for item in found or ()}

    def _point(self, uri: str, line: int, character: int) -> Point:
        return Point(self._relative(unquote(uri).removeprefix("file://")), line + 1, character)

    def _document(self, path: str) -> Message:
        return {"uri": (self._box.root / path).as_uri()}

    def _ask(self, method: str, **params: Any) -> Any:
        number = next(self._numbers)
        self._send(id=number, method=method, params=params)
        answer = self._wait(lambda m: m.get("id") == number and "method" not in m)
        require("error" not in answer, f"Pyright refused {method}: {answer}")
        return answer["result"]

    def _overhear(self, message: Message) -> None:
        if "id" in message and "method" in message:
            self._send(id=message["id"], result=None)

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
