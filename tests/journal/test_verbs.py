import hashlib
import shlex

import pytest
from support.project import Project
from support.records import ask, line, stored, worktree
from support.session import APP

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"
KNOWN = {
    ".coherence/journal/known.jsonl": "".join(
        [
            line("decision", "d-1", chose="cache the prices", over=["a query each time"]),
            line(
                "decision", "d-2", chose="round half up", session="t", at="2026-02-01T00:00:00.000Z"
            ),
            line("retraction", "rt-2", of="d-2", at="2026-03-01T00:00:00.000Z"),
            line("conjecture", "c-1", observation="slow café", discriminatedBy="d", cites=["d-1"]),
            line("conjecture", "c-2", observation="o", discriminatedBy="d"),
            line("dismissal", "dm-2", of="c-2"),
            line("defect", "df-1", what="stale price", evidence="e", caught="ci"),
            line("escalation", "e-1", what="w"),
            line(
                "experiment",
                "x-1",
                expectation="e",
                actions=[{"id": "x-1.a1", "text": "a"}],
                criteria=[{"id": "x-1.c1", "text": "c"}],
            ),
        ]
    )
}


@pytest.fixture
def known(project):
    return project.write({**KNOWN, "app/a.py": ""}).commit()


@pytest.mark.parametrize(
    ("command", "prefix", "id_text", "fields"),
    [
        ("decide 'a\nb' --because why", "d", "a\nb", {"kind": "decision", "over": []}),
        ("decide c --over None --because why", "d", "c", {"over": "none"}),
        (
            "decide c --over x --over y --because why --human said --cite d-1,C-1 --about a.py",
            "d",
            "c",
            {"over": ["x", "y"], "human": "said", "cites": ["d-1", "c-1"], "about": ["app/a.py"]},
        ),
        ("retract d-1 --because why", "rt", "d-1\nwhy", {"kind": "retraction", "of": "d-1"}),
        (
            "conjecture o --could-be x --discriminated-by t",
            "c",
            "o",
            {"couldBe": ["x", "the instrument is wrong"], "discriminatedBy": "t"},
        ),
        ("resolved c-1 --because why --as x", "rs", "c-1\nwhy", {"kind": "resolution", "as": "x"}),
        ("resolved df-1 --because why --decision d-1", "rs", "df-1\nwhy", {"decision": "d-1"}),
        ("dismiss c-1 --because why", "dm", "c-1\nwhy", {"kind": "dismissal"}),
        ("defect w --evidence e", "df", "w", {"kind": "defect", "files": []}),
        (
            "defect w --evidence e --file app/a.py --class race --introduced 'pr 4' --caught CI",
            "df",
            "w",
            {"files": ["app/a.py"], "class": "race", "introduced": "PR #4", "caught": "ci"},
        ),
        (
            "classify df-1 --class race --because why",
            "d",
            "classify df-1: class race",
            {"kind": "decision", "classifies": {"of": "df-1", "class": "race"}},
        ),
        ("experiment create e --action a --success s", "x", "e", {"context": []}),
        (
            "experiment close x-1 --result c1=unknown --result x-1.a1=PASS",
            "xc",
            "x-1",
            {"results": {"x-1.a1": "pass", "x-1.c1": "unknown"}, "outcome": "inconclusive"},
        ),
        (
            "experiment close x-1 --result a1=unknown --result c1=fail",
            "xc",
            "x-1",
            {"outcome": "failure"},
        ),
        (
            "experiment close x-1 --result a1=pass --result c1=pass",
            "xc",
            "x-1",
            {"outcome": "success"},
        ),
        ("unable w --because why", "u", "w", {"kind": "unable"}),
        ("escalate w --because why --human said", "e", "w", {"kind": "escalation"}),
        ("acknowledge e-1 --because why", "ak", "e-1\nwhy", {"kind": "acknowledgement"}),
    ],
)
def test_each_verb_stores_its_record(known, command, prefix, id_text, fields):
    record = ask(known, *shlex.split(command), "--session", "s1", "--agent", "kim", cwd="app")

    digest = hashlib.sha256(f"s1\n{record['at']}\n{id_text}".encode()).hexdigest()
    commit = known.git("rev-parse", "--short", "HEAD").strip()
    stamp = {"id": f"{prefix}-{digest[:8]}", "agent": "kim", "commit": commit, "dirty": False}
    assert record == record | stamp | fields
    assert record["binding"].startswith("none: ")
    assert stored(known)[-1] == record


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("decide ' ' --because b", "`chose` is empty"),
        ("decide c --over '' --because b", "`over` is empty"),
        ("decide '<choice>' --because '<why>'", "`because` is still the placeholder"),
        ("defect w --evidence '<what shows it>'", "`evidence` is still the placeholder"),
        ("decide c --over none --over x --because b", "--over none"),
        ("decide c --because b --session ../s", "cannot name a session"),
        ("decide c --because b --cite d-0a1b2c3d", "No record here or on another branch"),
        ("decide c --because b --work d-1", "is decision"),
        ("decide c --because b --about ../../elsewhere", "outside the project"),
        ("decide \udcff --because b", "not valid UTF-8"),
        (f"decide c --because 'use {TOKEN}'", "`because` holds a secret"),
        (f"experiment create e --action 'use {TOKEN}' --success s", "`actions` holds a secret"),
        (f"work create o --success s --boundary {TOKEN}", "`boundary` holds a secret"),
        ("retract d-9 --because b", "No record is"),
        ("retract d-2 --because b", "already retracted by «rt-2»"),
        ("retract rt-2 --because b", "cannot be retracted"),
        ("resolved c-2 --because b", "already answered by «dm-2»"),
        ("resolved d-1 --because b", "conjecture or defect"),
        ("resolved c-1 --because b --guard g", "for a defect"),
        ("resolved df-1 --because b --decision c-1", "is conjecture"),
        ("acknowledge c-1 --because b", "escalation"),
        ("classify df-1 --because b", "Give --class"),
        ("classify d-1 --class x --because b", "defect"),
        ("defect w --evidence e --introduced yesterday", "pre-existing"),
        ("experiment close x-1 --result a1=pass", "x-1.c1"),
        ("experiment close x-1 --result a1=ok", "pass, fail, unknown"),
        ("journal --since soon", "not a time"),
        ("journal search '?'", "nothing to search for"),
        ("journal d-9", "No record is"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(known, command, cause):
    done = known.cli(*shlex.split(command))

    assert (done.returncode, known.git("status", "--porcelain")) == (2, "")
    assert cause in done.stderr
    assert TOKEN not in done.stderr


def test_a_retracted_answer_makes_room_for_another(known):
    ask(known, "retract", "dm-2", "--because", "b")

    assert ask(known, "resolved", "c-2", "--because", "b")["of"] == "c-2"


@pytest.mark.parametrize("folder", [".", "packages/shop"])
def test_a_citation_may_be_on_another_branch_or_in_another_worktree(project, folder):
    here = Project(project.root / folder, init=False).write({"coherence.config.json": {}}).commit()
    here.git("checkout", "-qb", "side")
    on_branch = ask(here, "decide", "c", "--because", "b")["id"]
    here.commit().git("checkout", "-q", "main")
    in_worktree = ask(worktree(project), "decide", "c", "--because", "b", cwd=folder)["id"]

    made = ask(here, "unable", "w", "--because", "b", "--cite", on_branch, "--cite", in_worktree)

    shown = ask(here, "journal", made["id"])
    assert ([r["id"] for r in shown["cites"]], shown["notHere"]) == ([in_worktree], [on_branch])


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("--kind decision", "d-1 d-2"),
        ("--kind defect --kind Escalation", "df-1 e-1"),
        ("--session t", "d-2"),
        ("--agent nobody", ""),
        ("--since 2026-01-15", "d-2 rt-2"),
        ("--since d-2", "rt-2"),
        ("--since 2h", ""),
        ("--limit 1", "rt-2"),
        ("search price", "df-1 d-1"),
        ("search price --kind decision", "d-1"),
        ("search caching queries", "d-1"),
        ("search CAFE", "c-1"),
        ("search sta*", "df-1"),
        ("search '\"half up\"'", "d-2"),
        ("search '\"up half\"'", ""),
        ("search 'price OR (x \"half: -y'", ""),
        ("search decision", ""),
    ],
)
def test_journal_lists_and_finds(known, options, ids):
    found = [record["id"] for record in ask(known, "journal", *shlex.split(options))["records"]]

    assert found == ids.split()


