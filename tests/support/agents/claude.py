"""Claude Code, against the Messages API."""

import json

from support.agents.agent import Agent
from support.agents.steps import Call, Create, Delegate, Edit, Read, Say, Shell

OWN_TRAFFIC = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_AUTOUPDATER",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
)


class Claude(Agent):
    host = "claude"
    endpoint = "/v1/messages"

    def configure(self, url):
        model = {"ANTHROPIC_API_KEY": "test", "ANTHROPIC_BASE_URL": url}
        local = {"CLAUDE_CODE_TMPDIR": self.home, "CLAUDE_CODE_MAX_RETRIES": "0"}
        return model | local | dict.fromkeys(OWN_TRAFFIC, "1")

    def arguments(self, prompt):
        permissions = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
        output = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
        return ["-p", prompt, *output, *permissions]

    def moves(self, step):
        match step:
            case Read(path):
                return [Call("Read", {"file_path": str(self.cwd / path)})]
            case Edit(path, old, new):
                file = {"file_path": str(self.cwd / path)}
                change = {"old_string": old, "new_string": new}
                return [Call("Read", file), Call("Edit", file | change)]
            case Create(path, text):
                return [Call("Write", {"file_path": str(self.cwd / path), "content": text})]
            case Shell(command):
                return [Call("Bash", {"command": command, "description": "Run"})]
            case Delegate(_, prompt, wait):
                task = {"description": "Help", "prompt": prompt, "run_in_background": not wait}
                return [Call("Agent", task | {"subagent_type": "general-purpose"})]
        return [step]

    def history(self, request):
        return request["messages"] if request.get("tools") else []  # Else a title or a summary.

    def stream(self, move, number):
        if isinstance(move, Say):
            block, reason = {"type": "text", "text": ""}, "end_turn"
            delta = {"type": "text_delta", "text": move.text}
        else:
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": move.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(move.input)}
            reason = "tool_use"
        usage = {"input_tokens": move.tokens, "output_tokens": 10}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
        return [
            {"type": "message_start", "message": message | {"model": "scripted", "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]
