"""The real CLIs, with user-level hooks in the test's own home."""

import json

import pytest
from support.agents.agent import AGENTS_BIN
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.agents.steps import Shell
from support.project import BIN, Project
from support.session import APP
from support.wiring import install_hooks


def trusted(agent, project):
    """Codex is not asked to trust the folder: user-level hooks must not need that."""
    done = project.cli("hooks", "install", "--user", "--host", agent.host)
    assert done.returncode == 0, done.stderr
    if isinstance(agent, Codex):
        agent.trust_hooks()
    return agent


def logged(project):
    found = json.loads(project.cli("audit", "--json").stdout)["entries"]
    return [(entry["host"], entry["decision"], entry["subject"]) for entry in found]


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_repository_that_was_never_adopted_is_guarded(project, kind):
    project.write(APP | {"coherence.config.json": {"features": {"guard": "off"}}}).commit()
    project.write({"app/notes.txt": "Not committed.\n"})

    main = trusted(kind(project, "app"), project).run(Shell("git clean -fd")).main

    assert main.heard("would delete untracked files", "notes.txt") == 1
    assert main.heard("keeps this project") is None
    assert project.git("status", "--porcelain") == "?? app/notes.txt\n"
    assert logged(project) == [(kind.host, "denied", "git clean -fd")]


def test_the_home_folder_is_guarded(home):
    folder = Project(home, init=False).write({"papers/a.txt": "Kept.\n"})

    trusted(Claude(folder), folder).run(Shell("rm -r papers"))

    assert folder.read("papers/a.txt") == "Kept.\n"
    assert logged(folder) == [("claude", "denied", "rm -r papers")]


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_with_project_hooks_too_nothing_is_handled_twice(project, kind):
    install_hooks(project.write(APP), kind.host).commit().write({"notes.txt": "Not committed.\n"})

    main = trusted(kind(project), project).trust().run(Shell("ls"), Shell("git clean -fd")).main

    assert json.dumps(main.requests[-1]).count("keeps this project's invariants") == 1
    assert logged(project) == [(kind.host, "allowed", "ls"), (kind.host, "denied", "git clean -fd")]
    timings = json.loads(project.cli("hooks", "status", "--json").stdout)["timings"]
    assert {event["calls"] for event in timings.values()} == {1}


def test_doctor_asks_codex_whether_it_trusts_them(project):
    codex = Codex(project)
    codex.path.append(AGENTS_BIN)
    project.cli("hooks", "install", "--user", "--host", "codex")
    assert "not trusted" in codex.offline(BIN / "coherence", "doctor").stdout

    codex.trust_hooks()

    done = codex.offline(BIN / "coherence", "doctor")
    assert (done.returncode, "Codex trusts the hooks" in done.stdout) == (0, True)