def test_one_record_is_shown_with_its_citations_both_ways(known):
    ask(known, "classify", "df-1", "--class", "cache", "--caught", "review", "--because", "b")

    assert "Cited by:\n  ? c-1 a: slow café" in known.cli("journal", "d-1").stdout
    assert "Cites:\n  ◆ d-1 a: cache the prices" in known.cli("journal", "c-1").stdout
    assert ask(known, "journal", "df-1")["classification"] == {"class": "cache", "caught": "review"}
    assert "round half up (retraction rt-2)" in known.cli("journal", "--subjects").stdout


def test_a_strangers_record_neither_steers_the_terminal_nor_leaks(project):
    hostile = line("decision", "d-1", chose=f"a\x1b[2J\n◆ d-2 {TOKEN}")
    project.write({".coherence/journal/s.jsonl": hostile + "torn"})

    shown = project.cli("journal").stdout

    assert "chose: a [2J ◆ d-2 [masked" in shown
    assert ".coherence/journal/s.jsonl:2: A damaged record" in shown
    assert TOKEN not in shown + project.cli("journal", "--json").stdout


def test_why_gathers_what_bears_on_a_path_or_a_symbol(project):
    def record(*arguments):
        return ask(project, *arguments)["id"]

    def why(target, cwd="."):
        found = ask(project, "why", target, cwd=cwd)
        ids = [record["id"] for record in (*found["decisions"], *found["defects"])]
        return [invariant["ties"][0] for invariant in found["invariants"]], ids

    project.write(APP).commit()
    on_file = record("decide", "a dict", "--because", "b", "--about", "app/store.py")
    on_glob = record("decide", "thin views", "--because", "b", "--about", "app/v*.py")
    by_name = record("decide", "keep `rows` private", "--because", "b")
    gone = record("decide", "rows", "--because", "b", "--about", "app")
    record("retract", gone, "--because", "b")
    defect = record("defect", "leak", "--evidence", "e", "--file", "app/store.py:3")

    assert why("store.py", cwd="app") == (["protected"], [on_file, defect])
    assert why("app/views.py") == (["component"], [on_glob])
    assert why("app") == (["protected"], [on_file, on_glob, defect])
    assert why("rows") == why("app/store.py:rows") == (["protected"], [on_file, by_name, defect])
    assert why("store.rows") == why("app.store.rows") == why("store.py:rows") == why("rows")
    assert "neither a path nor a symbol" in project.cli("why", "views.rows").stdout
    assert why("app/store.py:3") == why("store.py") == why("app/store.py")
    project.write({"app/new.py": "def fresh(): ...", "app/views.py": "def fresh(): ..."})
    assert ask(project, "why", "fresh")["paths"] == ["app/new.py", "app/views.py"]
    assert why("door") == (["chokepoint"], [on_file, defect])
    assert "neither a path nor a symbol" in project.cli("why", "nothing").stdout
    assert "evidence: e" in project.cli("why", "rows").stdout


def test_paths_may_be_listed_with_commas(project):
    project.write({"a.py": "", "b.py": "", "c,d.py": ""})
    about = "--about=a.py, b.py", "--about=c,d.py", "--about=*.{x,y}"

    record = ask(project, "decide", "c", "--because", "b", *about)

    assert record["about"] == ["a.py", "b.py", "c,d.py", "*.{x,y}"]
