"""OpenCode, headless."""

import re
from collections.abc import Iterator
from typing import Any

from coherence.hosts.headless.run import EDIT, Fault, Run, Step, Tools, Usage, fault_of

_TOOLS = Tools(
    "filePath",
    read="read",
    edit="edit write",
    run="bash",
    search="grep glob",
    task=("Delegate", "description"),
)
# The small model writes titles, and may fail without harm.
_FAILED_REQUEST = re.compile(r'message="stream error".* small=false .*?error\S*="?([^"]*)')
_REJECTED = "rejected permission"


class OpenCodeRun(Run):
    reports_cost = True
    litter = (".opencode/.gitignore", ".opencode/package", ".opencode/node_modules/")

    def command(self, program: str) -> list[str]:
        access = ["--auto"] if self.launch.skips_permissions else []
        logs = ["--print-logs", "--log-level", "ERROR"]
        return [program, "run", "--format", "json", *logs, *self._model_option(), *access]

    def _error_line(self, line: str) -> None:
        """The stream is silent while it retries, and the log gives no HTTP status."""
        found = _FAILED_REQUEST.search(line)
        if not found or (self.fault and not self.fault.is_retried):
            return
        fault = fault_of(found[1], is_retried=True)
        if self.fault and fault.kind == "error":
            words = f"it retries, as it does on a rate limit or an outage: {found[1]}"
            fault = Fault("rate limit", words, is_retried=True)
        self.fault = fault

    def _event(self, event: Any) -> Iterator[Step]:
        match event["type"]:
            case "tool_use":
                part, state = event["part"], event["part"]["state"]
                step = _TOOLS.step(part["tool"], state["input"])
                if step.verb == EDIT and state["status"] == "completed":
                    self.wrote.add(step.subject)
                if _REJECTED in state.get("error", ""):
                    self.refused[part["callID"]] = step
                yield step
            case "text":
                yield self._say(event["part"]["text"])
            case "step_finish":
                self._recovered()
                used, cache = event["part"]["tokens"], event["part"]["tokens"]["cache"]
                total = int(used["input"] + cache["read"] + cache["write"])
                output = int(used["output"] + used["reasoning"])
                # It gives 0 for a model whose price it does not know.
                self.usage += Usage(total, int(cache["read"]), output, float(event["part"]["cost"]))
            case "error":
                data = event["error"].get("data", {})
                words = f"{event['error']['name']}: {data.get('message', '')}"
                self.fault = fault_of(words, data.get("statusCode"))
