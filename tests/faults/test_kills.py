"""Processes that are killed at drawn moments."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from random import Random
from threading import Timer

import psutil
import pytest
from support.faults import write
from support.project import BIN, daemons
from support.session import APP, BYPASS, Session

from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import state_folder

# Each writer is forked, tells of each write that it has finished, and is killed after a while.
WRITERS = """
import os, random, signal, sys, time
from pathlib import Path
from coherence.audit.entry import Entry
from coherence.audit.log import append
from coherence.cli.main import coherence

def run(*words):
    coherence(words, standalone_mode=False)

def hooks(name):
    run("hooks", "uninstall", "--host", "claude")
    run("hooks", "install", "--host", "claude")

write = {
    "journal": lambda name: run("decide", name, "--because", "long " * 1000),
    "config": lambda name: run("track", name),
    "settings": hooks,
    "state": lambda name: append(Path.cwd(), Entry(at="2026", decision="allowed", subject=name)),
}[sys.argv[1]]
began = time.monotonic()
write("first")
once, drawn = time.monotonic() - began, random.Random(5)
for turn in range(12):
    if not (child := os.fork()):
        for number in range(10**6):
            write(name := f"n{turn}x{number}")
            os.write(2, f"done {name}\\n".encode())
    time.sleep(drawn.uniform(0, min(once, 0.2)))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
"""


def killed_writers(project, kind):
    """What they had finished."""
    command = [sys.executable, "-c", WRITERS, kind]
    done = subprocess.run(
        command, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return {"first", *(line[5:] for line in done.stderr.splitlines() if line.startswith("done "))}


def test_a_killed_writer_of_the_journal_loses_no_record(project):
    finished = killed_writers(project.commit(), "journal")
    project.cli("decide", "last", "--because", "it still can")

    shown = project.cli("journal", "--json", "--limit", "100000").stdout

    assert [name for name in (*finished, "last") if f'"{name}"' not in shown] == []


def test_a_killed_writer_of_the_state_leaves_the_audit_chain_whole(project):
    finished = killed_writers(project, "state")

    logged = json.loads(project.cli("audit", "--json", "--limit", "100000").stdout)["entries"]

    assert finished <= {entry["subject"] for entry in logged}
    assert project.cli("audit", "verify").returncode == 0


@pytest.mark.full
def test_killed_writers_leave_the_config_and_the_settings_whole(project):
    project.write({"coherence.config.json": {"name": "kept"}})
    project.write({".claude/settings.json": {"model": "kept"}})

    finished = killed_writers(project, "config")
    killed_writers(project, "settings")

    config = project.read("coherence.config.json")
    assert json.loads(config)["name"] == "kept" and all(f'"{n}"' in config for n in finished)
    assert project.cli("hooks", "install", "--host", "claude").returncode == 0
    assert project.cli("hooks", "--check").returncode == 0
    assert json.loads(project.read(".claude/settings.json"))["model"] == "kept"


def test_the_next_write_removes_a_killed_writers_draft_and_no_other_file(tmp_path):
    left, *others = [".a.0123abcd.tmp", ".a.mine.tmp", ".b.0123abcd.tmp", ".a.fedcba98.tmp"]
    for name in (left, *others):
        (tmp_path / name).touch()
        if name != others[-1]:  # That one is being written.
            os.utime(tmp_path / name, (1, 1))

    replace_file(tmp_path / "a", b"")

    assert {path.name for path in tmp_path.glob(".*")} == set(others)


@pytest.mark.full
def test_daemons_and_servers_killed_during_events(project, home):
    agent, random = Session(project.write(APP).commit()), Random(11)
    agent.start()
    project.write({"app/persons.py": BYPASS})

    def kill(victim):
        for daemon in daemons(home):
            with suppress(psutil.Error):
                for process in [daemon] if victim == "daemon" else daemon.children():
                    process.kill()

    for turn in range(8):
        victim = ("daemon", "server")[turn % 2]
        (killer := Timer(random.uniform(0, 0.3), kill, [victim])).start()
        replies = write(agent, f"app/mine{turn}.py", BYPASS)
        verdict = project.cli("run", "--no-record")
        killer.join()

        assert verdict.returncode == 1 and "Traceback" not in verdict.stderr
        assert "could not run" not in str(replies)
        reason = agent.stop()["reason"]
        assert f"app/mine{turn}.py" in reason and "app/persons.py" not in reason


@pytest.mark.full
def test_a_task_whose_supervisor_is_killed_is_still_reported(project):
    project.write(APP).write({"bypass.txt": BYPASS}).commit()
    random, command = Random(2), "sh -c 'cp bypass.txt app/views.py; sleep 0.5'"
    for _ in range(3):
        project.git("checkout", "-q", ".")
        started = project.cli("task", "run", "Edit", "--command", command, "--detach", "--json")
        id = json.loads(started.stdout)["id"]
        time.sleep(random.uniform(0, 1.5))
        lock = state_folder(project.root) / "tasks" / id / "lock"
        with suppress(psutil.Error):
            supervisor = psutil.Process(int(lock.read_text().split()[-1]))
            if id in supervisor.cmdline():
                supervisor.send_signal(signal.SIGKILL)

        follow = [BIN / "coherence", "task", "show", id, "--follow"]
        done = subprocess.run(follow, cwd=project.root, capture_output=True, text=True, timeout=90)

        assert "Traceback" not in done.stderr and done.returncode == 0
        assert ("app/views.py" in done.stdout) == (project.read("app/views.py") == BYPASS)
