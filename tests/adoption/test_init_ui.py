"""`coherence init --ui` on a project that has an application."""

import json
import os
import subprocess
import tomllib

import pytest
from support.project import BIN, at_a_terminal
from support.wiring import system_tools, write_script

from coherence.adoption.ui import browser, guidance, servers
from coherence.adoption.ui.set_up import ui_changes
from coherence.edits.pixels import browser as pixels
from coherence.model.problems import InputError
from coherence.removal.survey import plan_removal

CODEX = '# Mine.\nmodel = "m"\n\n[mcp_servers.docs] # Kept.\ncommand = "docs"\n'
MCP = '{\n\t"mcpServers": {\n\t\t"docs": {"command": "docs"}\n\t}\n}'


def vite(folder="."):
    return {
        f"{folder}/package.json": {"devDependencies": {"vite": "8"}},
        f"{folder}/index.html": "",
    }


def contents(project):
    paths = (p for p in project.root.rglob("*") if p.is_file() and ".git" not in p.parts)
    return {path.relative_to(project.root).as_posix(): path.read_bytes() for path in paths}


def turn_on(project, *arguments, **options):
    done = project.cli("init", "--ui", "--json", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def make(root, hosts=("claude", "codex")):
    for change in list(ui_changes(root, ".", hosts)):
        change.make()


def test_it_writes_each_part_once_and_a_dry_run_writes_nothing(project):
    before = contents(project.write(vite()))

    planned = turn_on(project, "--dry-run")
    assert contents(project) == before
    first, written = turn_on(project), contents(project)
    again = turn_on(project)

    assert {file for row in planned["changes"] for file in row["files"]} == {*written} - {*before}
    assert not any(row["written"] for row in planned["changes"])
    assert (again["changes"], contents(project)) == ([], written)
    assert os.access(first["browser"], os.X_OK)
    assert json.loads(written["coherence.config.json"])["ui"] == {"app": "."}
    settings = json.loads(written[".claude/settings.json"])
    assert settings["agent"] == "coherence-ui" and "PreToolUse" in settings["hooks"]
    codex = tomllib.loads(project.read(".codex/config.toml"))["mcp_servers"]["coherence"]
    assert codex["tool_timeout_sec"] >= 600
    for name in ("AGENTS.md", guidance.DEFINITION):
        assert b"verdict verbatim" in written[name]
    for place in (project.root, BIN.parent):
        assert not any(bytes(place) in content for content in written.values())


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(lambda text: text, id="clean"),
        pytest.param(lambda text: "\ufeff" + text.replace("\n", "\r\n"), id="bom-crlf"),
        pytest.param(str.rstrip, id="no-last-line-break"),
    ],
)
def test_the_users_text_is_kept_and_removal_gives_it_back(project, saved):
    own = {".mcp.json": MCP, ".codex/config.toml": CODEX, "AGENTS.md": "# Mine\n\nBe kind.\n"}
    own = {name: saved(text).encode() for name, text in own.items()}
    project.write(vite() | own)

    make(project.root)
    written = contents(project)
    assert not list(ui_changes(project.root, ".", ("claude", "codex")))
    plan_removal(project.root, for_user=False, purge=False).carry_out()

    assert all(written[name].startswith(own[name]) for name in ("AGENTS.md", servers.CODEXS))
    assert set(json.loads(written[".mcp.json"])["mcpServers"]) == {"docs", "coherence"}
    assert {name: contents(project)[name] for name in own} == own
    assert not (project.root / ".claude").exists()


def test_running_again_updates_what_is_ours_and_keeps_what_was_added(project):
    make(project.write(vite()).root)
    fresh = contents(project)
    added = {
        servers.CODEXS: fresh[servers.CODEXS].replace(b"1800", b"4000") + b"\n# Next.\n[tui]\n",
        ".mcp.json": fresh[".mcp.json"].replace(b'"command"', b'"env": {"A": "b"}, "command"'),
        "AGENTS.md": b"Before.\n" + fresh["AGENTS.md"] + b"After.\n",
    }
    wanted = fresh | added
    for name in (*added, guidance.DEFINITION, ".codex/hooks.json"):
        older = wanted[name].replace(b"verbatim", b"roughly").replace(b"set -f;", b"")
        assert older != wanted[name]
        project.write({name: older})

    make(project.root)

    assert contents(project) == wanted


