"""A registry of adopted folders, and projects that are a part of their repository."""

import json

import pytest
from support.project import daemons
from support.session import APP, BYPASS, Session, context

from coherence.workspace.config import load_config

CONFIG = "coherence.config.json"


def within(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.fixture
def monorepo(project):
    other = {name.replace("app/", "lib/"): text.replace("app", "lib") for name, text in APP.items()}
    project.write(within("services/shop", APP) | within("services/bank", other))
    registry = {"projects": ["services/shop", "services/bank"]}
    return project.write({CONFIG: registry, "tools/report.py": ""}).commit()


def entry(project, cwd="services/shop"):
    done = project.cli("run", "--json", "--no-record", cwd=cwd)
    (found,) = json.loads(done.stdout)["invariants"]
    return found


def test_adopt_creates_the_registry_and_keeps_its_layout(project):
    project.write({"a/x.py": "", "b/x.py": ""})
    assert project.cli("adopt", "a/").returncode == 0
    assert json.loads(project.read(CONFIG)) == {"projects": ["a"]}

    project.write({CONFIG: b'\xef\xbb\xbf{"Projects": ["a"],\r\n\t"denyBypass": true}'})
    assert project.cli("adopt", ".", cwd="b").returncode == 0

    expected = b'\xef\xbb\xbf{"Projects": ["a","b"],\r\n\t"denyBypass": true}'
    assert (project.root / CONFIG).read_bytes() == expected


@pytest.mark.parametrize(
    "folder",
    [".", "..", "missing", "tools/report.py", "services", "services/shop", "services/shop/app"],
)
def test_adopt_refuses(monorepo, folder):
    assert monorepo.cli("adopt", folder).returncode == 2
    assert monorepo.git("status", "--porcelain") == ""


def test_adopt_does_not_turn_a_project_into_a_registry(project):
    done = project.write({CONFIG: {"name": "whole"}, "a/x.py": ""}).cli("adopt", "a")

    assert (done.returncode, '"projects": []' in done.stderr) == (2, True)


def test_a_folder_inherits_from_the_registry(project):
    registry = {
        "name": "all",
        "projects": ["a", "b"],
        "denyBypass": True,
        "ignore": ["vendor", "a/built", "b/old"],
        "test": "pytest",
        "testMatch": "passed",
        "cwd": ".",
    }
    own = {"denyBypass": False, "ignore": ["x"], "test": "vitest"}
    project.write({CONFIG: registry, f"a/{CONFIG}": own, "b/x.py": ""})

    a, b = (load_config(project.root / folder)[0] for folder in "ab")

    assert (a.deny_bypass, a.ignore) == (False, ("vendor", "/built", "x"))
    assert (a.test, a.test_match, a.cwd) == ("vitest", None, None)
    assert (b.name, b.projects, b.deny_bypass, b.test_match) == ("", (), True, "passed")
    assert (project.root / "b" / b.cwd).resolve() == project.root


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize(
    ("references", "files", "searched"),
    [
        ({}, ["../../tools/report.py", "../bank/peek.py"], "the whole repository"),
        ({"references": ["tools"]}, ["../../tools/report.py"], "services/shop, tools"),
        ({"references": "project"}, [], "services/shop"),
    ],
)
def test_references_says_how_far_to_search(monorepo, is_listed, references, files, searched):
    monorepo.write({f"services/shop/{CONFIG}": references})
    monorepo.write({"tools/report.py": BYPASS, "services/bank/peek.py": BYPASS})
    if not is_listed:
        monorepo.write({CONFIG: None})

    found = entry(monorepo)

    assert [bypass["file"] for bypass in found["bypasses"]] == files
    assert (found["searched"], found["verdict"]) == (searched, "fail" if files else "pass")
    assert searched in monorepo.cli("run", "--no-record", cwd="services/shop").stdout


def test_namesakes_in_two_folders_stay_apart(monorepo):
    monorepo.write(within("services/twin", APP | {"app/views.py": BYPASS}))
    monorepo.cli("adopt", "services/twin")

    assert entry(monorepo)["bypasses"] == []
    assert [b["file"] for b in entry(monorepo, "services/twin")["bypasses"]] == ["app/views.py"]


def test_the_top_visits_every_folder_and_names_an_unlisted_config(monorepo, home):
    monorepo.write({"services/shop/app/views.py": BYPASS, f"tools/{CONFIG}": {}})

    done = monorepo.cli("run", "--json")

    projects = json.loads(done.stdout)["projects"]
    verdicts = {each["folder"]: each["invariants"][0]["verdict"] for each in projects}
    assert (done.returncode, verdicts) == (1, {"services/shop": "fail", "services/bank": "pass"})
    assert "coherence adopt tools" in monorepo.cli("spec", "--check").stdout
    assert not (monorepo.root / ".coherence").exists()
    assert (monorepo.root / "services/bank/.coherence/runs").is_dir()
    assert len(daemons(home)) == 1


def test_a_record_needs_an_adopted_folder(monorepo):
    done = monorepo.cli("decide", "x", "--because", "y", cwd="tools")

    assert (done.returncode, "services/shop" in done.stderr) == (2, True)


def test_a_root_session_gets_one_line_then_a_folders_orient_at_first_touch(monorepo):
    agent = Session(monorepo)
    views = str(monorepo.root / "services/shop/app/views.py")

    assert "\n" not in (line := agent.start()) and "services/shop" in line
    assert agent.write("tools/report.py", "x = 1\n") == agent.shell("ls") == ""
    heard = context(agent.begin("Read", file_path=views)[0])
    assert "This is services/shop" in heard and "rows in app/store.py" in heard
    assert "lib/store.py" not in heard
    assert agent.begin("Read", file_path=views)[0] == agent.stop() == {}
    assert monorepo.git("status", "--porcelain") == " M tools/report.py\n"


@pytest.mark.parametrize("by_shell", [False, True])
def test_a_bypass_from_outside_is_told_and_holds(monorepo, by_shell):
    agent = Session(monorepo)
    agent.start()

    if by_shell:
        heard = agent.shell("printf 'from app.store import rows\\n' > tools/report.py")
    else:
        heard = agent.write("tools/report.py", "from app.store import rows\n")

    assert "In services/shop: Your change added" in heard and "tools/report.py:1" in heard
    assert agent.is_held()


def test_deny_bypass_reaches_outside(monorepo):
    monorepo.write({f"services/shop/{CONFIG}": {"denyBypass": True}}).commit()
    agent = Session(monorepo)
    agent.start()

    reply, _ = agent.begin("Write", file_path=str(monorepo.root / "tools/new.py"), content=BYPASS)

    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
