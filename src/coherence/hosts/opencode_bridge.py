"""The plugin that `hooks install` gives to OpenCode: `opencode.js`, with the command filled in."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from zlib import crc32

from coherence.hosts.hook_file import Entry, HookFile, plain, put
from coherence.hosts.wire import EVENTS
from coherence.model.problems import InputError

_MARK = "Written by `coherence hooks install`"
_COMMAND = re.compile(r'^const COMMAND = ("(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*");$', re.M)


class Bridge(HookFile):
    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(folder, name)
        self._content = self._stored
        self._text = plain(self._stored)

    def entries(self, wanted: Callable[[str], bool] | None = None) -> list[Entry]:
        command = self._command()
        is_wanted = _MARK in self._text and (wanted is None or wanted(command))
        return [Entry(event, 0, 0, command) for event in EVENTS] if is_wanted else []

    def holds(self, entry: Entry, command: str) -> bool:
        return self._text == _source(command)

    def departures(self, entry: Entry) -> str:
        return "" if self.holds(entry, entry.command) else f"text {crc32(self._text.encode()):x}"

    def install(self, events: Iterable[str], command: str) -> None:
        if self._text.strip() and _MARK not in self._text:
            raise InputError(f"{self.name} is a plugin that Coherence did not write. Rename it.")
        if self._text != _source(command):
            self._text = _source(command)
            self._content = self._text.encode()

    def uninstall(self, once_empty: Mapping[str, str]) -> None:
        self._content, self._text = None, ""

    def save(self) -> bool:
        return put(self.folder, self.name, self._content)

    def _command(self) -> str:
        found = _COMMAND.search(self._text)
        return str(json.loads(found[1], strict=False)) if found else ""


def _source(command: str) -> str:
    template = Path(__file__).with_name("opencode.js").read_text("utf-8")
    return _COMMAND.sub(lambda _: f"const COMMAND = {json.dumps(command)};", template)
