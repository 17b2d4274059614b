import pytest
from support.project import Project
from support.ui import ui_app


@pytest.fixture
def vite(tmp_path):
    return Project(ui_app(tmp_path, "vite"), init=False)


@pytest.fixture
def next_app(tmp_path):
    return Project(ui_app(tmp_path, "next"), init=False)
