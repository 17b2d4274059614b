"""The installed command finds the right installation, in any shell and from any folder."""

import json
from pathlib import Path

import pytest
from support.project import Project
from support.wiring import call_hook, write_script

from coherence.hosts.launcher import hook_command
from coherence.hosts.marks import is_ours, is_posthogs
from coherence.hosts.registry import HOSTS

CLAUDE = hook_command(HOSTS["claude"])
# In the order that they are sought, when the host starts in `linked tree/sub`.
PLACES = [
    "my home",
    "my home/bin",
    "my home/.venv/bin",
    "linked tree/sub/.venv/bin",
    "linked tree/.venv/bin",
    "linked tree/venv/bin",
    "main tree/sub/venv/bin",
    "main tree/.venv/bin",
    "on [path]",
]


def plant(folder, name):
    return write_script(folder / "coherence-hook", f'read -r event; echo "{name} $* $event"')


@pytest.mark.parametrize("link", ["absolute", "relative"])
@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("host", HOSTS)
def test_the_order_of_the_search(tmp_path, host, shell, link):
    main = Project(tmp_path / "main tree").write({"sub/a": ""}).commit()
    main.git("worktree", "add", "-qd", "../linked tree")
    if link == "relative":
        (tmp_path / "linked tree/.git").write_text("gitdir: ../main tree/.git/worktrees/linked\n")
    scripts = [plant(tmp_path / place, place) for place in PLACES]
    env = {"COHERENCE_HOME": tmp_path / "my home", "PATH": f"/absent::{tmp_path}/on [path]"}

    for place, script in zip(PLACES, scripts, strict=True):
        said = call_hook(
            hook_command(HOSTS[host]), tmp_path / "linked tree/sub", "Stop", env, shell
        )

        assert said.startswith(f'{place} {host} {{"session_id"')
        script.unlink()


@pytest.mark.parametrize("is_repository", [True, False])
def test_an_environment_above_the_project_is_never_run(tmp_path, is_repository):
    project = Project(tmp_path / "project", init=is_repository)
    plant(tmp_path / ".venv/bin", "above")

    assert call_hook(CLAUDE, project.root, "Stop", {"PATH": ""}) == ""
    plant(project.root / ".venv/bin", "own")
    assert call_hook(CLAUDE, project.root, "Stop", {"PATH": ""}).startswith("own")


def test_the_search_starts_where_claude_started_though_the_agent_has_moved(project, tmp_path):
    plant(project.root / ".venv/bin", "own")
    env = {"PATH": "", "CLAUDE_PROJECT_DIR": project.root}

    assert call_hook(CLAUDE, tmp_path, "Stop", env).startswith("own")


def test_a_virtual_environments_python_runs_in_place_of_its_script(project):
    plant(project.root / ".venv/bin", "script")
    project.write({".venv/pyvenv.cfg": ""})
    write_script(project.root / ".venv/bin/python", 'echo "$*"')

    said = call_hook(CLAUDE, project.root, "Stop", {"PATH": ""})

    assert said == "-Ic from coherence.client import main;main() claude\n"


def test_an_environment_whose_python_is_gone_is_passed_over(project, tmp_path):
    plant(project.root / ".venv/bin", "broken")
    project.write({".venv/pyvenv.cfg": ""})
    plant(tmp_path / "tools", "tool")

    assert call_hook(CLAUDE, project.root, "Stop", {"PATH": tmp_path / "tools"}).startswith("tool")


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "opencode"])
def test_without_coherence_only_a_session_start_says_anything(project, host):
    command, env = hook_command(HOSTS[host]), {"PATH": ""}
    lookalike = {"pattern": "SessionStart", "content": '{"hook_event_name":"SessionStart"}'}

    start = json.loads(call_hook(command, project.root, "SessionStart", env))

    assert list(start) == ["systemMessage"]
    assert "coherence-kit" in start["systemMessage"]
    assert call_hook(command, project.root, "PreToolUse", env, tool_input=lookalike) == ""


def test_a_release_does_not_change_the_commands():
    """Codex would revoke every user's trust, and every project's settings would drift."""
    released = json.loads((Path(__file__).parent / "released_commands.json").read_text())

    assert {name: hook_command(HOSTS[name]) for name in released} == released


@pytest.mark.parametrize(
    ("command", "owner"),
    [
        (CLAUDE, "ours"),
        (hook_command(HOSTS["codex"], "my-wrapper --quiet"), "ours"),
        ("uv run coherence-hook claude", "ours"),
        ("coherence hook Stop", "posthog"),
        ("npx --no-install @posthog/coherence@1.2 hook Stop", "posthog"),
        ('"$CLAUDE_PROJECT_DIR"/node_modules/.bin/coherence hook Stop', "posthog"),
        ('node "../coherence/src/cli.ts" hook SessionStart', "posthog"),
        ('c=node_modules/@posthog/coherence/dist/cli.js; exec node "$c" hook Stop', "posthog"),
        ('exec node "$coherence" hook Stop', "posthog"),
        ("agent-coherence-hook-client session-stop", None),
        ("agent-coherence hook Stop", None),
        ("agent-coherence-hook claude", None),
        ("lefthook hook Stop", None),
        ("/home/me/coherence/tools/audit hook Stop", None),
        ("node agent-coherence/dist/cli.js hook Stop", None),
        ("npx @posthog/coherence-extras hook Stop", None),
        ("npx @other/coherence hook Stop", None),
        ("coherence run --no-record", None),
    ],
)
def test_whose_command_it_is(command, owner):
    assert (is_ours(command), is_posthogs(command)) == (owner == "ours", owner == "posthog")
