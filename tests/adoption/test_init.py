"""`coherence init` sets a project up, and writes nothing that was not asked for."""

import json

import pytest
from support.project import BIN, Project, at_a_terminal
from support.wiring import call_hook, installed_command, system_tools, write_script

RULE = "app/db.py:engine"
APP = {
    "app/__init__.py": "",
    "app/db.py": """
        import sqlalchemy as sa

        engine = sa.create_engine("sqlite://")

        def session():
            return engine.begin()
    """,
    "app/views.py": """
        from flask import Flask
        from app.db import session

        site = Flask(__name__)

        @site.get("/orders")
        def orders():
            return session()
    """,
    "tests/test_views.py": "def test_orders():\n    assert True\n",
}


@pytest.fixture(autouse=True)
def no_agents(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{system_tools()}:{BIN}")


@pytest.fixture
def app(project):
    return project.write(APP).commit()


def init(project, *arguments, cwd="."):
    done = project.cli("init", "--json", *arguments, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def written(project):
    lines = project.git("status", "--porcelain", "--ignored", "-uall").splitlines()
    return sorted(line[3:] for line in lines)


def test_a_dry_run_surveys_and_writes_nothing_whatever_else_is_given(app):
    web = {
        "web/package.json": {"scripts": {"test": "vitest"}},
        "web/a.test.ts": "test();",
        "web/A.vue": "",
    }
    app.write({**web, "CLAUDE.md": ""}).commit()
    write_script(system_tools() / "codex", "exit 1")

    found = init(app, "--dry-run", "--yes", "--accept", RULE, cwd="app")

    assert written(app) == []
    assert (found["languages"], found["unread"]) == ({"python": 4, "typescript": 1}, {".vue": 1})
    runners = [(each["runner"], each["folder"]) for each in found["tests"]]
    assert runners == [("pytest", "."), ("vitest", "web")]
    assert found["hosts"] == {"claude": "CLAUDE.md", "codex": "`codex` on PATH"}
    assert found["components"] == [{"folder": "app", "files": 3}]
    assert found["entrances"] == [{"framework": "flask", "kind": "route", "count": 1}]
    assert [change["written"] for change in found["changes"]] == [False] * 3


def test_yes_sets_up_accepts_no_rule_and_changes_nothing_the_second_time(app):
    first = app.cli("init", "--yes", "--host", "codex")

    assert written(app) == [".codex/hooks.json", "coherence.config.json"]
    assert RULE in first.stdout
    assert "trust the hooks" in first.stdout.partition("What stays manual:")[2]
    assert app.commit().cli("spec", "--check").returncode == 0
    assert init(app, "--yes")["changes"] == written(app) == []


def test_an_accepted_rule_is_checked_told_to_agents_and_accepted_only_once(app):
    (accepted,) = init(app, "--yes", "--host", "claude", "--accept", RULE)["accepted"]

    assert [app.cli(*c).returncode for c in (["spec", "--check"], ["run", "--no-record"])] == [0, 0]
    assert "door to engine" in call_hook(installed_command(app), app.root)
    spec = app.read(accepted["file"])
    assert init(app, "--accept", RULE)["accepted"] == init(app, "--dry-run")["proposals"] == []
    assert app.read(accepted["file"]) == spec
    app.write({"app/report.py": "from app.db import engine\n"})
    assert "app/report.py:1" in app.cli("run", "--no-record").stdout


def test_what_is_there_keeps_its_bytes(app):
    spec = b"\xef\xbb\xbf# App\r\n\r\nServes orders.\r\n"
    config = '{ "chokepointFrom": "outside the component" }'
    app.write({"coherence.config.json": config, "app/App.spec.md": spec})
    app.cli("hooks", "install", "--host", "codex", "--command", "my-hook")
    app.commit()

    init(app, "--yes", "--accept", RULE)

    assert written(app) == ["app/App.spec.md"]
    assert (app.root / "app/App.spec.md").read_bytes().startswith(spec)
    # Its evidence was gathered everywhere, so the config's narrower default must not apply.
    app.write({"app/report.py": "from app.db import engine\n"})
    assert "app/report.py:1" in app.cli("run", "--no-record").stdout


@pytest.mark.parametrize(
    ("files", "arguments", "complaint"),
    [
        pytest.param({}, [], "Add --yes", id="nobody-to-ask"),
        pytest.param({}, ["--yes", "--accept", "app/db.py:engin"], RULE, id="unknown-rule"),
        pytest.param({"coherence.config.json": "{,"}, ["--yes"], "Mend", id="broken-config"),
        pytest.param({".claude/settings.json": "{,"}, ["--yes"], "JSON", id="broken-settings"),
        pytest.param({"Top.spec.md": "# Top\n"}, ["app", "--yes"], "Top.spec", id="stranded-spec"),
    ],
)
def test_a_refusal_writes_nothing(app, files, arguments, complaint):
    done = app.write(files).commit().cli("init", *arguments)

    assert (done.returncode, complaint in done.stderr, written(app)) == (2, True, []), done.stderr


def test_the_home_folder_gets_no_hooks(home):
    done = Project(home, init=False).cli("init", "--yes", "--host", "claude")

    assert (done.returncode, (home / ".claude").exists()) == (2, False)


@pytest.mark.parametrize(
    ("keys", "files"),
    [
        pytest.param(b"\n", ["coherence.config.json"], id="defaults"),
        pytest.param(b"n\ny", ["Project.spec.md"], id="only-the-rule"),
    ],
)
def test_a_person_is_asked_about_the_set_up_and_each_rule(app, keys, files):
    assert at_a_terminal(app, keys, "init").returncode == 0
    assert written(app) == files


def test_one_folder_is_adopted_and_a_bypass_outside_it_is_evidence(project):
    callers = {f"svc/app/job{n}.py": "from app.db import session\nsession()\n" for n in range(3)}
    project.write({f"svc/{name}": text for name, text in APP.items()} | callers)
    project.write({"svc/pyproject.toml": "", "tools/dump.py": "from app.db import engine\n"})

    found = init(project.commit(), "svc", "--yes", "--accept", RULE)

    assert written(project) == ["coherence.config.json", "svc/Svc.spec.md"]
    assert json.loads(project.read("coherence.config.json")) == {"projects": ["svc"]}
    assert [site["file"] for site in found["proposals"][0]["bypasses"]] == ["../tools/dump.py"]
    assert init(project, "svc", "--yes")["changes"] == []


def test_the_rules_of_another_checker_are_carried_over(app):
    modules = '[[modules]]\npath = "app"\ndepends_on = []\n[[modules]]\npath = "lib"\n'
    app.write({"tach.toml": f'source_roots = ["."]\n{modules}', "lib/__init__.py": ""}).commit()

    assert init(app, "--yes")["checkers"] == {"tach": ["tach.toml"]}

    assert "depends on: nothing" in app.read("app/App.spec.md")
    assert init(app, "--yes")["changes"] == []


def test_the_manual_is_printed_by_topic_or_by_link(project):
    topics = [each["topic"] for each in json.loads(project.cli("docs", "--json").stdout)["topics"]]
    unknown = project.cli("docs", "spec")

    assert {"adopting", "specs"} <= set(topics)
    assert project.cli("docs", "specs.md#states").stdout.startswith("# Specs\n")
    assert (unknown.returncode, "specs" in unknown.stderr) == (2, True)
    assert project.cli("docs", "../README").returncode == 2
