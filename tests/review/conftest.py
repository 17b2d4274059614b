import pytest
from support.session import APP, BYPASS


@pytest.fixture
def branch(project):
    """It has just left main, where app/old.py bypasses the rule."""
    project.write({**APP, "app/old.py": BYPASS.replace("view", "old")}).commit()
    project.git("switch", "-qc", "topic")
    return project
