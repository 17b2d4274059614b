"""Runs every command of the CLI, each in a fork, so that the imports are paid for once."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

import click

from coherence.cli.main import coherence, main

# What a command needs after its name to do real work in the example shop. None: it is not run.
ARGUMENTS = {
    "init": "--yes",
    "scope": "--snapshot --out {out}/scope.html",
    "refute": "--no-record --replay",
    "query invariants": "api/routes.py",
    "query relies-on": "orders_for",
    "query component": "api",
    "query economy": "--changed",
    "query lexicon": "shopper",
    "scaffold import": "tach",
    "scaffold component": "tests 'Tests the routes.'",
    "scaffold invariant": "api 'Tokens stay put.' --protects order_rows --door orders_for",
    "scaffold practice": "api release 'Ship with care.'",
    "scaffold control": "--all",
    "hooks install": "--host claude",
    "adopt": "api",
    "baseline": "--because old",
    "lexicon review": "customer",
    "lexicon ready": "--terms customer",
    "lexicon similar": None,  # Fetches a model.
    "lexicon propose": "declare basket --definition 'What is bought.' --because new",
    "lexicon apply": "p-0 --because new",
    "lexicon baseline": "--because old",
    "memory learn": "'Orders are in memory.' --about api/store.py",
    "memory handover": "'Half done.'",
    "memory prefer": "'Short names.'",
    "economy": "api/routes.py",
    "why": "api/store.py",
    "track": "api/store.py",
    "untrack": "api/store.py",
    "wrote": "one",
    "work create": "Ship --success shipped --boundary api",
    "work close": "w-0 --because done",
    "work move": "w-0 active --because go",
    "work owner": "w-0 --owner-session two --because go",
    "decide": "Memory --over Disk --because small",
    "retract": "d-0 --because wrong",
    "conjecture": "Slow --could-be disk --discriminated-by profile",
    "resolved": "c-0 --because seen",
    "dismiss": "c-0 --because seen",
    "defect": "Leak --evidence test",
    "classify": "f-0 --because seen",
    "experiment create": "Faster --action cache --success quick",
    "experiment close": "x-0",
    "unable": "Deploy --because keys",
    "escalate": "Deploy --because keys",
    "acknowledge": "e-0 --because seen",
    "enact": "release",
    "approve": "a-0 --because fine",
    "guard explain": "'git reset --hard'",
    "permission allow": "--once 0",
    "permission remove": "1",
    "mcp": "--show-config json",
    "task run": "Touch --command 'touch made.txt'",
    "task show": "t-0",
    "task undo": "t-0",
    "kill": "t-0",
    "budget set": "5",
    "narrator set": "'{{task}}'",
    "narrator edit": None,  # These three wait for a person.
    "start": None,
    "uninstall": None,
    "serve": "--stop",
}


class Done(NamedTuple):
    command: str
    status: int
    output: str


def every_command(group=coherence, above=()):
    for name in group.list_commands(None):
        command, words = group.get_command(None, name), (*above, name)
        is_group = isinstance(command, click.Group)
        arguments = ARGUMENTS.get(" ".join(words), "")
        if arguments is not None and (not is_group or command.invoke_without_command):
            yield " ".join([*words, arguments]).strip()
        if is_group:
            yield from every_command(command, words)


def walk(root, commands=None, prefix=()):
    """`prefix` is a command that limits the process."""
    done = subprocess.run(
        [*prefix, sys.executable, "-P", __file__],
        input=json.dumps(commands or list(every_command())),
        cwd=root,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return [Done(*json.loads(line)) for line in done.stdout.splitlines()]


def in_a_fork(arguments, stdin=0):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.dup2(stdin, 0), os.dup2(writing, 1), os.dup2(writing, 2)
        sys.argv, status = ["coherence", *arguments], 70
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
        except BaseException:
            traceback.print_exc()
        sys.stdout.flush()
        os._exit(status)
    os.close(writing)
    with open(reading, errors="replace") as pipe:
        output = pipe.read()
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), output


if __name__ == "__main__":
    list(every_command())
    with tempfile.TemporaryDirectory(dir=Path("/tmp")) as folder:
        for line in json.load(sys.stdin):
            done = in_a_fork(shlex.split(line.format(out=folder)))
            print(json.dumps([line, *done]), flush=True)
