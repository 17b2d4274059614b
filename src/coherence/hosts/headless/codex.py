"""Codex, headless."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coherence.hosts.codex import CODEX
from coherence.hosts.headless.run import EDIT, RUN, USE, Launch, Run, Step, Usage, fault_of
from coherence.hosts.user_level import user_folder
from coherence.workspace.processes import run_tree

_OTHER_PROVIDER = re.compile(r"""^\s*model_provider\s*=\s*["'](?!openai["'])""", re.MULTILINE)
_IN_A_SHELL = re.compile(r"\S*sh -l?c ")


class CodexRun(Run):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._thread = ""

    @classmethod
    def sign_in_problem(cls, program: str, cwd: Path) -> str:
        config = user_folder(CODEX) / "config.toml"
        settings = config.read_text("utf-8-sig", "replace") if config.is_file() else ""
        if os.environ.get("CODEX_API_KEY") or _OTHER_PROVIDER.search(settings):
            return ""
        answer = run_tree([program, "login", "status"], cwd, 30).output
        return "run `codex login`." if "Not logged in" in answer else ""

    def command(self, program: str) -> list[str]:
        access = ["-s", "workspace-write"]
        if self.launch.skips_permissions:
            access = ["--dangerously-bypass-approvals-and-sandbox"]
        return [program, "exec", "--json", *access, *self._model_option(), "-"]

    def usage_file(self) -> Path | None:
        """Its stream gives tokens only at the end, which is too late for a budget."""
        pattern = f"sessions/*/*/*/rollout-*{self._thread}.jsonl"
        return next(user_folder(CODEX).glob(pattern), None) if self._thread else None

    def _usage_event(self, event: Any) -> None:
        if event["type"] == "turn_context":
            self.model = str(event["payload"]["model"])
        elif event["payload"]["type"] == "token_count":
            self._total(event["payload"]["info"]["total_token_usage"])

    def _event(self, event: Any) -> Iterator[Step]:
        match event["type"]:
            case "thread.started":
                self._thread = re.sub(r"[^\w-]", "", event["thread_id"])
            case "item.started" | "item.completed" if (
                event["item"]["type"] != "error"
            ):  # A warning.
                self._recovered()
                yield from self._item(event["item"], event["type"] == "item.completed")
            case "error" if not event["message"].startswith("Reconnecting... 1/"):
                # The first retry may renew an expired login.
                self.fault = fault_of(event["message"], is_retried=True)
            case "turn.failed":
                self.fault = fault_of(event["error"]["message"])
            case "turn.completed":
                self.fault = None
                self._total(event["usage"])

    def _item(self, item: Any, is_done: bool) -> Iterator[Step]:
        match item["type"], is_done:
            case "command_execution", False:
                line = item["command"]
                yield Step(RUN, shlex.split(line)[2] if _IN_A_SHELL.match(line) else line)
            case "file_change", False:
                yield from (Step(EDIT, str(change["path"])) for change in item["changes"])
            case "file_change", True if item["status"] == "completed":
                self.wrote.update(str(change["path"]) for change in item["changes"])
            case "mcp_tool_call" | "collab_tool_call", False:
                yield Step(USE, str(item["tool"]))
            case "agent_message", True:
                yield self._say(item["text"])

    def _total(self, used: Any) -> None:
        usage = Usage(*(int(used[f"{key}_tokens"]) for key in ("input", "cached_input", "output")))
        self.usage = max(self.usage, usage, key=lambda each: each.input)
