"""The release workflow's own script decides whether a push is published."""

import os
import subprocess

import pytest
import yaml
from support.project import BIN
from support.shop import CHECKOUT


@pytest.mark.parametrize(
    ("before", "output"),
    [
        pytest.param("HEAD~2", "new=2\n", id="changed-earlier-in-the-push"),
        pytest.param("HEAD~1", "", id="unchanged"),
        pytest.param("0" * 40, "", id="first-push"),
        pytest.param("", "new=2\n", id="by-hand"),
    ],
)
def test_only_a_new_version_is_published(project, tmp_path, before, output):
    workflow = yaml.safe_load((CHECKOUT / ".github/workflows/release.yml").read_text())
    script = workflow["jobs"]["version"]["steps"][-1]["run"]
    for lines in ('version = "1"', 'version = "2"', 'version = "2"\nname = "x"'):
        project.write({"pyproject.toml": f"[project]\n{lines}\n"}).commit()
    (said := tmp_path / "output").touch()
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, "PATH": path, "BEFORE": before, "GITHUB_OUTPUT": str(said)}

    subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], cwd=project.root, env=variables, check=True
    )

    assert said.read_text() == output
