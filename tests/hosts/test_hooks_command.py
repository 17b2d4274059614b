"""`coherence hooks` and `coherence pause`, as a person runs them."""

import json
import os
import subprocess

import pytest
from support.project import BIN, at_a_terminal
from support.wiring import install_hooks, installed_command, system_tools

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"


def change_hooks(project, name, change):
    settings = json.loads(project.read(name))
    change(settings["hooks"])
    project.write({name: settings})


def status(project):
    return json.loads(project.cli("hooks", "status", "--host", "claude", "--json").stdout)


def test_a_nested_projects_hooks_go_to_the_top_and_name_no_local_path(project):
    project.write({"apps/shop/coherence.config.json": {}})

    project.cli("hooks", "install", "--host", "claude", cwd="apps/shop")

    assert project.read(SHARED) == project.read(LOCAL)
    assert str(project.root) not in project.read(SHARED)
    assert str(BIN.parent) not in project.read(SHARED)


def test_installing_warns_when_the_host_would_not_find_the_hook(project):
    arguments = ("hooks", "install", "--host", "codex")

    lost = project.cli(*arguments, env={"PATH": str(system_tools())})
    found = project.cli(*arguments, env={"PATH": f"{BIN}{os.pathsep}{system_tools()}"})

    assert (lost.returncode, found.stderr) == (0, "")
    assert "COHERENCE_HOME" in lost.stderr


@pytest.mark.parametrize("check", [("--check",), ("install", "--check", "--host", "claude")])
def test_a_check_passes_once_installed_even_in_a_fresh_clone(project, check):
    assert project.cli("hooks", *check).returncode == 1
    assert not (project.root / ".claude").exists()

    install_hooks(project).write({LOCAL: None})

    assert project.cli("hooks", *check).returncode == 0
    assert project.cli("hooks", *check, "--local").returncode == 1


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda hooks: hooks.pop("Stop"), "no entry for Stop"),
        (lambda hooks: hooks["Stop"][0].update(matcher="x"), "changed entry for Stop"),
        (lambda hooks: hooks["Stop"].extend(hooks["Stop"]), "more than one entry for Stop"),
        (lambda hooks: hooks.update(SessionEnd=hooks["Stop"]), "not needed for SessionEnd"),
    ],
)
def test_drift_is_named_and_installing_mends_it(project, change, complaint):
    change_hooks(install_hooks(project), SHARED, change)

    drifted = project.cli("hooks", "--check", "--json")

    assert drifted.returncode == 1
    assert complaint in json.loads(drifted.stdout)["problems"][0]
    assert install_hooks(project).cli("hooks", "--check").returncode == 0


def test_a_command_of_ones_own_is_installed_checked_and_removed(project):
    install_hooks(project, "codex", "--command", "uv run my-hook")

    assert installed_command(project, "codex").startswith("uv run my-hook codex #")
    assert project.cli("hooks", "--check").returncode == 0
    assert project.cli("hooks", "--check", "--command", "another").returncode == 1
    assert project.cli("hooks", "uninstall").returncode == 0
    assert not (project.root / ".codex").exists()


def test_a_local_install_leaves_nothing_to_commit(project):
    install_hooks(project, "claude", "--local")

    assert status(project)["hosts"][0]["files"] == [LOCAL]
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((), "--host claude"),
        (("--host", "cursor"), "codex"),
        (("--host", "codex", "--local"), "Leave out --local"),
        (("--host", "claude", "--command", " "), "empty"),
        (("--host", "claude", "--command", "run 'hook"), "not a shell command"),
        (("--host", "claude", "--local", "--command", "other"), "handled twice"),
    ],
)
def test_a_bad_install_is_refused(project, arguments, complaint):
    before = install_hooks(project).read(LOCAL)

    done = project.cli("hooks", "install", *arguments)

    assert (done.returncode, project.read(LOCAL)) == (2, before)
    assert complaint in done.stderr


def test_status_shows_each_event_and_the_subfolder_gap(project):
    install_hooks(project).write({LOCAL: None})

    shown = project.cli("hooks", "status").stdout

    assert "new bypasses" in shown
    assert "subfolder" in shown
    assert "Codex: not installed" in shown
    assert all(event["installed"] for event in status(project)["hosts"][0]["events"])


@pytest.mark.parametrize("command", [("pause",), ("hooks", "pause")])
def test_a_person_can_pause_and_anyone_can_resume(project, command):
    assert at_a_terminal(project, b"y", *command, "1h30m").returncode == 0
    assert status(project)["pausedUntil"]
    assert "Paused until" in project.cli("hooks", "status").stdout

    assert project.cli(*command, "--resume").returncode == 0
    assert status(project)["pausedUntil"] is None


def test_nothing_is_paused_without_a_yes_at_a_terminal(project):
    piped = subprocess.run([BIN / "coherence", "pause"], cwd=project.root, input=b"y\n")
    declined = at_a_terminal(project, b"n", "pause")

    assert (piped.returncode, declined.returncode) == (2, 1)
    assert status(project)["pausedUntil"] is None


@pytest.mark.parametrize("duration", ["30", "soon", "0m", "8d"])
def test_an_unclear_or_endless_pause_is_refused(project, duration):
    assert at_a_terminal(project, b"y", "pause", duration).returncode == 2
    assert status(project)["pausedUntil"] is None
