import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.project import Project, stop_daemons  # noqa: E402

TOOLS = Path(__file__).parent.parent / ".tools"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test gets its own home, and none of the caller's keys or agent settings."""
    home = tmp_path / "home"
    (home / ".cache/coherence").mkdir(parents=True)
    (home / ".cache/coherence/typescript").symlink_to(TOOLS / "cache/coherence/typescript")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    for name in list(os.environ):
        if name not in {"PATH", "LANG", "TMPDIR"} and not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    for kind, folder in {"CACHE": ".cache", "STATE": ".state", "CONFIG": ".config"}.items():
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / folder))
    yield home
    stop_daemons(home)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
