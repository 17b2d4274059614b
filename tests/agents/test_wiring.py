"""The real CLIs load what `hooks install` writes."""

import json

import pytest
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.agents.steps import Create, Delegate, Shell
from support.project import Project
from support.wiring import install_hooks, system_tools, write_script

from coherence.hosts.registry import HOSTS


@pytest.mark.parametrize("folder", [".", "sub folder"])
@pytest.mark.parametrize("agent", [Claude, Codex])
def test_each_event_arrives_exactly_once(project, home, agent, folder):
    install_hooks(project.write({"sub folder/a": ""}), agent.host).commit()
    write_script(project.root / ".venv/bin/coherence-hook", 'cat > "$HOME/event-$$"')

    agent(project, folder).trust().run(Shell("exit 3"), Delegate((Create("b", "b\n"),)))

    events = [HOSTS[agent.host].read(path.read_bytes()) for path in home.glob("event-*")]
    assert {event.name for event in events} == set(HOSTS[agent.host].events)
    assert len({(event.name, event.call) for event in events}) == len(events)


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_a_teammate_without_coherence_is_not_hindered(project, agent):
    teammate = agent(install_hooks(project, agent.host)).trust()
    teammate.path = [system_tools()]

    session = teammate.run(Create("a", "a\n"), Shell("cat a > b"))

    assert project.read("b") == "a\n"
    assert len(session.main.requests) == 3
    assert session.main.heard("Coherence is not installed") is None


def test_a_teammate_without_coherence_sees_one_line(project):
    teammate = Claude(install_hooks(project))
    teammate.path = [system_tools()]

    stream = map(json.loads, teammate.run(Shell("true")).output.splitlines())

    shown = [line["output"] for line in stream if line.get("subtype") == "hook_response"]
    (said,) = filter(None, shown)
    assert "Coherence is not installed" in json.loads(said)["systemMessage"]


@pytest.mark.parametrize("folder", [".", "sub"])
def test_claude_installed_from_a_linked_worktree_starts_once(project, home, tmp_path, folder):
    project.write({"sub/a": ""}).commit().git("worktree", "add", "-qd", "../linked")
    write_script(project.root / ".venv/bin/coherence-hook", 'cat >> "$HOME/events"')
    linked = install_hooks(Project(tmp_path / "linked", init=False))

    Claude(linked, folder).run()

    assert (home / "events").read_text().count('"SessionStart"') == 1
    assert ".claude" not in project.git("status", "--porcelain")
