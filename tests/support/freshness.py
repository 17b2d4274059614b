"""An agent that really reads and writes, and reports each call as Claude Code does."""

import json
import subprocess
import time
from itertools import count

from coherence.daemon import wire
from coherence.daemon.service import Service
from support.session import Session

PLAN = "# Plan\n\n- use sqlite\n- add a cache\n- ship on friday\n"
REVISED = PLAN.replace("sqlite", "postgres")
FILES = {
    "plan.md": PLAN,
    "CLAUDE.md": "Use tabs.\n",
    "src/app.txt": "one\ntwo\nthree\n",
    "coherence.config.json": {},
}
_calls = count()


class Hooks:
    """Answers in the test's own process, as the daemon would."""

    def __init__(self):
        self._services = {}

    def send(self, root, payload):
        if root not in self._services:
            self._services[root] = Service(root, stays=True)
        kind, answer = self._services[root].handle(f"hook {time.monotonic()} claude", payload)
        return self.send(answer.decode(), payload) if kind == wire.ELSEWHERE else answer

    def lock_of(self, root):
        return self._services[str(root)].context.lock

    def close(self):
        while self._services:
            self._services.popitem()[1].close()


class Outcome:
    def __init__(self, before, after=None):
        said = [reply.get("hookSpecificOutput", {}) for reply in (before, after or {})]
        assert said[0].get("permissionDecision", "deny") == "deny"
        self.denied = said[0].get("permissionDecisionReason", "")
        self.told = "\n".join(filter(None, (each.get("additionalContext") for each in said)))
        assert "was not run: " not in self.told, self.told
        self.is_quiet = not (self.denied or self.told)

    def __repr__(self):
        return f"Outcome(denied={self.denied!r}, told={self.told!r})"


class Actor(Session):
    """Without `hooks`, it calls the real hook program."""

    def __init__(self, project, session, agent=None, hooks=None):
        super().__init__(project, session, agent)
        self.hooks = hooks

    def send(self, event, **fields):
        if not self.hooks:
            return super().send(event, **fields)
        root = str(self.project.root)
        payload = {**self.identity, "cwd": root, "hook_event_name": event, **fields}
        return json.loads(self.hooks.send(root, json.dumps(payload).encode()) or "{}")

    def event(self, name, **fields):
        return Outcome(self.send(name, **fields))

    def prompt(self):
        return self.event("UserPromptSubmit", prompt="Go on.")

    def call(self, tool, act, **tool_input):
        """`act` does the tool's work and returns the fields of the closing event. None abandons."""
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"c{next(_calls)}"}
        before = self.send("PreToolUse", **call)
        if act is None or Outcome(before).denied:
            return Outcome(before)
        result = act()
        event = "PostToolUseFailure" if "error" in result else "PostToolUse"
        return Outcome(before, self.send(event, **call, **result))

    def read(self, path, **part):
        file = self.project.root / path

        def act():
            if not file.exists():
                return {"error": "File does not exist."}
            lines = file.read_text(errors="replace").split("\n")[part.get("offset", 1) - 1 :]
            return {"tool_response": {"file": {"content": "\n".join(lines[: part.get("limit")])}}}

        return self.call("Read", act, file_path=str(file), **part)

    def write(self, path, text, meanwhile=dict, abandon=False):
        file = self.project.root / path

        def act():
            meanwhile()
            file.write_text(text)
            return {}

        return self.call("Write", None if abandon else act, file_path=str(file), content=text)

    def edit(self, path, old, new, abandon=False):
        file = self.project.root / path

        def act():
            file.write_text(file.read_text().replace(old, new))
            return {}

        change = {"file_path": str(file), "old_string": old, "new_string": new}
        return self.call("Edit", None if abandon else act, **change)

    def shell(self, command, meanwhile=dict, cut=None):
        def act():
            done = subprocess.run(
                ["bash", "-c", command],
                cwd=self.project.root,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            meanwhile()
            if done.returncode:
                return {"error": f"Exit code {done.returncode}\n{done.stdout}{done.stderr}"}
            return {"tool_response": {"stdout": done.stdout[:cut]}}

        return self.call("Bash", act, command=command)
