import signal
import subprocess
import sys
import time

import psutil
import pytest

from coherence.model.problems import UnavailableError
from coherence.workspace.processes import run_tree

# Starts a process that leaves the group, and whose parent is gone.
ESCAPE = """
import subprocess, sys, pathlib
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
pathlib.Path("draft").write_text(str(child.pid))
pathlib.Path("draft").rename("pid")
"""


def assert_ended(folder):
    pid = int((folder / "pid").read_text())
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.02)
    psutil.Process(pid).kill()
    pytest.fail("A descendant outlived the call.")


def test_gives_the_status_and_both_streams(tmp_path):
    done = run_tree(["sh", "-c", "echo a; echo b >&2; exit 3"], tmp_path, 60)
    assert (done.status, done.output) == (3, "a\nb\n")


def test_what_is_left_behind_is_ended(tmp_path):
    assert run_tree([sys.executable, "-c", ESCAPE], tmp_path, 60).status == 0
    assert_ended(tmp_path)


def test_the_deadline_ends_the_tree(tmp_path):
    done = run_tree(["sh", "-c", "sleep 600 & echo $! > pid; wait"], tmp_path, 1)
    assert done.status is None
    assert_ended(tmp_path)


def test_terminating_the_caller_ends_the_tree(tmp_path):
    call = (
        "import sys, pathlib; from coherence.workspace.processes import run_tree; "
        "run_tree([sys.executable, '-c', sys.argv[1]], pathlib.Path.cwd(), 600)"
    )
    caller = subprocess.Popen([sys.executable, "-c", call, ESCAPE + "child.wait()"], cwd=tmp_path)
    while not (tmp_path / "pid").exists() and caller.poll() is None:
        time.sleep(0.02)
    caller.terminate()
    assert caller.wait() == 128 + signal.SIGTERM
    assert_ended(tmp_path)


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(UnavailableError, match="no-such-program"):
        run_tree(["no-such-program"], tmp_path, 60)
