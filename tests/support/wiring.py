"""Installs the hooks, and calls them as a host does."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from coherence.hosts.registry import HOSTS


def install_hooks(project, host="claude", *options):
    done = project.cli("hooks", "install", "--host", host, *options)
    assert done.returncode == 0, done.stderr
    return project


def installed_command(project, host="claude"):
    settings = json.loads(project.read(HOSTS[host].settings))
    return settings["hooks"]["SessionStart"][-1]["hooks"][0]["command"]


def call_hook(command, folder, event="SessionStart", env=None, shell="sh", **fields):
    """What the hook printed. A host treats any other exit status or any stderr as a fault."""
    payload = {"session_id": "test", "cwd": str(folder), "hook_event_name": event, **fields}
    done = subprocess.run(
        [shutil.which(shell), "-c", command],
        cwd=folder,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        input=json.dumps(payload),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def system_tools():
    """A folder for PATH with what scripts need, and none of the machine's agents or Coherence."""
    folder = Path.home() / "bin"
    if not folder.exists():
        folder.mkdir()
        for name in ("bash", "cat", "env", "git", "mv", "node", "sed", "sh", "uname"):
            (folder / name).symlink_to(shutil.which(name))
    return folder


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
