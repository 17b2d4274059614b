"""Gemini CLI, against the Gemini API."""

import json

from support.agents.agent import TOOLS, Agent
from support.agents.steps import Call, Create, Delegate, Edit, Read, Say, Shell

MODEL = "gemini-2.5-pro"  # Without one, Gemini first asks a model which model to use.
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
    "tools": {"useRipgrep": False},
}


class Gemini(Agent):
    host = "gemini"
    endpoint = f"/v1beta/models/{MODEL}:streamGenerateContent"
    folder = TOOLS / "more-agents/node_modules/.bin"

    def configure(self, url):
        path = self.home / ".gemini/settings.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            json.dumps(SETTINGS | (json.loads(path.read_text()) if path.exists() else {}))
        )
        model = {"GEMINI_API_KEY": "test", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_MODEL": MODEL}
        # Otherwise it starts itself a second time, with more memory.
        local = {"GEMINI_CLI_NO_RELAUNCH": "true", "TMPDIR": self.home}
        return model | local | {"GEMINI_TELEMETRY_ENABLED": "false"}

    def trust(self):
        (self.home / ".gemini").mkdir(exist_ok=True)
        folders = {str(self.project.root): "TRUST_FOLDER"}
        (self.home / ".gemini/trustedFolders.json").write_text(json.dumps(folders))
        return self

    def arguments(self, prompt):
        return ["-p", prompt, "-o", "stream-json", "--approval-mode", "yolo"]

    def moves(self, step):
        match step:
            case Read(path):
                return [Call("read_file", {"file_path": path})]
            case Edit(path, old, new):
                change = {"old_string": old, "new_string": new, "instruction": "Edit"}
                return [Call("replace", {"file_path": path} | change)]
            case Create(path, text):
                return [Call("write_file", {"file_path": path, "content": text})]
            case Shell(command):
                return [Call("run_shell_command", {"command": command, "description": "Run"})]
            case Delegate(_, prompt):
                return [Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})]
        return [step]

    def history(self, request):
        return request["contents"]

    def respond(self, request, move, number):
        tools = (tool for each in request.get("tools", ()) for tool in each["functionDeclarations"])
        if isinstance(move, Say) and any(tool["name"] == "complete_task" for tool in tools):
            move = Call("complete_task", {"result": {"response": move.text}})  # A subagent's end.
        return self.stream(move, number)

    def stream(self, move, number):
        if isinstance(move, Say):
            part = {"text": move.text}
        else:
            part = {"functionCall": {"name": move.tool, "args": move.input}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": move.tokens, "candidatesTokenCount": 10}
        usage["totalTokenCount"] = move.tokens + 10
        return [{"candidates": [candidate], "usageMetadata": usage, "modelVersion": MODEL}]
