"""Codex, against the Responses API. Its default model calls tools from JavaScript."""

import json
import re
import shlex
import sys

from coherence.daemon.wire import runtime_folder
from support.agents.agent import Agent
from support.agents.steps import Call, Create, Delegate, Edit, Read, Say, Shell

LIST_HOOKS = """
import json, pathlib, sys
from coherence.hosts.codex_server import list_hooks
print(json.dumps({h.key: h.current_hash for h in list_hooks(sys.argv[1], pathlib.Path.cwd())}))
"""
CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{ apps = false, plugins = false, daemon_updates = false }}
model_auto_compact_token_limit = 100000
# A test's home is in /tmp. Like a real one, it must be closed to writes from the sandbox.
sandbox_workspace_write = {{ exclude_slash_tmp = true, writable_roots = {writable} }}

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""


class Codex(Agent):
    host = "codex"
    endpoint = "/v1/responses"

    def __init__(self, project, folder="."):
        super().__init__(project, folder)
        self._trust = {}  # Lines of config.toml, by the table that they go in.

    def configure(self, url):
        trust = "".join(f"[{table}]\n{line}\n" for table, line in self._trust.items())
        (self.home / ".codex").mkdir(exist_ok=True)
        scratch = self.home / "tmp"
        scratch.mkdir(exist_ok=True)
        config = CONFIG.format(url=url, writable=json.dumps([runtime_folder()]))
        (self.home / ".codex/config.toml").write_text(config + trust)
        return {"OPENAI_API_KEY": "test", "TMPDIR": scratch}

    def arguments(self, prompt):
        return ["exec", "--json", "-s", "workspace-write", prompt]

    def trust(self):
        self.trust_project()
        self.trust_hooks()
        return self

    def trust_project(self):
        self._trust[f"projects.{json.dumps(str(self.project.root))}"] = 'trust_level = "trusted"'

    def trust_hooks(self):
        """Does what a person does in `/hooks`."""
        listing = self.offline(sys.executable, "-c", LIST_HOOKS, self.program)
        assert listing.returncode == 0, listing.stderr
        for key, digest in json.loads(listing.stdout).items():
            self._trust[f"hooks.state.{json.dumps(key)}"] = f'trusted_hash = "{digest}"'

    def moves(self, step):
        match step:
            case Read(path):
                return self.moves(Shell(f"cat {shlex.quote(path)}"))
            case Edit(path, old, new):
                return [_patch(f"Update File: {path}\n@@\n{_marked('-', old)}{_marked('+', new)}")]
            case Create(path, text):
                return [_patch(f"Add File: {path}\n{_marked('+', text)}")]
            case Shell(command):
                return [_script("exec_command", {"cmd": command, "login": False})]
            case Delegate(_, prompt, wait):
                name = re.sub(r"\W", "_", prompt.lower())
                task = {"task_name": name, "message": prompt, "fork_turns": "none"}
                waiting = [Call("wait_agent", {"timeout_ms": 120_000}, "collaboration")]
                return [Call("spawn_agent", task, "collaboration"), *(waiting if wait else ())]
        return [step]

    def history(self, request):
        return request["input"]

    def stream(self, move, number):
        usage = {"input_tokens": move.tokens, "output_tokens": 0, "total_tokens": move.tokens}
        response = {"id": f"resp_{number}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": _item(move, number)},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]


def _marked(mark, text):
    return "".join(f"{mark}{line}\n" for line in text.splitlines())


def _patch(section):
    return patch_call(f"*** Begin Patch\n*** {section}*** End Patch\n")


def patch_call(patch):
    return _script("apply_patch", patch)


def _script(tool, argument):
    # Without the first line, Codex goes on after ten seconds while a slow hook still runs.
    wait = '// @exec: {"yield_time_ms": 120000}\n'
    return Call("exec", f"{wait}text(await tools.{tool}({json.dumps(argument)}))", "functions")


def _item(move, number):
    if isinstance(move, Say):
        content = [{"type": "output_text", "text": move.text}]
        return {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    call = {"call_id": f"call_{number}", "name": move.tool, "namespace": move.namespace}
    if isinstance(move.input, str):
        return call | {"type": "custom_tool_call", "input": move.input}
    return call | {"type": "function_call", "arguments": json.dumps(move.input)}
