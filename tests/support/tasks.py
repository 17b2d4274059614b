"""Runs `coherence task`: with a real agent and a scripted model, or with a shell script."""

import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import psutil

from support.agents.agent import PROMPT
from support.agents.model import ScriptedModel
from support.agents.offline import OfflineProcess
from support.project import BIN
from support.wiring import install_hooks, system_tools, write_script


def hooked(kind, project):
    """An agent that is on PATH, with the hooks installed and trusted."""
    agent = kind(install_hooks(project, kind.host).commit()).trust()
    (system_tools() / kind.host).symlink_to(agent.program)
    for name in ("sleep", "rm"):
        with suppress(FileExistsError):
            (system_tools() / name).symlink_to(shutil.which(name))
    return agent


def delegate(scripts, *options):
    """`scripts` holds each agent's steps. Returns the report, then each one's conversation."""
    first, *others = models = [ScriptedModel(a, PROMPT, steps) for a, steps in scripts.items()]
    first.others, process = others, OfflineProcess(first.agent.cwd)
    environment = first.agent.environment()
    for agent in scripts:
        environment |= agent.configure(process.url)
    _restore_retries(environment)
    names = ",".join(agent.host for agent in scripts)
    command = [BIN / "coherence", "task", PROMPT, "--agent", names, "--json", *options]
    with first.serving(process.listener):
        done = process.run(command, environment)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout) | {"exit": done.returncode, "shown": done.stderr}
    return report, *(model.conversations[PROMPT] for model in models)


def _restore_retries(environment):
    """The drivers turn them off, but a user's hosts retry for minutes."""
    environment.pop("CLAUDE_CODE_MAX_RETRIES", None)
    if (path := Path.home() / ".gemini/settings.json").exists():
        settings = json.loads(path.read_text())
        settings["general"].pop("maxAttempts", None)
        path.write_text(json.dumps(settings))


def configure(**settings):
    path = Path(os.environ["XDG_CONFIG_HOME"], "coherence/tasks.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))


def script(body, name="agent"):
    return str(write_script(Path.home() / "scripts" / name, body))


def run_script(project, body, *options):
    done = project.cli("task", "Do it", "--command", script(body), "--json", *options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout) | {"exit": done.returncode}


def shown(project, id, *options):
    return json.loads(project.cli("task", "show", id, "--json", *options).stdout)


def files_of(report):
    return {f["path"]: (f["how"], f["added"], f["removed"], f["by"]) for f in report["files"]}


def processes_of(id):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process] * process.environ().get("COHERENCE_TASK", "").startswith(id)
    return found


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found
