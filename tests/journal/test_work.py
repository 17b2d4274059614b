from contextlib import closing

import pytest
from support.records import ask, line, worktree
from support.session import APP, BYPASS, Session

from coherence.journal.boundary import read_boundary
from coherence.journal.index import Index
from coherence.journal.orders import note_crossing
from coherence.journal.records import Decision, Move, Reassignment, WorkOrder
from coherence.journal.writer import Writer
from coherence.workspace.state import State

ME = ("--session", "me")
WHY = ("--because", "b")


def start(writer, boundary="app/"):
    order = writer.write(WorkOrder, objective="o", success="s", boundary=boundary, owner="me")
    writer.write(Move, of=order.id, state="active", because="b")
    return order.id


def test_an_order_runs_its_course(project):
    project.write(APP).commit()
    id = ask(project, "work", "create", "o", "--success", "s", "--boundary", "app/", *ME)["id"]
    assert "work" not in ask(project, "decide", "early", *WHY, *ME)
    assert project.cli("work", "move", id, "completed", *WHY).returncode == 2

    ask(project, "work", "move", id, "Active", *WHY)
    inferred = ask(project, "decide", "mine", *WHY, *ME)
    flagged = ask(project, "decide", "theirs", *WHY, "--work", id)
    run = ask(project, "run", "--no-server", *ME)
    with closing(State(project.root)) as state:
        assert [note_crossing(state, id, "docs/a.md", "me") for _ in "12"] == [True, False]
    ask(project, "work", "owner", id, "--owner-session", "you", *WHY)
    ask(project, "work", "close", id, *WHY)

    assert (inferred["binding"][:8], flagged["binding"], run["work"]) == ("inferred", "flag", id)
    order = ask(project, "work", "inspect", id)
    assert (order["state"], order["owner"], order["paths"]) == ("completed", "you", ["app"])
    assert [r["id"].split("-")[0] for r in order["history"]] == ["w", "wm", "wo", "wc"]
    assert order["history"][-1]["state"] == "completed"
    assert [record["chose"] for record in order["records"]] == ["mine", "theirs"]
    assert [run["verdicts"] for run in order["runs"]] == [{"pass": 1}]
    assert "docs/a.md: main in me wrote outside" in project.cli("work", "inspect", id).stdout
    assert "1 write crossed" in project.cli("work", "inspect").stdout
    assert "is completed, which is final" in project.cli("work", "move", id, "open", *WHY).stderr
    assert {path.parent.name for path in project.root.glob(".coherence/*/me.*")} == {
        "work",
        "journal",
        "runs",
    }


def test_a_record_binds_only_to_the_sessions_one_active_order(project):
    writer = Writer(project.commit().root, "me", "main")
    elsewhere = Writer(worktree(project).root, "me", "main")
    first, second = start(writer), start(writer)
    assert writer.write(Decision, chose="c", because="b").work is None

    writer.write(Reassignment, of=first, owner="you", because="b")

    assert elsewhere.write(Decision, chose="c", because="b").work == second


def test_a_verdict_that_a_hook_records_is_bound_too(project):
    id = start(Writer(project.write(APP).commit().root, "me", "main"))
    session = Session(project, "me")
    session.start()

    session.shell(f"printf '{BYPASS}' > app/views.py")

    assert [run["verdicts"] for run in ask(project, "work", "inspect", id)["runs"]] == [{"fail": 1}]


def test_a_move_follows_one_from_a_clock_that_is_ahead(project):
    order = line("order", "w-1", objective="o", success="s", boundary="the cache", owner="me")
    ahead = line("move", "wm-1", at="2099-01-01T00:00:00.000Z", of="w-1", state="waiting")
    project.write(
        {".coherence/work/s.jsonl": order + ahead + line("move", "wm-2", of="w-9", state="open")}
    )

    ask(project, "work", "move", "w-1", "active", *WHY)

    assert [(order.id, order.state) for order in Index(project.root).orders()] == [
        ("w-1", "active")
    ]


@pytest.mark.parametrize(
    ("text", "patterns"),
    [
        ("src/billing/", "src/billing"),
        ("src", "src"),
        ("src, docs", "src docs"),
        ("src/new, Makefile and README.md.", "src/new Makefile README.md"),
        ("src/**/*.{py,pyi} docs/", "src/**/*.{py,pyi} docs"),
        ("\ufeff- `src\\billing`\r\n-\t./notes.md \r\n", "src/billing notes.md"),
        ("*.md; new/thing.py", "**/*.md new/thing.py"),
        ("src/, !src/secret", "src !src/secret"),
        ("src/billing only", ""),
        ("everything except src/billing", ""),
        ("do not touch src/", ""),
        ("src/ (not tests)", ""),
        ("not src", ""),
        ("src docs", ""),
        ("billing", ""),
        ("frontend/backend", ""),
        ("CI/CD", ""),
        ("n/a", ""),
        ("Node.js", ""),
        ("https://example.com/a.html", ""),
        ("../elsewhere/", ""),
        ("!src/", ""),
        ("anything.", ""),
        ("...", ""),
    ],
)
def test_a_boundary_is_a_list_only_if_every_word_is_a_path(project, text, patterns):
    project.write(dict.fromkeys(["src/billing/a.py", "docs/a.md", "Makefile", "README.md"], ""))

    assert read_boundary(text, project.root).patterns == tuple(patterns.split())


def test_a_boundary_holds_what_it_lists_and_free_text_excludes_nothing():
    boundary = read_boundary("src/, *.md, !src/secret/")
    paths = ["src/a/b.py", "docs/a.md", "src/secret/a.md", "srcs/a.py"]

    assert list(map(boundary.holds, paths)) == [True, True, False, False]
    assert (boundary.excludes("a.py"), read_boundary("the cache").excludes("a.py")) == (True, False)
