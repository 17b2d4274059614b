"""Sends a host's events to the real hook program."""

import json
import subprocess
from itertools import count

from support.project import BIN
from support.rules import spec

APP = {
    "App.spec.md": spec(("rows in app/store.py", "door")),
    "app/__init__.py": "",
    "app/store.py": "rows = {}\n\ndef door():\n    return rows\n",
    "app/views.py": "from app import store\n\ndef view():\n    return store.door()\n",
}
BYPASS = "from app import store\n\ndef view():\n    return store.rows\n"
_calls = count()


class Session:
    def __init__(self, project, session="one", agent=None, prefix=()):
        """`prefix` is a command that limits the hook's process."""
        self.project, self.prefix = project, prefix
        self.identity = {"session_id": session}
        if agent:
            self.identity |= {"agent_id": agent, "agent_type": "helper"}

    def send(self, event, **fields):
        payload = {
            **self.identity,
            "cwd": str(self.project.root),
            "hook_event_name": event,
            **fields,
        }
        done = subprocess.run(
            [*self.prefix, BIN / "coherence-hook", "claude"],
            input=json.dumps(payload),
            cwd=self.project.root,
            capture_output=True,
            text=True,
            timeout=90,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout) if done.stdout else {}

    def start(self):
        return context(self.send("SessionStart", source="startup"))

    def begin(self, tool, **tool_input):
        """Returns the reply, and a function that ends the call and returns what the agent hears."""
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"call-{next(_calls)}"}
        reply = self.send("PreToolUse", **call)
        return reply, lambda event="PostToolUse": context(self.send(event, **call))

    def write(self, path, text):
        reply, end = self.begin("Write", file_path=str(self.project.root / path), content=text)
        assert reply == {}
        self.project.write({path: text})
        return end()

    def shell(self, command):
        reply, end = self.begin("Bash", command=command)
        assert reply == {}
        done = subprocess.run(
            ["sh", "-c", command], cwd=self.project.root, stdin=subprocess.DEVNULL
        )
        return end("PostToolUseFailure" if done.returncode else "PostToolUse")

    def stop(self, again=False):
        event = "SubagentStop" if "agent_id" in self.identity else "Stop"
        return self.send(event, stop_hook_active=again)

    def is_held(self):
        return self.stop().get("decision") == "block"


def context(reply):
    assert "systemMessage" not in reply, reply
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")
