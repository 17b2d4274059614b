"""OpenCode, against the Chat Completions API."""

import json

from support.agents.agent import TOOLS
from support.agents.chat import ChatAgent
from support.agents.steps import Call, Create, Delegate, Edit, Read, Shell

OWN_TRAFFIC = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")


class OpenCode(ChatAgent):
    host = "opencode"
    folder = TOOLS / "more-agents/node_modules/.bin"
    model = "m"  # Its name decides the tools: a "gpt-5" gets `apply_patch` in place of `edit`.

    def configure(self, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "test"},
            "models": {self.model: {"limit": {"context": 200_000, "output": 8_000}}},
        }
        config = {"model": f"scripted/{self.model}", "provider": {"scripted": provider}}
        path = self.home / ".config/opencode/opencode.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(config))
        (self.home / ".npmrc").write_text("offline=true\n")
        switches = {f"OPENCODE_DISABLE_{name}": "1" for name in OWN_TRAFFIC}
        return switches | {"TMPDIR": self.home, "PWD": self.cwd}

    def arguments(self, prompt):
        return ["run", "--format", "json", prompt]

    def moves(self, step):
        match step:
            case Read(path):
                return [Call("read", {"filePath": str(self.cwd / path)})]
            case Edit(path, old, new):
                change = {"oldString": old, "newString": new}
                return [Call("edit", {"filePath": str(self.cwd / path)} | change)]
            case Create(path, text):
                return [Call("write", {"filePath": str(self.cwd / path), "content": text})]
            case Shell(command):
                return [Call("bash", {"command": command, "description": "Run"})]
            case Delegate(_, prompt):
                task = {"description": "Help", "prompt": prompt, "subagent_type": "general"}
                return [Call("task", task)]
        return [step]

    def history(self, request):
        is_title = "title generator" in str(request["messages"][0]["content"])
        return [] if is_title else request["messages"]
