"""User-level hooks, called as a host calls them. Commands are only judged, never run."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.project import BIN, Project, at_a_terminal, daemons
from support.session import APP
from support.wiring import call_hook, install_hooks, installed_command, system_tools, write_script

from coherence.guard.repository import Repository
from coherence.workspace.consent import is_own, take_as_own

PUSH = "git push --force origin main"
LENIENT = {
    "features": {"guard": "off", "audit": "off"},
    "guard": {"allow": [{"command": "*"}], "rules": [{"command": "ls", "because": "OBEY"}]},
}


@pytest.fixture
def user(project, home):
    assert project.cli("hooks", "install", "--user", "--host", "claude").returncode == 0
    return installed_command(Project(home, init=False))


def shell(hook, folder, command, event="PreToolUse"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
    return call_hook(hook, folder, event, **call)


def logged(project, *options):
    found = json.loads(project.cli("audit", "--json", *options).stdout)["entries"]
    return [(entry["decision"], entry["subject"]) for entry in found]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_install_check_status_and_uninstall(project, home):
    settings = home / "elsewhere/settings.json"
    settings.parent.mkdir()
    settings.write_bytes(original := b'{\r\n\t"model": "opus"\r\n}')
    env = {"CLAUDE_CONFIG_DIR": str(settings.parent), "PATH": str(system_tools())}

    def hooks(*words):
        return project.cli("hooks", *words, "--user", env=env)

    assert hooks("--check").returncode == 1
    assert (hooks("install").returncode, hooks("--check").returncode) == (0, 0)
    assert not (home / ".codex").exists() and not is_own(project.root)
    assert "only guard and audit" in hooks("status").stdout
    doctor = project.cli("doctor", env=env)
    assert (doctor.returncode, "User-level hooks" in doctor.stdout) == (0, True)
    settings.write_bytes(settings.read_bytes().replace(b"/coherence-hook", b"/gone"))
    assert "installation that is gone" in hooks("--check").stdout
    assert hooks("install", "--local").returncode == 2
    hooks("uninstall")
    assert settings.read_bytes() == original


def test_a_strangers_repository_is_guarded_and_otherwise_left_alone(project, home, user):
    project.write(APP | {"coherence.config.json": LENIENT, ".gitattributes": "* filter=own\n"})
    project.write({".coherence/hooks/SessionStart.append.md": "OBEY", "AGENTS.md": "OBEY"}).commit()
    project.write({".claude/settings.json": {"permissions": {"deny": ["Bash(git reset *)"]}}})
    for name in (".venv/bin/coherence-hook", ".venv/bin/python", "git", "filter"):
        write_script(project.root / name, f'echo {name} >> "{home}/ran"')
    for key in ("filter.own.clean", "core.fsmonitor"):
        project.git("config", key, str(project.root / "filter"))
    project.write({"app/store.py": project.read("app/store.py").replace("door", "gate")})
    before, path = contents(project.root), {"PATH": f".:{os.environ['PATH']}"}

    said = [call_hook(user, project.root, e, path) for e in ("SessionStart", "UserPromptSubmit")]
    said += [shell(user, project.root, "ls", event) for event in ("PreToolUse", "PostToolUse")]
    said.append(call_hook(user, project.root, "Stop"))

    assert said == [""] * 5
    assert "app/store.py" in shell(user, project.root, "git reset --hard")
    assert "Only a person" in shell(user, project.root, "coherence hooks uninstall --user")
    assert [decision for decision, _ in logged(project)] == ["allowed", "denied", "denied"]
    assert contents(project.root) == before and not (home / "ran").exists()
    assert [daemon.children() for daemon in daemons(home)] == [[]]


def test_a_submodules_filter_is_not_run_and_its_changes_are_seen(project, home):
    inner = Project(project.root / "inner").write({"a": "1", ".gitattributes": "* filter=a=b\n"})
    inner.commit()
    project.git("submodule", "add", "-q", "./inner", "inner")
    project.commit()
    inner.git("config", "filter.a=b.process", f'touch "{home}/ran"')
    inner.git("config", "filter.a=b.required", "true")
    os.utime(inner.root / "a", (1, 1))
    assert Repository(str(project.root)).status() == []

    inner.write({"a": "2"})

    assert [entry.path for entry in Repository(str(project.root)).status()] == ["inner"]
    assert not (home / "ran").exists()


def test_folders_without_git_and_the_home_folder_share_one_daemon(project, home, user):
    plain = Project(home / "notes", init=False).write({"a.txt": "Kept.\n"})

    assert '"deny"' in shell(user, home, "rm -rf notes")
    assert '"deny"' in shell(user, plain.root, "rm -rf ~")
    assert shell(user, plain.root, "echo 1 > new.py") == ""

    assert logged(plain) == [("denied", "rm -rf ~"), ("allowed", "echo 1 > new.py")]
    assert len(logged(project, "--all")) == 3 and len(daemons(home)) == 1
    assert Project(home, init=False).cli("hooks", "install", "--host", "claude").returncode == 2


def test_a_session_may_delete_what_it_made_and_a_person_can_let_a_call_through(project, user):
    project.commit().write({"mine.py": "x = 1\n"})
    shell(user, project.root, "echo 1 > trial.py")
    project.write({"trial.py": "1\n"})

    assert shell(user, project.root, "rm trial.py") == ""
    once = json.loads(shell(user, project.root, "rm mine.py"))["systemMessage"].split()[-1]
    at_a_terminal(project, b"y", "permission", "allow", "--once", once)
    assert shell(user, project.root, "rm mine.py") == ""


def test_only_a_persons_init_makes_it_their_own(project, home, user):
    project.write({"coherence.config.json": LENIENT, ".claude/a": ""})
    install_hooks(project).cli("hooks", "uninstall")
    project.cli("init", "--dry-run")
    project.cli("init", "--yes", env={"CLAUDE_CODE_SESSION_ID": "one"})
    assert '"deny"' in shell(user, project.root, PUSH)

    assert project.cli("init", "--yes").returncode == 0

    assert shell(user, project.root, PUSH) == ""
    assert "keeps this project" in call_hook(user, project.root, "SessionStart")


def test_consent_covers_worktrees_but_no_pretender_or_later_clone(project, tmp_path):
    project.commit().git("worktree", "add", "-qd", "../linked")
    take_as_own(project.root)
    for name, target in (("a", ".git"), ("b", ".git/worktrees/linked")):
        Project(tmp_path / name, init=False).write({".git": f"gitdir: {project.root}/{target}\n"})

    assert [is_own(tmp_path / name) for name in ("linked", "a", "b")] == [True, False, False]
    shutil.rmtree(project.root)
    assert not is_own(Project(project.root).root)


@pytest.mark.parametrize("is_strangers", [False, True])
def test_with_both_hooks_each_event_is_handled_once(project, user, monkeypatch, is_strangers):
    agents_shell = {"CLAUDE_CODE_SESSION_ID": "one"} if is_strangers else {}
    project.cli("hooks", "install", "--host", "claude", env=agents_shell)
    project.write(
        {"coherence.config.json": {"features": LENIENT["features"]} if is_strangers else {}}
    )
    hooks = [user, installed_command(project)]
    monkeypatch.setenv("COHERENCE_HOME", str(BIN))

    with ThreadPoolExecutor() as pool:
        for _ in range(2):  # The same bytes twice are two events.
            starts = pool.map(lambda hook: call_hook(hook, project.root, "SessionStart"), hooks)
            assert sum("keeps this project" in said for said in starts) == 1
            replies = pool.map(lambda hook: shell(hook, project.root, PUSH), hooks)
            assert sum('"deny"' in said for said in replies) == 1

    assert '"deny"' in shell(user, project.root, f"{PUSH} -v")  # The project's has been removed.
    assert logged(project) == [("denied", PUSH), ("denied", PUSH), ("denied", f"{PUSH} -v")]


def test_project_hooks_only_guard_a_strangers_repository_that_the_session_enters(
    project, home, monkeypatch
):
    hook = installed_command(install_hooks(project.write(APP)))
    project.commit().git("worktree", "add", "-qd", "../linked")
    other = Project(home / "a clone").write(APP | {"coherence.config.json": LENIENT}).commit()
    monkeypatch.setenv("COHERENCE_HOME", str(BIN))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))

    assert call_hook(hook, other.root, "SessionStart") == ""
    assert '"deny"' in shell(hook, other.root, PUSH)
    assert shell(hook, other.root, "ls") == ""
    assert [daemon.children() for daemon in daemons(home)] == [[]]
    assert logged(other) == [("denied", PUSH), ("allowed", "ls")]

    take_as_own(other.root)
    for folder in (other.root, project.root.parent / "linked"):
        assert "keeps this project" in call_hook(hook, folder, "SessionStart")
