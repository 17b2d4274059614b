"""Aider, headless. It prints plain text, and exits 0 whatever became of its requests."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coherence.hosts.headless.run import EDIT, Fault, Launch, Run, Step, Usage, fault_of

# With its input closed it takes each question's default, so those that do harm are not asked.
_OPTIONS = (
    *("--no-pretty", "--no-stream", "--no-fancy-input", "--no-auto-commits", "--no-dirty-commits"),
    *("--no-gitignore", "--no-suggest-shell-commands", "--no-detect-urls", "--no-analytics"),
    *("--no-check-update", "--no-show-release-notes", "--no-show-model-warnings"),
)
_FAILED = re.compile(r"litellm\.\w+Error: ")
_QUESTIONS = re.compile(r"^.*\(Y\)es/\(N\)o[^\[]* \[\w+\]: ?")  # No line break follows.
_MODEL = re.compile(r"(?:Main m|M)odel: (\S+) with ")
_NO_KEY = "No LLM model was specified and no API keys were provided"
_APPLIED = "Applied edit to "


class AiderRun(Run):
    reports_cost, has_call_hooks = True, False
    litter = (".aider.chat.history", ".aider.input.history", ".aider.tags.cache")

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._answer: list[str] = []

    @classmethod
    def sign_in_problem(cls, program: str, cwd: Path) -> str:
        configs = (folder / ".aider.conf.yml" for folder in (cwd, Path.home()))
        files = (cwd / ".env", Path.home() / ".env", Path.home() / ".aider/oauth-keys.env")
        is_set = (
            any(name.endswith("_API_KEY") or name == "AIDER_MODEL" for name in os.environ)
            or any(map(Path.exists, files))
            or any(
                c.is_file() and re.search(rb"api-key|model|env", c.read_bytes()) for c in configs
            )
        )
        return "" if is_set else "set your provider's key, such as OPENAI_API_KEY, or AIDER_MODEL."

    def command(self, program: str) -> list[str]:
        files = [f"--message-file={self.launch.prompt}", f"--analytics-log={self._log}"]
        access = ["--yes-always"] if self.launch.skips_permissions else []
        return [program, *files, *_OPTIONS, *self._model_option(), *access]

    def stdin(self) -> Path | None:
        return None

    def usage_file(self) -> Path | None:
        return self._log if self._log.exists() else None

    @property
    def _log(self) -> Path:
        return self.launch.prompt.with_name("analytics.jsonl")

    def _usage_event(self, event: Any) -> None:
        if event["event"] == "message_send":
            used = event["properties"]
            sent, received = int(used["prompt_tokens"]), int(used["completion_tokens"])
            self.usage += Usage(sent, 0, received, float(used["cost"]))

    def _line(self, line: str) -> Iterator[Step]:
        line = _QUESTIONS.sub("", line)
        if _FAILED.match(line):
            self.fault = fault_of(line, line.partition(":")[0], is_retried=True)
        elif line.startswith(_NO_KEY):
            self.fault = Fault("authentication", line)
        elif line.startswith("Tokens: "):
            self._recovered()
            self._say("\n".join(self._answer))  # It holds whole edits, so it is no step.
            self._answer = []
        elif line.startswith(_APPLIED):
            self.wrote.add(path := line.removeprefix(_APPLIED).strip())
            yield Step(EDIT, path)
        elif found := _MODEL.match(line):
            self.model = found[1]
        elif line.startswith("Repo-map: "):  # The end of its greeting.
            self._answer = []
        else:
            self._answer.append(line)
