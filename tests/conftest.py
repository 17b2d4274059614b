import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.project import Project, daemons, stop_daemons  # noqa: E402

from coherence.daemon import wire  # noqa: E402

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
        # With PYTHONPATH, `coherence refute` leads our own programs to its broken copy.
        if name not in {"PATH", "LANG", "TMPDIR", "PYTHONPATH"} and not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    for kind, folder in {"CACHE": ".cache", "STATE": ".state", "CONFIG": ".config"}.items():
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / folder))
    # A sample project's pytest would spend most of its time loading our dependencies' plugins.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    sockets = Path(wire.user_prefix())
    yield home
    if daemons(home):
        stop_daemons(home)
        for leftover in sockets.parent.glob(f"{sockets.name}-*"):  # Every daemon lists this folder.
            leftover.unlink(missing_ok=True)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
