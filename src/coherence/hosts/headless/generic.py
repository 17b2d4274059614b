"""Any other CLI, from a command template."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from coherence.hosts.headless.run import Launch, Run, Step, fault_of

_PLACE = re.compile(r"\{(prompt|prompt_file|model)\}")


class GenericRun(Run):
    has_call_hooks = False

    def __init__(self, launch: Launch, template: Sequence[str]) -> None:
        super().__init__(launch)
        self._template = template
        self._complaint = ""

    def command(self, program: str) -> list[str]:
        """No shell reads it, so the prompt stays within its one argument."""
        file = self.launch.prompt
        values = {"prompt": file.read_text("utf-8"), "prompt_file": str(file), "model": self.model}
        return [program, *(_PLACE.sub(lambda p: values[p[1]], w) for w in self._template[1:])]

    def stdin(self) -> Path | None:
        return None if any("{prompt" in word for word in self._template) else self.launch.prompt

    def ended(self, status: int) -> None:
        if status and (words := self._complaint or self.words.rpartition("\n")[2]):
            self.fault = fault_of(words)

    def _error_line(self, line: str) -> None:
        self._complaint = line

    def _line(self, line: str) -> Iterator[Step]:
        yield self._say(line)
