"""`coherence rules`, what the real Claude Code makes of its entries, and what the hook does."""

import json

import pytest
from support.agents.claude import Claude
from support.agents.steps import Call, Create, Shell
from support.session import Session

from coherence.hosts.permissions import denying
from coherence.model import events

SETTINGS, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
TEN = """
    # Shop

    - Use rg, not grep.
    - Never sudo.
    - Do not use `python -c`.
    - Never force push.
    - Never run `git reset --hard`.
    - `terraform destroy` is forbidden.
    - Use pnpm instead of npm.
    - Prefer uv over pip.
    - Never read `.env`.
    - Don't edit migrations/
    - Do not edit `app/[id]/(old)/`.
    - Always write the test first.
    - Never run `git rebase` unless asked.
    """
SUDO = {"CLAUDE.md": "Never use sudo.\n"}


def report(project, *options, cwd="."):
    done = project.cli("rules", "--json", *options, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_it_shows_each_entry_beside_its_sentence_and_writes_nothing_unasked(project):
    project.write({"CLAUDE.md": TEN, "app/[id]/(old)/page.tsx": ""}).commit()
    printed = project.cli("rules", cwd="app").stdout
    assert "CLAUDE.md:4 «Never sudo.»\n    + Bash(sudo *)\n" in printed
    assert "unless asked.» (it has a condition or an exception)" in printed
    found = report(project)
    assert [rule["line"] for rule in found["rules"]] == list(range(3, 14))
    assert [rule["line"] for rule in found["prose"]] == [14, 15]
    assert project.git("status", "--porcelain") == ""


def test_applying_keeps_every_other_byte_and_is_done_once(project):
    before = (
        b'\xef\xbb\xbf{\r\n\t"model" :  "x",\r\n\t"permissions": {\r\n\t\t"allow": ["Bash(ls)"],'
        b'\r\n\t\t"deny": [\r\n\t\t\t"Bash(grep:*)"\r\n\t\t]\r\n\t}\r\n}'
    )
    project.write({SETTINGS: before, "AGENTS.md": "Never use sudo or grep.\n"})
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    first = report(project, "--apply")
    assert (first["new"], len(first["rules"])) == (["Bash(sudo *)"], 1)
    assert report(project, "--apply")["new"] == []
    after = before.replace(b':*)"', b':*)",\r\n\t\t\t"Bash(sudo *)"')
    assert (project.root / SETTINGS).read_bytes() == after


@pytest.mark.parametrize("text", ['{"a": 1,}', '{"permissions": []}', '{"permissions":{"deny":1}}'])
def test_settings_that_cannot_be_used_are_named_and_kept(project, text):
    done = project.write({**SUDO, SETTINGS: text}).cli("rules", "--apply")
    assert (done.returncode, project.read(SETTINGS)) == (2, text)
    assert f"{SETTINGS}:1" in done.stderr


def test_personal_rules_stay_out_of_the_teams_settings(project):
    personal = {"CLAUDE.local.md": "Never use `vim`.\n", ".gitignore": "CLAUDE.local.md\n"}
    imported = {"CLAUDE.md": "@docs/rules.md\n", "docs/rules.md": "Never use sudo.\n"}
    project.write(personal | imported)
    assert report(project, "--apply")["new"] == ["Bash(sudo *)"]
    project.commit()
    report(project, "--apply", "--local")
    assert json.loads(project.read(LOCAL)) == {"permissions": {"deny": ["Bash(vim *)"]}}
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_an_editor_on_windows_saves_it(project, encoding):
    project.write({"Claude.md": "# Rules\r\n\r\n-\tDon\u2019t use sudo.  \r\n".encode(encoding)})
    assert report(project)["new"] == ["Bash(sudo *)"]


def test_claude_code_denies_what_was_applied_and_nothing_else(project, tmp_path):
    files = {".env": "A=1\n", ".env.example": "A=\n", "shop/migrations/0001.py": "a = 1\n"}
    project.write({"CLAUDE.md": TEN, "app/[id]/(old)/page.tsx": "", **files}).commit()
    entries = report(project, "--apply")["new"]
    claude, ran = Claude(project), tmp_path / "ran"
    # Stand-ins, which note that they ran and do nothing else.
    claude.path.insert(0, tmp_path / "bin")
    (tmp_path / "bin").mkdir()
    for name in ("grep", "rg", "sudo", "python3", "git", "terraform", "npm", "pnpm", "pip", "uv"):
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "{name} $*" >> {ran}\n')
        (tmp_path / "bin" / name).chmod(0o755)
    refused = [
        *("grep -r total .", "sudo true", "python3 -c pass", "git push --force", "git push o m -f"),
        *("git push o +m", "git reset HEAD --hard", "terraform destroy", "npm install"),
        *("pip install a", "python3 -m pip install a", "cat .env", "true && A=1 npm ci"),
    ]
    allowed = [
        *("python3 a.py -c b", "git push o a-fix", "git reset --soft HEAD", "terraform plan"),
        *("pnpm install", "uv pip install a", "uv run python3 -c pass"),
    ]
    reads = [Call("Read", {"file_path": str(project.root / name)}) for name in files]
    writes = [Create(f"{at}/new.py", "") for at in ("shop/migrations", "app/[id]/(old)", "shop")]

    session = claude.run(*map(Shell, refused + allowed), *reads, *writes)

    lines = [json.loads(line) for line in session.output.splitlines()]
    results = [
        part for line in lines if line["type"] == "user" for part in line["message"]["content"]
    ]
    is_denied = [bool(each.get("is_error")) and "denied" in each["content"] for each in results]
    in_shell = [True] * len(refused) + [False] * len(allowed)
    assert is_denied == [*in_shell, True, False, False, True, True, False]
    assert [line for line in ran.read_text().splitlines() if line in refused + allowed] == allowed
    assert list(project.root.rglob("new.py")) == [project.root / "shop/new.py"]
    root = str(project.root)
    ours = [bool(denying(entries, events.Shell(line), root, root)) for line in refused + allowed]
    assert ours == in_shell


def test_a_denied_call_gets_no_note_and_the_note_is_not_lost(project):
    files = {"CLAUDE.md": "Never run `terraform destroy`.\n", "plan.md": "one\n"}
    project.write({**files, "coherence.config.json": {}}).commit()
    report(project, "--apply")
    agent = Session(project)
    agent.shell("cat plan.md")
    project.write({"plan.md": "two\n"})

    assert agent.begin("Bash", command="true && terraform destroy -help")[0] == {}
    assert "plan.md was changed" in str(agent.begin("Bash", command="terraform plan")[0])


def test_the_guard_still_refuses_but_offers_no_pass_that_could_not_help(project):
    files = {"CLAUDE.md": "Never run `git reset --hard`.\n", "coherence.config.json": {}}
    project.write({**files, "app.py": "a = 1\n"}).commit().write({"app.py": "a = 2\n"})
    agent = Session(project)
    assert "permission allow" in str(agent.begin("Bash", command="git reset --hard")[0])
    report(project, "--apply")

    reply = agent.begin("Bash", command="git reset --hard")[0]
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "Bash(git reset --hard *)" in str(reply) and "permission allow" not in str(reply)
    assert "systemMessage" not in reply
