"""Claude Code, headless."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coherence.hosts.headless.run import (
    EDIT,
    Fault,
    Launch,
    Run,
    Step,
    Tools,
    Usage,
    fault_of,
)
from coherence.workspace.processes import run_tree

_TOOLS = Tools(
    "file_path",
    read="Read",
    edit="Edit Write",
    run="Bash",
    search="Grep Glob",
    NotebookEdit=(EDIT, "notebook_path"),
    Agent=("Delegate", "description"),
)


class ClaudeRun(Run):
    reports_cost = keeps_budget = answers_interrupt = True

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._messages: dict[str, Usage] = {}  # Each block of a message repeats its usage.
        self._edits: dict[str, str] = {}

    @classmethod
    def sign_in_problem(cls, program: str, cwd: Path) -> str:
        answer = run_tree([program, "auth", "status"], cwd, 30).output
        return "run `claude auth login`." if re.search(r'"loggedIn":\s*false', answer) else ""

    def command(self, program: str) -> list[str]:
        words = [program, "-p", "--output-format", "stream-json", "--verbose"]
        if self.launch.dollars is not None:
            words.append(f"--max-budget-usd={self.launch.dollars:.6f}")
        if self.launch.skips_permissions:
            return [*words, *self._model_option(), "--dangerously-skip-permissions"]
        shell = ["--allowedTools", "Bash"] if self.launch.is_guarded else []
        return [*words, *self._model_option(), "--permission-mode", "acceptEdits", *shell]

    def _event(self, event: Any) -> Iterator[Step]:
        match event["type"], event.get("subtype"):
            case "system", "init":
                self.model = str(event["model"])
            case "system", "api_retry":
                fault = fault_of(str(event["error"]), event["error_status"], is_retried=True)
                # The first retry may renew an expired login.
                if fault.kind != "authentication" or event["attempt"] > 1:
                    self.fault = fault
            case "assistant", _ if not event.get("error"):
                yield from self._message(event["message"], not event.get("parent_tool_use_id"))
            case "user", _:
                for block in event["message"]["content"]:
                    if isinstance(block, dict) and not block.get("is_error"):
                        self.wrote.update(
                            filter(None, [self._edits.get(block.get("tool_use_id", ""))])
                        )
            case "result", _:
                self._result(event)

    def _message(self, message: Any, is_main: bool) -> Iterator[Step]:
        self._recovered()
        for block in message["content"]:
            if block["type"] == "tool_use":
                step = _TOOLS.step(block["name"], block["input"])
                if step.verb == EDIT:
                    self._edits[block["id"]] = step.subject
                yield step
            elif block["type"] == "text" and is_main:
                yield self._say(block["text"])
        used = message["usage"]
        cached, stored = (
            int(used.get(f"cache_{k}_input_tokens") or 0) for k in ("read", "creation")
        )
        total = int(used["input_tokens"]) + cached + stored
        self._messages[message["id"]] = Usage(total, cached, int(used["output_tokens"]))
        self.usage = sum(self._messages.values(), Usage())

    def _result(self, event: Any) -> None:
        """There may be several. `subtype` says "success" even when the API refused."""
        words = str(event.get("result") or event["subtype"])
        if event["subtype"] == "error_max_budget_usd":
            self.fault = Fault("budget", words)
        else:
            self.fault = (
                fault_of(words, event.get("api_error_status")) if event["is_error"] else None
            )
        for call in event.get("permission_denials", ()):
            self.refused[call["tool_use_id"]] = _TOOLS.step(call["tool_name"], call["tool_input"])
        # Unlike `usage`, these two include subagents.
        usage = Usage(cost=float(event["total_cost_usd"]) or None)
        for used in event["modelUsage"].values():
            cached = int(used["cacheReadInputTokens"])
            total = int(used["inputTokens"]) + cached + int(used["cacheCreationInputTokens"])
            usage += Usage(total, cached, int(used["outputTokens"]))
        self.usage = usage