@pytest.mark.parametrize("file", [".claude/settings.json", "../home/.claude/settings.json"])
def test_a_default_agent_a_definition_and_a_server_of_the_users_stay(project, file):
    own = {
        guidance.DEFINITION: b"Mine.",
        ".mcp.json": MCP.replace('"docs":', '"coherence":').encode(),
    }
    project.write(vite() | own | {file: {"agent": "reviewer"}})

    manual = " ".join(turn_on(project, "--host", "claude")["manual"])

    assert {name: contents(project)[name] for name in own} == own
    assert json.loads(project.read(".claude/settings.json")).get("agent") in ("reviewer", None)
    assert "«reviewer» was kept" in manual and "in .mcp.json was kept" in manual
    assert not (project.root / ".codex").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".mcp.json", b'{"mcpServers": {,}}'),
        (".mcp.json", b'{"mcpServers": []}'),
        (".codex/config.toml", b"[broken"),
        (".codex/config.toml", b'mcp_servers = { docs = { command = "docs" } }\n'),
        ("AGENTS.md", b"<!-- coherence-ui:begin -->\nMy notes.\n"),
        ("AGENTS.md", "Notes".encode("utf-16")),
    ],
)
def test_a_file_that_cannot_take_it_is_named_before_anything_is_written(project, name, content):
    before = contents(project.write(vite() | {name: content}))

    with pytest.raises(InputError, match=name):
        make(project.root)

    assert contents(project) == before


def test_in_a_monorepo_it_finds_the_application_or_asks(project):
    library = {"packages/kit/package.json": {"devDependencies": {"vite": "8"}}}
    project.write(vite("apps/shop") | library)
    assert turn_on(project, "--dry-run")["app"] == "apps/shop"

    refused = project.write(vite("apps/admin")).cli("init", "--ui")
    assert refused.returncode == 2 and "apps/admin, apps/shop" in refused.stderr
    assert turn_on(project, "--dry-run", cwd="apps/admin")["app"] == "apps/admin"

    assert at_a_terminal(project, b"2\ny", "init", "--ui").returncode == 0
    assert json.loads(project.read("coherence.config.json"))["ui"] == {"app": "apps/shop"}


def test_another_kind_of_application_must_be_named(project):
    refused = project.write({"web/site.py": ""}).cli("init", "--ui")

    assert refused.returncode == 2 and "--app" in refused.stderr
    assert "`ui.serve`" in turn_on(project, "--app", "web")["manual"][0]


def test_an_adopted_folder_gets_a_server_of_its_own_from_the_projects_environment(project):
    turn_on(project.write(vite("apps/the shop")), "apps/the shop")
    write_script(project.root / ".venv/bin/coherence", 'printf "%s|" "$@"')
    entry = json.loads(project.read(".mcp.json"))["mcpServers"]["coherence-apps-the-shop"]

    said = subprocess.check_output(
        [entry["command"], *entry["args"]], cwd=project.root / "apps", env={"PATH": system_tools()}
    )

    assert said.decode() == f"mcp|{project.root}/apps/the shop|"
    assert json.loads(project.read("apps/the shop/coherence.config.json")) == {"ui": {"app": "."}}


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_missing_browser_is_installed_or_its_command_given(monkeypatch, tmp_path, is_installed):
    monkeypatch.setattr(pixels, "_PLACES", ())
    monkeypatch.setenv("PATH", str(system_tools()))
    program = tmp_path / "home/.cache/ms-playwright/chromium-1/chrome-linux64/chrome"
    monkeypatch.setattr(
        browser, "install_browser", lambda: is_installed and write_script(program, "")
    )

    assert browser.provide_browser(False, print)[0] is None
    found, lack = browser.provide_browser(True, print)

    assert found == (program if is_installed else None)
    assert ("playwright install chromium" in lack) is not is_installed
