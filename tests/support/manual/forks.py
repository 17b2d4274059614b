"""Runs `coherence` in forks of one process, so that the imports are paid for once."""

import json
import os
import pty
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def forks():
    """Gives a function from arguments, a folder and what a person types to a status and output."""
    env = {"PYTHONPATH": str(Path(__file__).parents[2])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", __file__], env=env, text=True, **pipes) as parent:

        def run(arguments, folder, keys):
            request = [arguments, str(folder), dict(os.environ), keys]
            print(json.dumps(request), file=parent.stdin, flush=True)
            return json.loads(parent.stdout.readline())

        yield run


def _serve():
    from support.walk import every_command, in_a_fork

    list(every_command())
    for request in sys.stdin:
        arguments, folder, environment, keys = json.loads(request)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        keyboard, terminal = pty.openpty()
        with open(keyboard, "w") as typing, open(terminal) as tty, open(os.devnull) as nothing:
            print(keys or "", end="", file=typing, flush=True)
            stdin = nothing if keys is None else tty
            print(json.dumps(in_a_fork(arguments, stdin.fileno())), flush=True)


if __name__ == "__main__":
    _serve()
