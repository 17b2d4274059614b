"""Aider, against the Chat Completions API. It has no tools: each step is a whole answer."""

from support.agents.agent import TOOLS
from support.agents.chat import ChatAgent
from support.agents.steps import Create, Edit, Meanwhile, Say

OWN_TRAFFIC = {"AIDER_ANALYTICS": "false", "AIDER_CHECK_UPDATE": "false"}
QUIET = {"AIDER_SHOW_RELEASE_NOTES": "false", "AIDER_GITIGNORE": "false", "AIDER_MAP_TOKENS": "0"}


class Aider(ChatAgent):
    host = "aider"
    folder = TOOLS / "aider/bin"
    files = ()  # Those that are in the chat from the start.

    def configure(self, url):
        # Without prices on disk, it asks GitHub for them.
        prices = self.home / ".aider/caches/model_prices_and_context_window.json"
        prices.parent.mkdir(parents=True, exist_ok=True)
        prices.write_text('{"scripted": {}}')
        model = {"OPENAI_API_KEY": "test", "OPENAI_API_BASE": f"{url}/v1"}
        model |= {"AIDER_MODEL": "openai/gpt-4o", "AIDER_EDIT_FORMAT": "diff"}
        local = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "TMPDIR": self.home}
        return model | local | OWN_TRAFFIC | QUIET

    def arguments(self, prompt):
        return ["--message", prompt, "--yes-always", "--no-pretty", "--no-stream", *self.files]

    def moves(self, step):
        match step:
            case Edit(path, old, new):
                return [_block(path, f"{old}\n", f"{new}\n")]
            case Create(path, text):
                return [_block(path, "", text)]
        assert isinstance(step, Say | Meanwhile), f"Aider cannot {step}."
        return [step]

    def history(self, request):
        is_for_a_commit = "commit message" in request["messages"][0]["content"]
        return [] if is_for_a_commit else request["messages"]


def _block(path, old, new):
    return Say(f"{path}\n```\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n")
