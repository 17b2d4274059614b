"""agent-coherence's hook. It follows only plan files, so a small repository is its best case."""

import json
import shlex
import uuid
from contextlib import suppress
from typing import Any

import psutil

from bench import fetch
from bench.corpora import git
from bench.sandbox import Sandbox, require


class AgentCoherence:
    def __init__(self, box: Sandbox) -> None:
        self._box, self._session = box, str(uuid.uuid4())
        self._root = box.folder / "plans"
        self._root.mkdir()
        self._plan = self._root / "plan.md"
        self._plan.write_text("A step.\n" * 200)
        git(self._root, "init", "-q", "-b", "main")
        self._client = shlex.quote(str(fetch.python_peer("agent-coherence-hook-client")))
        coordinator = fetch.python_peer("agent-coherence-coordinator")
        box.set_up(coordinator, "--quiet", "--bind-host", "127.0.0.1", cwd=self._root)
        pid = (self._root / ".coherence/server.pid").read_text().split()[0]
        self._coordinator = psutil.Process(int(pid))

    def close(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._coordinator.kill()

    def before_read(self) -> float:
        return self._send("pre-read", "Read", file_path=str(self._plan))[0]

    def before_shell(self) -> float:
        return self._send("pre-bash", "Bash", command="git status --short")[0]

    def after_edit(self) -> float:
        self._send("pre-edit", "Edit", file_path=str(self._plan))
        self._plan.write_text(self._plan.read_text() + "Another step.\n")
        ms, reply = self._send("post-edit", "Edit", file_path=str(self._plan))
        require(reply.get("ok"), f"agent-coherence refused an edit: {reply}")
        return ms

    def _send(self, verb: str, tool: str, **tool_input: str) -> tuple[float, dict[str, Any]]:
        event = {
            "session_id": self._session,
            "cwd": str(self._root),
            "hook_event_name": "PreToolUse" if verb.startswith("pre") else "PostToolUse",
            "tool_name": tool,
            "tool_input": tool_input,
        }
        command = f"{self._client} {verb}"
        done = self._box.run("sh", "-c", command, stdin=json.dumps(event), cwd=self._root)
        reply = json.loads(done.out or "{}")
        # An empty object is what it prints when its coordinator is gone.
        require(reply, f"agent-coherence did not answer {verb}: {done.err}")
        return done.ms, reply
