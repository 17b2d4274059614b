import fcntl
import json

import pytest
from support.project import Project, at_a_terminal, daemons
from support.session import APP, Session

from coherence.adoption.ui.set_up import ui_changes
from coherence.hosts.registry import HOSTS
from coherence.model.problems import InputError
from coherence.removal.mcp_entries import without_entries
from coherence.removal.survey import plan_removal
from coherence.workspace.folders import data_folder, state_folder

CONFIG = "coherence.config.json"
OURS = '"coherence": {"command": "/my env/bin/coherence", "args": ["mcp"]}'
TABLE = '[mcp_servers.coherence]\ncommand = "coherence"\nargs = ["mcp"]\n'
THEIRS = {
    ".claude/settings.json": b'\xef\xbb\xbf{\r\n\t"hooks":{"Stop":[{"hooks":[{"a":1}]}]}\r\n}',
    ".claude/settings.local.json": b'{ "model" : "mine" }',
    ".gemini/settings.json": b'{\n  // Mine.\n  "theme": "dark"\n}\n',
    ".aider.conf.yml": b"model: mine",
    ".codex/config.toml": b'# Mine.\nmodel = "mine"\n',
    ".mcp.json": b'{"mcpServers": {"other": {"command": "x"}}}',
}


def contents(*folders):
    """Without git's own index, which `git status` may refresh."""
    paths = (path for folder in folders for path in folder.rglob("*"))
    return {p: p.read_bytes() for p in paths if p.is_file() and p.name != "index"}


def remove(project, user=False, purge=False):
    plan = plan_removal(project.root, user, purge)
    plan.carry_out()
    return plan


def test_install_use_and_uninstall_leaves_the_original_bytes(project, home, run):
    project.write({**APP, **THEIRS, CONFIG: {}, "lexicon.json": {"concepts": []}})
    run("decide", "Keep it", "--because", "it works")
    project.commit()
    Project(home, init=False).write(THEIRS)
    remove(project)
    before = contents(project.root, home)
    for host in HOSTS:
        run("hooks", "install", "--host", host)
    run("hooks", "install", "--user")
    run("memory", "handover", "Go on")
    run("lexicon", "--check")
    project.write({".mcp.json": THEIRS[".mcp.json"].replace(b"}}}", f"}}, {OURS}}}}}".encode())})
    (home / ".codex/config.toml").write_bytes(THEIRS[".codex/config.toml"] + f"\n{TABLE}".encode())
    Session(project).start()
    run("query", "structure")
    assert daemons(home)

    shown = run("uninstall", "--user", "--dry-run")
    assert all(f"the hooks for {host.title}" in shown for host in HOSTS.values())
    assert "Only a person" in project.cli("uninstall").stderr
    assert at_a_terminal(project, b"n", "uninstall").returncode == 1
    assert run("uninstall", "--user", "--dry-run") == shown

    assert at_a_terminal(project, b"y", "uninstall").returncode == 0
    left = contents(project.root, home)
    changed = {str(p.relative_to(home)) for p in left if left[p] != before.get(p)}
    users = {host.user_settings for host in HOSTS.values() if host.user_settings}
    assert {name for name in changed if ".state/" not in name} == {*users, ".codex/config.toml"}
    assert not daemons(home)

    assert at_a_terminal(project, b"y", "uninstall", "--user").returncode == 0
    assert contents(project.root, home) == before
    assert not (home / ".cache/coherence").exists()
    assert run("uninstall", "--user").startswith("There is nothing to remove.")


def test_what_init_ui_wrote_goes_too(project):
    theirs = {**THEIRS, "AGENTS.md": b"# Mine\r\n\r\nBe brief.", "package.json": {}}
    project.write({**theirs, CONFIG: {"ui": {"app": "."}}})
    before = contents(project.root)
    for change in list(ui_changes(project.root, ".", ["claude", "codex"])):
        change.make()
    assert "coherence-ui" in project.read("AGENTS.md")

    assert remove(project).problems == []

    assert contents(project.root) == before


def test_an_agent_may_only_look(project):
    session = Session(project)

    refusal, _ = session.begin("Bash", command="coherence uninstall --user")

    assert (
        "Only a person can uninstall" in refusal["hookSpecificOutput"]["permissionDecisionReason"]
    )
    assert session.begin("Bash", command="coherence uninstall --dry-run")[0] == {}


