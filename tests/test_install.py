"""Installed outside the checkout, in each of the usual ways, the hook catches a bypass."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from contextlib import chdir

import pytest
from support.project import BIN, Project
from support.session import APP, BYPASS
from support.shop import (
    CHECKOUT,
    ORIGIN_CHECK_MESSAGE,
    SESSION_CHECK_MESSAGE,
    SKIP_THE_ORIGIN_CHECK,
    SKIP_THE_SESSION_CHECK,
    copy_shop,
)
from support.wiring import call_hook, installed_command, system_tools

# Captured on import, before each test loses its environment: installers need the machine's
# index, proxy and certificate settings, which may also be in files in the real home.
INSTALLER_SETTINGS = {
    name: value
    for name, value in os.environ.items()
    if name in {"HOME", "PATH", "XDG_CONFIG_HOME", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}
    or name.startswith(("PIP_", "UV_", "SSL_"))
    or name.lower().endswith("_proxy")
} | {
    "PIP_CACHE_DIR": str(CHECKOUT / ".tools/cache/pip"),
    "UV_CACHE_DIR": str(CHECKOUT / ".tools/cache/uv"),
}
UV = BIN / "uv"


def installer(*command, **variables):
    done = subprocess.run(
        command, env=INSTALLER_SETTINGS | variables, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr


def pins(folder):
    """A copy, because uv splits the path of a constraints file at its spaces."""
    return ["--constraint", shutil.copy(CHECKOUT / "constraints.txt", folder)]


def source_repository(folder):
    """The working tree's sources, so that what is not committed yet is tested too."""
    shutil.copytree(CHECKOUT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(CHECKOUT / "docs", folder / "docs")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, folder)
    return Project(folder).commit().root


def wheel(scratch):
    source = source_repository(scratch / "source")
    installer(UV, "build", "--wheel", "--python", sys.executable, source)
    return str(next(source.glob("dist/*.whl")))


def git_url(scratch):
    return "git+" + source_repository(scratch / "source").as_uri()


def as_a_tool(package, shop, scratch):
    folders = {"UV_TOOL_DIR": scratch / "my tools", "UV_TOOL_BIN_DIR": scratch / "my bin"}
    installer(UV, "tool", "install", "--python", sys.executable, *pins(scratch), package, **folders)
    os.environ["PATH"] += f"{os.pathsep}{scratch / 'my bin'}"
    return scratch / "my bin"


def with_uv_in_the_project(package, shop, scratch):
    installer(UV, "venv", "--python", sys.executable, shop.root / ".venv")
    python = shop.root / ".venv/bin/python"
    installer(UV, "pip", "install", "--python", python, *pins(scratch), package)
    return python.parent


def with_pip_in_the_project(package, shop, scratch):
    installer(sys.executable, "-m", "venv", shop.root / ".venv")
    python = shop.root / ".venv/bin/python"
    installer(python, "-m", "pip", "install", *pins(scratch), package)
    return python.parent


def told_after(project, edit):
    command, path = installed_command(project), project.root / edit.path
    change = {"file_path": str(path), "old_string": edit.old, "new_string": edit.new}
    call = {"tool_name": "Edit", "tool_input": change, "tool_use_id": edit.path}
    call_hook(command, project.root, "PreToolUse", **call)
    path.write_text(path.read_text().replace(edit.old, edit.new))
    return call_hook(command, project.root, "PostToolUse", **call)


@pytest.mark.parametrize(
    ("package", "install"),
    [
        (wheel, as_a_tool),
        pytest.param(git_url, with_uv_in_the_project, marks=pytest.mark.full),
        pytest.param(git_url, as_a_tool, marks=pytest.mark.full),
        pytest.param(wheel, with_uv_in_the_project, marks=pytest.mark.full),
        pytest.param(wheel, with_pip_in_the_project, marks=pytest.mark.full),
        pytest.param(git_url, with_pip_in_the_project, marks=pytest.mark.full),
    ],
)
def test_the_installed_hook_catches_a_bypass(tmp_path, monkeypatch, package, install):
    shop = copy_shop(tmp_path / "the shop")
    monkeypatch.setenv("PATH", str(system_tools()))
    coherence = install(package(tmp_path), shop, tmp_path) / "coherence"
    for arguments in (["hooks", "install", "--host", "claude"], ["doctor"]):
        subprocess.run([coherence, *arguments], cwd=shop.root, check=True)
    subprocess.run([coherence, "query", "practice", "adopt Coherence"], cwd=shop.root, check=True)
    manual = subprocess.check_output([coherence, "docs", "adopting"], cwd=shop.root)
    assert manual == (CHECKOUT / "docs/adopting.md").read_bytes()
    shop.commit().git("worktree", "add", "-qd", "../linked shop")

    for project in (shop, Project(tmp_path / "linked shop", init=False)):
        assert "orders need a session" in call_hook(installed_command(project), project.root)
        for edit, message in [
            (SKIP_THE_SESSION_CHECK, SESSION_CHECK_MESSAGE),
            (SKIP_THE_ORIGIN_CHECK, ORIGIN_CHECK_MESSAGE),
        ]:
            told = told_after(project, edit)
            assert all(phrase in told for phrase in message), told


@pytest.mark.full
def test_the_wheel_made_from_the_sdist_holds_the_package_and_the_manual(tmp_path):
    source = Project(source_repository(tmp_path / "source"), init=False)
    source.write({"notes.txt": "Not for release."})

    installer(UV, "build", "--python", sys.executable, source.root)

    files = set(source.git("ls-files", "-z").split("\0")[:-1])
    with tarfile.open(next(source.root.glob("dist/*.tar.gz"))) as sdist:
        assert {name.partition("/")[2] for name in sdist.getnames()} == {*files, "PKG-INFO"}
    with zipfile.ZipFile(next(source.root.glob("dist/*.whl"))) as built:
        held = {name for name in built.namelist() if ".dist-info/" not in name}
    package = {f[4:] for f in files if f.startswith("src/") and not f.endswith(".spec.md")}
    pages = {f"coherence/manual/{page.name}" for page in source.root.glob("docs/*.md")}
    assert held == package | pages


@pytest.mark.full
def test_pre_commit_refuses_a_commit_that_adds_a_bypass(project, tmp_path):
    source = Project(source_repository(tmp_path / "source"), init=False)
    shutil.copy(CHECKOUT / ".pre-commit-hooks.yaml", source.root)
    revision = source.commit().git("rev-parse", "HEAD").strip()
    repository = {"repo": str(source.root), "rev": revision, "hooks": [{"id": "coherence-diff"}]}
    project.write({**APP, ".pre-commit-config.yaml": {"repos": [repository]}})
    os.environ["PRE_COMMIT_HOME"] = str(tmp_path / "pre-commit")
    with chdir(project.root):
        installer(
            *(BIN / "pre-commit", "install", "--install-hooks"),
            PRE_COMMIT_HOME=os.environ["PRE_COMMIT_HOME"],
            PIP_CONSTRAINT=pins(tmp_path)[1],
            XDG_DATA_HOME=str(tmp_path / "data"),
        )
    project.commit().write({"app/views.py": BYPASS})

    refused = subprocess.run(
        ["git", "commit", "-am", "Bypass"], cwd=project.root, capture_output=True, text=True
    )

    assert (refused.returncode, "- app/views.py:4: " in refused.stderr) == (1, True), refused
    project.write({"app/views.py": "# Mended.\n" + APP["app/views.py"]}).commit()
    assert project.git("rev-list", "--count", "HEAD") == "2\n"
