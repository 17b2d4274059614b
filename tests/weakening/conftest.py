import os

import pytest
from support.project import BIN
from support.weakenings import FILES


@pytest.fixture
def app(project, monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    return project.write(FILES).commit()
