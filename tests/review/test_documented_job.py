"""The job and the pre-commit hook of docs/review.md, taken from the page."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from support.oracles import ENV
from support.project import Project
from support.session import BYPASS

PAGE = (Path(__file__).parents[2] / "docs/review.md").read_text()
PRE_COMMIT, WORKFLOW = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))


@pytest.mark.parametrize("has_bypass", [False, True])
def test_its_steps_judge_a_pull_request(branch, tmp_path, has_bypass):
    branch.write({"app/old.py": None}).commit().git("branch", "-f", "main")
    branch.write({"app/new.py": BYPASS if has_bypass else ""}).commit()
    runner = Project(tmp_path / "runner")
    runner.git("fetch", "-q", branch.root, "+refs/heads/*:refs/remotes/origin/*")
    runner.git("checkout", "-q", "--detach", "origin/main")
    runner.git("merge", "-q", "--no-ff", "--no-edit", "origin/topic")
    summary = tmp_path / "summary.md"
    given = {"BASE": "origin/main", "GITHUB_STEP_SUMMARY": summary, "RUNNER_TEMP": tmp_path}
    lines = [step.get("run", "") for step in WORKFLOW["jobs"]["review"]["steps"]]
    lines.append(PRE_COMMIT["repos"][0]["hooks"][0]["entry"])

    for line in (line for line in lines if line.startswith("coherence")):
        env = os.environ | ENV | given
        done = subprocess.run(["bash", "-ec", line], cwd=runner.root, env=env, capture_output=True)
        assert (done.returncode, done.stderr) == (has_bypass and "refute" not in line, b""), line

    assert ("app/new.py:4" in summary.read_text()) == has_bypass
    assert ("app/new.py" in (tmp_path / "coherence.sarif").read_text()) == has_bypass
    assert runner.git("status", "--porcelain") == ""
