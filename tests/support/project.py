"""A throw-away git repository, driven the way a person drives it."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import psutil

BIN = Path(sys.executable).parent


class Project:
    def __init__(self, root: Path, init=True):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        if init:
            self.git("init", "-q")

    def write(self, files):
        """Text is dedented, bytes are kept as they are, a dict becomes JSON and None deletes."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            elif isinstance(content, dict):
                path.write_text(json.dumps(content, indent=2))
            else:
                path.write_text(dedent(content).lstrip("\n"))
        return self

    def read(self, name):
        return (self.root / name).read_text()

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Change", "--allow-empty")
        return self

    def cli(self, *arguments, cwd=".", env=None):
        return subprocess.run(
            [BIN / "coherence", *arguments],
            cwd=self.root / cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )


def at_a_terminal(project, answer, *arguments):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
        keys.write(answer + b"\n")
        command = [BIN / "coherence", *arguments]
        return subprocess.run(command, cwd=project.root, stdin=stdin, capture_output=True)


def daemons(home):
    """The daemons that one test started, known by its own home folder."""
    found, began = [], psutil.Process().create_time()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.create_time() < began:
                continue
            if "coherence.daemon" in process.cmdline() and process.environ()["HOME"] == str(home):
                found.append(process)
    return found


def stop_daemons(home):
    for daemon in daemons(home):
        with suppress(psutil.Error):
            for process in [*daemon.children(), daemon]:
                process.kill()
