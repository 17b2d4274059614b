"""`coherence doctor` names what is dead, and its fixes work."""

import json
import os
from contextlib import closing
from importlib.metadata import version

import pytest
from support.agents.agent import AGENTS_BIN
from support.agents.codex import Codex
from support.project import BIN, Project
from support.shop import copy_shop
from support.wiring import install_hooks, system_tools, write_script

from coherence.lifecycle.pause import pause_for
from coherence.workspace.state import State

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"


@pytest.fixture(autouse=True)
def only_our_programs(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{system_tools()}")


def dead(done):
    """Each dead thing with its fix, as one text."""
    checks = [check for check in json.loads(done.stdout)["checks"] if check["status"] == "dead"]
    assert done.returncode == (1 if checks else 0)
    return "\n".join(f"{check['message']} {check['fix']}" for check in checks)


def doctor(project, **options):
    return dead(project.cli("doctor", "--json", **options))


def answering(context):
    return f"echo '{json.dumps({'hookSpecificOutput': {'additionalContext': context}})}'"


def test_a_working_project_is_healthy_and_left_unchanged(tmp_path):
    shop = install_hooks(copy_shop(tmp_path / "shop")).commit()

    done = shop.cli("doctor", cwd="web/src")

    assert done.returncode == 0, done.stdout
    assert "answered a session start" in done.stdout
    assert "warning" not in done.stdout
    assert shop.git("status", "--porcelain") == ""


def test_no_hooks(project):
    assert "coherence hooks install" in doctor(project)


def test_a_command_that_is_not_found(project):
    lost = {"PATH": str(system_tools())}

    assert f"COHERENCE_HOME={BIN.parent}" in doctor(install_hooks(project), env=lost)
    assert doctor(project, env=lost | {"COHERENCE_HOME": str(BIN.parent)}) == ""


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        (answering("Coherence 0.0.1 is here"), "version 0.0.1"),
        (answering("Hello"), "did not answer as Coherence does"),
        ("echo 'No module named coherence' >&2; exit 1", "No module named coherence"),
        ("true", "said nothing"),
    ],
)
def test_something_else_answers(project, script, complaint):
    impostor = write_script(project.root / ".venv/bin/coherence-hook", script)

    report = doctor(install_hooks(project))

    assert complaint in report
    assert str(impostor) in report


def test_another_installation_of_this_version_is_only_a_warning(project):
    greeting = f"Coherence {version('coherence-kit')} is here"
    other = write_script(project.root / ".venv/bin/coherence-hook", answering(greeting))

    done = install_hooks(project).cli("doctor")

    assert done.returncode == 0
    assert f"Another installation answers: {other}" in done.stdout


def test_a_command_of_ones_own_that_is_gone(project):
    assert "127" in doctor(install_hooks(project, "claude", "--command", "./gone"))


def test_a_fresh_clone_has_the_subfolder_gap(project):
    assert "subfolder" in doctor(install_hooks(project).write({LOCAL: None}))
    assert doctor(install_hooks(project)) == ""


def test_drift(project):
    install_hooks(project).write({SHARED: project.read(SHARED).replace(": 60", ": 1", 1)})

    assert "changed entry for SessionStart" in doctor(project)


def test_the_last_word_on_disable_all_hooks_counts(project, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"disableAllHooks": true}')

    assert f"{home}/.claude/settings.json sets disableAllHooks" in doctor(install_hooks(project))
    project.write({LOCAL: json.loads(project.read(LOCAL)) | {"disableAllHooks": False}})
    assert doctor(project) == ""


def test_broken_settings_hide_nothing_else(project):
    install_hooks(project).write({".codex/hooks.json": "{,}"})
    with closing(State(project.root)) as state:
        pause_for(state, 600)

    report = doctor(project)

    assert ".codex/hooks.json:1" in report
    assert "pause --resume" in report
    assert len(report.splitlines()) == 3


def test_a_spec_problem_and_a_check_that_cannot_run(tmp_path):
    shop = install_hooks(copy_shop(tmp_path / "shop"))
    spec = shop.read("api/Api.spec.md").replace("kinds: read", "knids: read")
    shop.write({"api/Api.spec.md": spec, "web/src/transport.ts": "export {};\n"})

    report = doctor(shop)

    line = spec[: spec.index("knids")].count("\n") + 1
    assert f"api/Api.spec.md:{line}: Unknown key" in report
    assert "requests stay on our origin" in report


def doctor_beside(codex):
    return dead(codex.offline(BIN / "coherence", "doctor", "--json"))


@pytest.mark.parametrize("on_path", [[AGENTS_BIN], []], ids=["asking-codex", "from-the-config"])
def test_codex_must_trust_the_project_and_then_the_hooks(project, on_path):
    codex = Codex(install_hooks(project, "codex"))
    codex.path += on_path

    assert "project is not trusted" in doctor_beside(codex)
    codex.trust_project()
    assert "hooks are not trusted" in doctor_beside(codex)
    codex.trust_hooks()
    assert doctor_beside(codex) == ""


def test_codex_ignores_a_file_with_a_byte_order_mark(project):
    project.write({".codex/hooks.json": "\ufeff{}".encode()})

    assert "byte order mark" in doctor(install_hooks(project, "codex"))


def test_in_a_linked_worktree_codex_reads_the_main_checkouts_hooks(project, tmp_path):
    project.commit().git("worktree", "add", "-qd", "../linked")
    linked = Codex(install_hooks(Project(tmp_path / "linked", init=False), "codex"))
    linked.path.append(AGENTS_BIN)

    assert f"--host codex` in {project.root}" in doctor_beside(linked)
    install_hooks(project, "codex")
    assert doctor_beside(linked.trust()) == ""


def test_codex_revokes_its_trust_when_the_command_changes(project):
    codex = Codex(install_hooks(project, "codex")).trust()
    codex.path.append(AGENTS_BIN)

    assert doctor_beside(codex) == ""
    install_hooks(project, "codex", "--command", "coherence-hook")
    assert "hooks are not trusted" in doctor_beside(codex)
