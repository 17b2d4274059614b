"""The examples in examples/orchestrators, each in its framework's environment, with no network."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.agents.offline import OfflineProcess

TOP = Path(__file__).parent.parent
EXAMPLES = TOP / "examples/orchestrators"


@pytest.mark.full
@pytest.mark.parametrize("framework", ["langgraph", "crewai", "autogen"])
def test_a_write_from_memory_is_refused_and_no_step_is_lost(project, framework):
    python = TOP / ".tools/orchestrators" / framework / "bin/python"
    assert python.exists(), f"The pinned {framework} is missing. Run `make test-full`."
    process = OfflineProcess(project.root)
    with process.listener:
        command = [python, EXAMPLES / f"with_{framework}.py", project.root]
        done = process.run(command, dict(os.environ), timeout=400)

    assert done.returncode == 0, done.stdout + done.stderr
    calls = [
        line for line in done.stdout.splitlines() if line.startswith(("executor ", "planner "))
    ]
    assert calls == [
        "executor read plan.md:",
        "planner read plan.md:",
        "planner wrote plan.md:",
        "executor could not write plan.md:",
        "executor read plan.md:",
        "executor wrote plan.md:",
    ]
    refusal = done.stdout.partition(calls[3])[2].partition(calls[4])[0]
    assert "by session planner" in refusal and "«- [ ] add a cache»" in refusal
    assert project.read("plan.md") == "- [x] store the orders\n- [ ] add a cache\n"
    (plan,) = json.loads(project.cli("artifacts", "--json").stdout)["artifacts"]
    assert plan["lastWriter"]["id"] == "executor"
    assert {r["id"]: r["stale"] for r in plan["readers"]} == {"executor": False, "planner": True}


def test_tsc_fails_without_coherence_and_passes_with_it(tmp_path):
    command = [sys.executable, EXAMPLES / "planner_executor.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    assert done.returncode == 0, done.stdout + done.stderr
    without, _, with_it = done.stdout.partition("With Coherence")
    assert "tsc fails" in without and "TS2305" in without and "'cartTotal'" in without
    assert "changed by session planner" in with_it and "tsc passes" in with_it
