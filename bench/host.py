"""Calls our hook as Claude Code does, and checks each reply."""

import json
import re
import uuid
from itertools import count, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from bench.corpora import git
from bench.edits import Edit
from bench.sandbox import COHERENCE, Sandbox, Timed, require

_ONLY_SLOW = re.compile(r'\{"systemMessage": "Coherence: the \w+ hook took [^"\\]*"\}')


class Around(NamedTuple):
    """The hook's milliseconds on each side of a tool call."""

    before: float
    after: float


class Host:
    def __init__(self, box: Sandbox, session: str = "") -> None:
        self._box, self._session, self._calls = box, session or str(uuid.uuid4()), count()
        top = git(box.root, "rev-parse", "--show-toplevel").strip()
        require(Path(top) == box.root, f"hooks would be installed in {top}")
        box.set_up(COHERENCE, "hooks", "install", "--host", "claude")
        self._hooks = json.loads((box.root / ".claude/settings.json").read_text())["hooks"]

    def start(self) -> float:
        done = self.send("SessionStart", source="startup")
        require(done.out, "the hook said nothing at session start")
        return done.ms

    def read(self, path: str) -> Around:
        call = self._call("Read", file_path=str(self._box.root / path))
        return Around(self._quiet("PreToolUse", **call), self._after(call, None))

    def edit(self, edit: Edit) -> Around:
        path = str(self._box.root / edit.path)
        if edit.before is None:
            call = self._call("Write", file_path=path, content=edit.after)
        else:
            call = self._call("Edit", file_path=path, **_replacement(edit.before, edit.after))
        return self._around(call, edit)

    def shell(self, edit: Edit | None) -> Around:
        command = f"python rewrite.py {edit.path}" if edit else "git status --short"
        return self._around(self._call("Bash", command=command), edit)

    def judge(self, command: str) -> Timed:
        return self.send("PreToolUse", **self._call("Bash", command=command))

    def send(self, event: str, **fields: Any) -> Timed:
        command = self._hooks[event][-1]["hooks"][0]["command"]
        done = self._box.run("sh", "-c", command, stdin=self.payload(event, **fields))
        require(done.status == 0 and not done.err, f"{event} failed: {done.err}")
        return done

    def payload(self, event: str, **fields: Any) -> str:
        common = {"session_id": self._session, "cwd": str(self._box.root), "hook_event_name": event}
        return json.dumps(common | fields)

    def stop(self) -> float:
        return self._quiet("Stop", stop_hook_active=False)

    def _around(self, call: dict[str, Any], edit: Edit | None) -> Around:
        before = self._quiet("PreToolUse", **call)
        if edit:
            edit.apply(self._box.root)
        return Around(before, self._after(call, edit))

    def _after(self, call: dict[str, Any], edit: Edit | None) -> float:
        if not (edit and edit.bypass_line):
            return self._quiet("PostToolUse", **call, tool_response={})
        done = self.send("PostToolUse", **call, tool_response={})
        place = f"{edit.path}:{edit.bypass_line}"
        is_told = place in done.out and "bypass" in done.out and self._box.corpus.rule in done.out
        require(is_told, f"the bypass at {place} was not reported: {done.out!r}")
        return done.ms

    def _call(self, tool: str, **tool_input: str) -> dict[str, Any]:
        number = f"toolu_{next(self._calls)}"
        return {"tool_name": tool, "tool_input": tool_input, "tool_use_id": number}

    def _quiet(self, event: str, **fields: Any) -> float:
        done = self.send(event, **fields)
        is_quiet = not _ONLY_SLOW.sub("", done.out).strip()  # The table shows that.
        require(is_quiet, f"{event} spoke of {str(fields)[:200]}: {done.out}")
        return done.ms


def _replacement(before: str, after: str) -> dict[str, str]:
    """The changed lines with a few around them, as an agent would send."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    first = next(n for n, (was, now) in enumerate(zip_longest(old, new)) if was != now)
    start, end, growth = max(0, first - 5), first + 5, len(new) - len(old)
    return {
        "old_string": "".join(old[start : end + max(0, -growth)]),
        "new_string": "".join(new[start : end + max(0, growth)]),
    }
