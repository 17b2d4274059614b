import json
import shutil

import pytest
from support.project import daemons
from support.rules import spec
from support.session import APP, BYPASS


def test_a_bypass_shows_its_line_and_the_reason(project):
    done = project.write({**APP, "app/views.py": BYPASS}).cli("run", cwd="app")

    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "fail     ./rule 0 (broken, requirement)",
        "  app/views.py:4: view bypasses the chokepoint of rows in app/store.py",
        "      return store.rows",
        "  Why: the door checks",
        "  Fix: go through door, or escalate to a person.",
        "",
        "1 broken.",
    ]


def test_json_is_the_record_that_is_stored(project):
    project.write({**APP, "App.spec.md": spec(("rows", "door", "kinds: none"))}).commit()

    done = project.cli("run", "--json", "--session", "s1", "--agent", "tester")

    record = json.loads(done.stdout)
    (stored,) = project.root.glob(".coherence/runs/s1*.jsonl")
    assert (done.returncode, json.loads(stored.read_text())) == (0, record)
    assert (record["agent"], record["dirty"]) == ("tester", False)
    assert record["instrument"] == {"language": "python", "server": "cold"}
    (entry,) = record["invariants"]
    wanted = {"verdict": "pass", "state": "invariant", "bypasses": [], "possible": []}
    assert {key: entry[key] for key in wanted} == wanted
    assert json.loads(project.cli("run", "--json").stdout)["instrument"]["server"] == "warm"


def test_no_record_and_no_server_leave_nothing_behind(project, home):
    done = (
        project.write(APP)
        .commit()
        .cli("run", str(project.root), "--no-record", "--no-server", cwd="..")
    )

    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "1 verified.")
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert daemons(home) == []


def test_status_reads_the_record_and_checks_nothing(project):
    project.write({**APP, "app/views.py": BYPASS})
    assert project.cli("run", "--status").stdout.startswith("not run")
    project.cli("run")

    done = project.write(APP).cli("run", "--status")

    assert done.returncode == 1
    assert "app/views.py:4: view" in done.stdout
    (row,) = json.loads(project.cli("run", "--status", "--json").stdout)["invariants"]
    assert row["latest"][0]["entry"]["verdict"] == "fail"


def test_one_invariant_by_name(project):
    rules = spec(("rows", "door"), ("door", "view in views.py"))
    project.write({**APP, "App.spec.md": rules, "app/more.py": BYPASS})

    assert project.cli("run", "--invariant", "rule 1").returncode == 0
    assert project.cli("run", "--invariant", "./rule 0").returncode == 1
    unknown = project.cli("run", "--invariant", "rules 1")
    assert unknown.returncode == 2
    assert "Did you mean «rule 1»?" in unknown.stderr


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"App.spec.md": APP["App.spec.md"].replace("protects", "protcts")}, "App.spec.md:7"),
        ({"coherence.config.json": "{"}, "coherence.config.json:1"),
        ({"coherence.config.json": {"pythonEnvironment": "gone"}}, "not an environment"),
        ({".git/index": b"damaged"}, "git ls-files failed"),
    ],
)
def test_a_check_that_could_not_run_fails_with_its_cause(project, files, cause):
    done = project.write(APP).write(files).cli("run", "--no-record")

    assert done.returncode == 1
    assert cause in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_without_a_typescript_server_only_its_rules_are_not_run(project, home, tmp_path):
    (home / ".cache/coherence/typescript").unlink()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    rules = spec(("rows", "door"), ("key", "gate"))
    project.write({**APP, "App.spec.md": rules, "a.ts": "export let key, gate;\n"})

    done = project.cli("run", "--json", env={"PATH": str(tmp_path / "bin")})

    assert done.returncode == 1
    assert [entry["verdict"] for entry in json.loads(done.stdout)["invariants"]] == [
        "pass",
        "not run",
    ]
    assert "needs npm" in done.stderr


def test_a_file_added_against_the_ignore_rules_is_seen_by_a_warm_daemon(project):
    project.write({**APP, ".gitignore": "made/\n", "made/use.py": BYPASS})
    assert project.cli("run").returncode == 0

    project.git("add", "--force", "made/use.py")

    assert "made/use.py:4" in project.cli("run").stdout
