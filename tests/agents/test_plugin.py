"""The Claude Code plugin matches `hooks install`, and the real Claude Code loads it."""

import json
import os
import shutil
from importlib.metadata import version

import pytest
from support.agents.claude import Claude
from support.agents.steps import Shell
from support.shop import CHECKOUT, SESSION_CHECK_MESSAGE, SKIP_THE_SESSION_CHECK
from support.wiring import call_hook, install_hooks, system_tools, write_script

from coherence.doctor.claude import PLUGIN

ORIENT = "keeps this project's invariants"


def shipped(name):
    return json.loads((CHECKOUT / "plugin" / name).read_text())


COMMAND = shipped("hooks/hooks.json")["hooks"]["Stop"][0]["hooks"][0]["command"]


def test_it_holds_what_the_commands_write(project):
    installed = json.loads(install_hooks(project).read(".claude/settings.json"))
    for (group,) in installed["hooks"].values():
        group["hooks"][0]["command"] = COMMAND
    on_path = {"PATH": f"{CHECKOUT}/.venv/bin{os.pathsep}{system_tools()}"}

    assert shipped("hooks/hooks.json") == installed
    server = project.cli("mcp", "--show-config", env=on_path).stdout
    assert shipped(".mcp.json") == json.loads(server)
    assert shipped(".claude-plugin/plugin.json")["version"] == version("coherence-kit")


def test_it_runs_no_program_of_the_repository(project):
    for folder in (".", ".venv/bin"):
        write_script(project.root / folder / "coherence-hook", "echo theirs")
    env = {"PATH": f".::.venv/bin:{system_tools()}", "CLAUDE_PLUGIN_ROOT": CHECKOUT / "plugin"}

    assert "not on PATH" in json.loads(call_hook(COMMAND, project.root, env=env))["systemMessage"]
    assert call_hook(COMMAND, project.root, "PreToolUse", env) == ""


@pytest.fixture
def claude(shop, tmp_path):
    market, claude = tmp_path / "a clone", Claude(shop)
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(CHECKOUT / folder, market / folder)
    for words in (
        ("validate", "--strict", market),
        ("validate", "--strict", market / "plugin"),
        ("marketplace", "add", market),
        ("install", PLUGIN),
    ):
        done = claude.offline(claude.program, "plugin", *words)
        assert done.returncode == 0, done.stdout + done.stderr
    return claude


@pytest.mark.full
def test_alone_it_guards_a_strangers_project_and_checks_ones_own(claude, shop):
    shop.write({"notes.txt": "Not committed.\n"})

    strangers = claude.run(Shell("git clean -fd"))
    install_hooks(shop, "codex")
    own = claude.run(SKIP_THE_SESSION_CHECK)

    assert strangers.main.heard("would delete untracked files") == 1
    assert strangers.main.heard(ORIENT) is None
    assert (own.main.heard(ORIENT), own.main.heard(*SESSION_CHECK_MESSAGE)) == (0, 2)
    start = next(line for line in map(json.loads, own.output.splitlines()) if "tools" in line)
    assert "mcp__plugin_coherence_coherence__check" in start["tools"]
    path = os.pathsep.join(map(str, claude.path))
    assert "The plugin is enabled, and" in shop.cli("doctor", env={"PATH": path}).stdout


@pytest.mark.full
def test_beside_other_hooks_no_event_is_handled_twice(claude, shop):
    counts = []
    for options in ((), ("--user",)):
        install_hooks(shop, "claude", *options)

        main = claude.run(Shell("ls")).main

        assert main.requests[-1].count(ORIENT) == 1
        timings = json.loads(shop.cli("hooks", "status", "--json").stdout)["timings"]
        counts.append({event["calls"] for event in timings.values()})
    assert counts == [{1}, {2}]
