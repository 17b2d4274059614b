"""What runs when Aider starts, and as its lint command.

Aider reads a read-only file afresh for each request, so that is where notes go. The command fails
only for what would hold another host's stop, because a failure costs a round of corrections.
"""

import json
import os
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from coherence.hosts.aider import AIDER
from coherence.hosts.aider_config import FAILED, LOCAL, NEXT_COMMANDS, AiderConfig
from coherence.workspace.atomic import replace_file

Ask = Callable[[bytes], bytes]

_SINCE = "\n\nSince this session started:\n"
_ROOM_FOR_NOTES = 9_000
_HISTORY, _ITS_END = ".aider.chat.history.md", 100_000
_APPLIED = re.compile(r"> Applied edit to (.+?)\s*")
# For Aider's own interpreter. Its linter would add a heading and an excerpt a second time.
_LINT = """
import sys
del sys.path[0]  # The project.
import json, os, re
from aider import linter
linter.tree_context = lambda *_: ""
own = linter.Linter(root=os.getcwd())
for command in json.loads(sys.argv[2]):
    language, rest = re.fullmatch(r"(?s)(?:([a-z]+):)?(.*)", command).groups()
    own.set_linter(language, rest.strip())
sys.stdout = sys.stderr
print((own.lint(sys.argv[1]) or "").partition("\\n\\n")[2], file=sys.__stdout__)
"""


def run(ask: Ask, edited: str) -> int:
    """Returns the exit status. `edited` is empty at the start."""
    session = _Session(ask)
    if not edited:
        session.start()
        return 0
    faults = [session.lint(edited), session.check(edited)]
    if text := "\n\n".join(filter(None, faults)):
        print(text)
    return FAILED if text else 0


class _Session:
    def __init__(self, ask: Ask) -> None:
        self._ask, self._top = ask, Path.cwd()
        ancestors = psutil.Process().parents()
        self._aider = next(filter(_is_aider, ancestors), ancestors[0])
        self._id = f"aider-{int(self._aider.create_time()):x}-{self._aider.pid}"
        self._notes = self._top / LOCAL / f"{self._id}.md"

    def start(self) -> None:
        replace_file(self._top / LOCAL / ".gitignore", b"*\n")
        for old in self._notes.parent.glob("aider-*-*.md"):
            if (pid := old.stem.rpartition("-")[2]).isdigit() and not psutil.pid_exists(int(pid)):
                old.unlink(missing_ok=True)
        commands = [f"/read-only {self._notes.relative_to(self._top)}"]
        commands += [f"/load {own}"] if (own := self._users("load")) else []
        replace_file(self._top / NEXT_COMMANDS, "".join(f"{c}\n" for c in commands).encode())
        orient = _context(self._tell("SessionStart", source="startup"))
        replace_file(self._notes, f"{orient}\n".encode(errors="replace"))

    def check(self, edited: str) -> str:
        """What the model must mend."""
        paths = list(dict.fromkeys([edited, *self._last_edited()]))
        notes = _context(self._tell("PostToolUse", tool_name="edit", tool_input=paths))
        if hold := self._tell("Stop").get("reason"):
            said = notes.splitlines()
            return "\n".join(said + [line for line in hold.splitlines() if line not in said])
        if notes and self._notes.exists():
            self._add(notes)
        elif notes:
            print(notes)  # Started in a subfolder, Aider has not been given the file.
        return ""

    def lint(self, edited: str) -> str:
        """Runs what our lint command has displaced: the user's, or else Aider's own."""
        given = self._users("lint-cmd") or []
        commands = json.dumps([str(c) for c in (given if isinstance(given, list) else [given])])
        python = _interpreter(self._aider)
        done = subprocess.run([python, "-c", _LINT, edited, commands], capture_output=True)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            print(f"Coherence: Aider's own lint was not run: {cause}")
        return done.stdout.decode(errors="replace").strip()

    def _tell(self, event: str, **fields: object) -> dict[str, Any]:
        fields |= {"hook_event_name": event, "session_id": self._id, "cwd": str(self._top)}
        reply: dict[str, Any] = json.loads(self._ask(json.dumps(fields).encode()) or "{}")
        if notice := reply.get("systemMessage"):
            print(notice)
        return reply

    def _add(self, notes: str) -> None:
        orient, _, earlier = self._notes.read_text("utf-8").rstrip().partition(_SINCE)
        kept = [*filter(None, earlier.split("\n\n")), notes]
        while len(kept) > 1 and sum(map(len, kept)) > _ROOM_FOR_NOTES:
            del kept[0]
        text = orient + _SINCE + "\n\n".join(kept) + "\n"
        replace_file(self._notes, text.encode(errors="replace"))

    def _last_edited(self) -> list[str]:
        """Aider names one file at a time, but its history has all that the answer changed."""
        paths = []
        with suppress(OSError), (self._top / _HISTORY).open("rb") as history:
            history.seek(max(history.seek(0, os.SEEK_END) - _ITS_END, 0))
            for line in reversed(history.read().decode(errors="replace").splitlines()):
                if line.strip() and not line.startswith(">"):
                    break
                paths += [found[1]] if (found := _APPLIED.fullmatch(line)) else []
        return paths

    def _users(self, key: str) -> Any:
        configs = (AiderConfig(folder, AIDER.settings) for folder in (self._top, Path.home()))
        return next(filter(None, (config.users_values().get(key) for config in configs)), None)


def _context(reply: dict[str, Any]) -> str:
    return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))


def _is_aider(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return any(os.path.basename(word) == "aider" for word in process.cmdline()[:3])
    return False


def _interpreter(aider: psutil.Process) -> str:
    """On macOS a process does not show its environment's Python, but the script is beside it."""
    words = aider.cmdline()
    beside = (
        Path(word).resolve().with_name("python") for word in words[1:2] if os.path.isabs(word)
    )
    return str(next(filter(Path.exists, beside), words[0]))
