"""Gemini CLI, headless."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coherence.hosts.gemini_settings import gemini_folder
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

_TOOLS = Tools(
    "file_path",
    read="read_file",
    edit="replace write_file",
    run="run_shell_command",
    search="grep_search glob",
    invoke_agent=("Delegate", "prompt"),
)
_CREDENTIALS = (
    "GEMINI_API_KEY",
    "GOOGLE_GENAI_USE_VERTEXAI",
    "GOOGLE_GENAI_USE_GCA",
    "CLOUD_SHELL",
)
_RETRY = re.compile(r"Attempt \d+ failed(:| with).*")
# An HTTP status modulo 256, or its own code for a failed sign-in.
_STATUSES = {429 % 256: 429, 401 % 256: 401, 403 % 256: 403, 41: 401}


class GeminiRun(Run):
    trusts_by_folder = True

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._session = self._pieces = ""
        self._calls: dict[str, Step] = {}
        self._messages: dict[str, Usage] = {}

    @classmethod
    def sign_in_problem(cls, program: str, cwd: Path) -> str:
        folders = [gemini_folder(), *(f / n for f in (cwd, *cwd.parents) for n in (".gemini", "."))]
        settings = (folder / "settings.json" for folder in folders)
        is_set = (
            any(map(os.environ.get, _CREDENTIALS))
            or any((folder / ".env").exists() for folder in folders)
            or any(file.is_file() and b"selectedType" in file.read_bytes() for file in settings)
        )
        return "" if is_set else "run `gemini` and sign in, or set GEMINI_API_KEY."

    def command(self, program: str) -> list[str]:
        # In its default mode a headless run has neither the write tools nor the shell.
        access = ["--approval-mode", "yolo" if self.launch.skips_permissions else "auto_edit"]
        if self.launch.is_guarded and not self.launch.skips_permissions:
            access += ["--allowed-tools", "run_shell_command"]
        return [program, "-o", "stream-json", *self._model_option(), *access]

    def usage_file(self) -> Path | None:
        """Its stream gives tokens only at the end, which is too late for a budget."""
        pattern = f"tmp/*/chats/session-*-{self._session[:8]}.jsonl"
        return next(gemini_folder().glob(pattern), None) if self._session else None

    def ended(self, status: int) -> None:
        if known := _STATUSES.get(status):
            self.fault = fault_of(self.fault.message if self.fault else f"status {known}", known)

    def _usage_event(self, event: Any) -> None:
        used = event["tokens"]
        output = int(used["output"]) + int(used.get("thoughts", 0))
        self._messages[event["id"]] = Usage(int(used["input"]), int(used["cached"]), output)
        self._total(sum(self._messages.values(), Usage()))

    def _error_line(self, line: str) -> None:
        """The stream is silent while it retries."""
        if found := _RETRY.search(line):
            self.fault = fault_of(found[0], is_retried=True)

    def _event(self, event: Any) -> Iterator[Step]:
        if event["type"] == "message":
            if event["role"] == "assistant":  # It comes in pieces.
                self._recovered()
                self._pieces += event["content"]
            return
        if self._pieces:
            yield self._say(self._pieces)
            self._pieces = ""
        match event["type"]:
            case "init":
                self._session = re.sub(r"[^\w-]", "", event["session_id"])
                self.model = str(event["model"])
            case "tool_use":
                self._recovered()
                step = _TOOLS.step(event["tool_name"], event["parameters"])
                self._calls[event["tool_id"]] = step
                yield step
            case "tool_result" if event["status"] == "success":
                if (step := self._calls[event["tool_id"]]).verb == EDIT:
                    self.wrote.add(step.subject)
            case "result":
                self._result(event)

    def _result(self, event: Any) -> None:
        earlier, self.fault = self.fault, None
        if event["status"] != "success":
            fault = fault_of(str(event.get("error", {}).get("message", "no cause was given")))
            self.fault = Fault(earlier.kind, fault.message) if earlier else fault
        used = event["stats"]
        # The total holds its thoughts, which are paid for as output.
        output = int(used["total_tokens"]) - int(used["input_tokens"])
        self._total(Usage(int(used["input_tokens"]), int(used["cached"]), output))

    def _total(self, usage: Usage) -> None:
        self.usage = max(self.usage, usage, key=lambda each: each.input)
