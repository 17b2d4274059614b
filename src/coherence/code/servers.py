"""The language servers of one language, and the unsaved text that they are shown."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from coherence.code.language import Layout
from coherence.code.lsp import Server

_KEPT = 4  # Between checks. A workspace whose members share module names needs one each.


class Servers:
    def __init__(self, root: Path, layout: Layout) -> None:
        self.layout = layout
        self.started = 0
        self.is_polite = False  # Those started from now on give way to other processes.
        self._root = root
        self._running: dict[str, Server] = {}
        self._shown: dict[str, bytes] = {}

    def for_file(self, path: str) -> Server:
        scope = self.layout.scope(path)
        if scope not in self._running:
            launch = self.layout.launch(scope)
            if self.is_polite:
                launch = replace(launch, command=("nice", *launch.command))
            self._running[scope] = server = Server(launch)
            self.started += 1
            for shown, text in self._shown.items():
                server.open(f"{self._root}/{shown}", text.decode(errors="replace"))
        return self._running[scope]

    def show(self, path: str, text: bytes | None) -> bytes | None:
        """Has the servers read this text in place of the disk's. Returns what they read before."""
        before = self._shown.pop(path, None)
        if text is not None:
            self._shown[path] = text
        for server in self._running.values() if text != before else ():
            server.settle()
            if before is not None:
                server.shut(f"{self._root}/{path}")
            if text is not None:
                server.open(f"{self._root}/{path}", text.decode(errors="replace"))
        return before

    def files_changed(self, changes: Iterable[tuple[str, int]]) -> None:
        absolute = [(f"{self._root}/{path}", kind) for path, kind in changes]
        for server in self._running.values():
            server.files_changed(absolute)

    def prune(self) -> None:
        """Lets go of dead servers, and of the oldest beyond the few that are kept."""
        for scope in [scope for scope, server in self._running.items() if not server.alive]:
            self._running.pop(scope).close()
        for scope in list(self._running)[:-_KEPT]:
            self._running.pop(scope).close()

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1].close()
