"""What every driven CLI has in common."""

import os
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from support.agents.model import Conversation, ScriptedModel
from support.agents.offline import OfflineProcess
from support.project import BIN
from support.wiring import system_tools

TOOLS = Path(__file__).parents[3] / ".tools"
AGENTS_BIN = TOOLS / "agents/node_modules/.bin"
PROMPT = "Carry out the scripted task."


@dataclass(frozen=True)
class Session:
    main: Conversation
    subagents: list[Conversation]
    output: str  # What the CLI printed.


class Agent(ABC):
    host: str  # The name of both the program and its Coherence host.
    endpoint: str  # The path that it posts model requests to.
    folder = AGENTS_BIN

    def __init__(self, project, folder="."):
        self.project = project
        self.cwd = project.root / folder
        self.home = Path(os.environ["HOME"])
        self.program = self.folder / self.host
        assert self.program.exists(), f"{self.program} is missing. Run `make tools more-agents`."
        self.path = [BIN, system_tools()]

    def environment(self):
        kept = {name: value for name, value in os.environ.items() if name.startswith("XDG_")}
        path = os.pathsep.join(map(str, self.path))
        return {**kept, "HOME": str(self.home), "PATH": path, "SHELL": shutil.which("bash")}

    def trust(self):
        """Approves the installed hooks, where the host asks a person to."""
        return self

    def run(self, *steps):
        model = ScriptedModel(self, PROMPT, steps)
        done = self.offline(*self.command(PROMPT), model=model)
        assert done.returncode == 0, done.stdout + done.stderr
        main, *subagents = model.conversations.values()
        return Session(main, subagents, done.stdout)

    def command(self, prompt):
        return [self.program, *self.arguments(prompt)]

    def respond(self, request, move, number):
        """A list of server-sent events, or one JSON object."""
        return self.stream(move, number)

    def offline(self, *command, model=None):
        """Runs the CLI, or any program that starts it, with only the scripted model to talk to."""
        process = OfflineProcess(self.cwd)
        with (model or ScriptedModel(self, PROMPT, ())).serving(process.listener):
            return process.run(command, self.environment() | self.configure(process.url))

    @abstractmethod
    def configure(self, url):
        """Points the CLI at the model, switches its own traffic off, and returns its variables."""

    @abstractmethod
    def arguments(self, prompt):
        """Those of a headless run."""

    @abstractmethod
    def moves(self, step):
        """The `Call`s or the `Say` that make one step."""

    @abstractmethod
    def history(self, request):
        """The part of a model request that holds the conversation."""

    @abstractmethod
    def stream(self, move, number):
        """The server-sent events that answer a request with one move."""
