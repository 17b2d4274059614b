import os

import pytest
from click.testing import CliRunner
from support.project import BIN

from coherence.cli.main import coherence


@pytest.fixture(autouse=True)
def on_path(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def run(project, monkeypatch):
    """A command in this process, which is quicker. Its errors are raised."""

    def run(*arguments, cwd="."):
        monkeypatch.chdir(project.root / cwd)
        return CliRunner().invoke(coherence, arguments, catch_exceptions=False).stdout

    return run