def test_a_dry_run_writes_nothing(project, home, run):
    project.write({**APP, CONFIG: {}})
    before = set(home.rglob("*")), contents(project.root)

    plan = json.loads(run("uninstall", "--purge", "--user", "--dry-run", "--json"))

    assert {"a spec", "the config"} <= {step["what"] for step in plan["remove"]}
    assert (set(home.rglob("*")), contents(project.root)) == before


def test_a_purge_takes_each_project_and_nothing_of_others(project, run):
    others = {"shop/a.py": "", "shop/vendor/Api.spec.md": "", "elsewhere/Page.spec.md": ""}
    others |= {"shop/.coherence/hook.secret": "x", "bank/lexicon.json": {"words": []}}
    project.write(
        others
        | {CONFIG: {"projects": ["shop", "bank"]}, f"shop/{CONFIG}": {"ignore": ["vendor"]}}
        | {"shop/S.spec.md": "", "shop/S.practice.md": "", "shop/lexicon.json": {"concepts": []}}
    )
    for folder in ("shop", "bank"):
        run("decide", "Keep it", "--because", "it works", cwd=folder)
    (work := data_folder(project.root) / "t-1/a.py").parent.mkdir()
    work.write_text("An agent's work.")

    plan = remove(project, user=True, purge=True)

    left = {str(path.relative_to(project.root)) for path in contents(project.root)}
    assert {name for name in left if not name.startswith(".git/")} == {
        *others,
        *("shop/.coherence/.gitignore", "shop/.coherence/.gitattributes"),
    }
    assert (work.exists(), plan.problems) == (True, [])


def test_a_broken_file_is_named_and_the_rest_goes(project, run):
    for host in ("claude", "codex"):
        run("hooks", "install", "--host", host)
    project.write({".codex/hooks.json": "{,"})

    plan = remove(project)

    assert [".codex/hooks.json" in problem for problem in plan.problems] == [True]
    assert not (project.root / ".claude").exists()


def test_it_waits_for_a_running_task(project):
    (folder := state_folder(project.root) / "tasks/t-1").mkdir(parents=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)

        with pytest.raises(InputError, match="coherence kill t-1"):
            remove(project)


def test_only_this_projects_server_leaves_claudes_own_file(project, home):
    servers = {"mcpServers": json.loads(f"{{{OURS}}}")}
    mine = {**servers, "projects": {str(project.root): servers, "/another": servers}}
    (home / ".claude.json").write_text(json.dumps(mine))

    remove(project)

    mine["projects"][str(project.root)] = {"mcpServers": {}}
    assert (home / ".claude.json").read_text() == json.dumps(mine)


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("a.json", f'{{"mcpServers": {{{OURS}}}}}', ""),
        (
            "a.json",
            '{"mcp": {"x": {"command": ["python", "-m", "coherence", "mcp"]}}, "a": 1}',
            '{"a": 1}',
        ),
        (
            "a.json",
            '{"servers": {"x": {"command": "uv", "args": ["run", "coherence", "mcp"]}}}',
            "",
        ),
        ("a.json", '{"mcpServers": {"coherence": {"command": "other", "args": ["mcp"]}}}', None),
        ("a.json", '{"mcp": {"x": {"command": ["npx", "@posthog/coherence", "mcp"]}}}', None),
        (
            "a.toml",
            f'{TABLE}[mcp_servers.coherence.env]\nA = "b"\n\n# Mine.\n[x]\n',
            "\n# Mine.\n[x]\n",
        ),
        ("a.toml", f"\ufeff{TABLE}[x]\n".replace("\n", "\r\n"), "\ufeff[x]\r\n"),
        ("a.toml", f'a = [\n  ["b"],\n]\n\n{TABLE}', 'a = [\n  ["b"],\n]\n'),
    ],
)
def test_a_server_is_known_by_its_command(tmp_path, name, text, left):
    (tmp_path / name).write_bytes(text.encode())

    assert without_entries(tmp_path / name) == (None if left is None else left.encode())


def test_a_server_that_cannot_be_cut_out_cleanly_is_left_to_the_user(tmp_path):
    text = '[mcp_servers]\ncoherence = { command = "coherence", args = ["mcp"] }\n'
    (tmp_path / "a.toml").write_text(text)

    with pytest.raises(InputError, match="by hand"):
        without_entries(tmp_path / "a.toml")
