"""One agent's own work raises no alarm, and every denial has a way out."""

import pytest
from support.freshness import PLAN, REVISED
from support.project import BIN
from support.wiring import write_script

from coherence.freshness import store
from coherence.lifecycle.moments import TABLE

TOKEN = "ghp_" + "k9Xv2LqT7mRb4NcY8wZd3HsJ6fGp1AeU5oVi"
SOURCE = "import os\nimport sys\n\nx = sys.argv\n"


@pytest.fixture
def rows():
    return TABLE


def is_locked(actor):
    return bool(actor.shell("touch built").denied)


@pytest.mark.parametrize(
    "commands",
    [
        ("git stash -q", "touch built", "git stash pop -q"),
        ("git commit -qam Work", "git checkout HEAD~ -- plan.md src/app.txt"),
        ("git switch -qc b", "git commit -qam Work", "git switch -q main", "git merge -q b"),
    ],
    ids=["stash", "checkout", "branch"],
)
def test_taking_back_ones_own_edits_with_git_is_no_news(strict_plans, a, commands):
    a.edit("plan.md", "sqlite", "postgres")
    a.edit("plan.md", "friday", "monday")
    a.edit("src/app.txt", "one", "1")

    assert [command for command in commands if not a.shell(command).is_quiet] == []
    assert a.write("src/app.txt", "new\n").is_quiet


def test_a_stash_that_takes_a_persons_edit_too_is_news(a, project):
    a.edit("plan.md", "friday", "monday")
    project.write({"plan.md": project.read("plan.md") + "- theirs\n"})
    a.read("plan.md")
    a.edit("plan.md", "sqlite", "postgres")

    assert "«- theirs»" in a.shell("git stash -q").told


def test_a_person_undoing_the_agents_edit_is_news(a, project):
    a.edit("plan.md", "sqlite", "postgres")

    told = a.shell("touch built", meanwhile=lambda: project.write({"plan.md": PLAN})).told

    assert "outside any agent, or by the command that you were running, at" in told


@pytest.mark.parametrize("command", ["./ruff check --fix", "git commit -qam Work"])
def test_a_linter_that_drops_an_import_is_no_news(plans, actor, command):
    (plans.root / ".git/hooks").mkdir()
    for script in ("ruff", ".git/hooks/pre-commit"):
        write_script(plans.root / script, f"{BIN}/ruff check --no-cache --fix -q .")
    plans.write({"src/main.py": ""}).commit()
    (a := actor("session-a")).write("src/main.py", SOURCE)

    a.shell(command)

    assert "import os" not in plans.read("src/main.py")
    assert a.write("src/main.py", "x = 1\n").is_quiet


@pytest.mark.parametrize(
    "text",
    ["import os\nfirst()\n", "import os\nsecond()\nfirst()\n", "import re\nfirst()\nsecond()\n"],
    ids=["removed", "reordered", "imported"],
)
def test_a_persons_edit_while_a_formatter_runs_is_not_lost(plans, actor, text):
    (a := actor("session-a")).write("main.py", "import os\nfirst()\nsecond()\n")

    a.shell("./run format", meanwhile=lambda: plans.write({"main.py": text}))

    assert a.write("main.py", "mine()\n").denied


def test_a_log_that_grew_may_be_replaced_unless_git_has_it(plans, actor):
    plans.write({"kept.log": ""}).commit()
    (a := actor("session-a")).shell("echo one | tee server.log kept.log")
    plans.write({"server.log": "more\n", "kept.log": "more\n"})

    assert a.shell("echo two > server.log").is_quiet
    assert a.shell("echo two > kept.log").denied


def test_asking_git_is_reading(strict_plans, a):
    strict_plans.write({"plan.md": REVISED})
    asks = "branch --show-current", "branch -avv", "stash list", "worktree list", "remote -v"
    acts = "branch new", "branch -d old", "stash", "tag -a v1", "config a.b c", "reflog expire"

    denied = [each for each in (*asks, *acts) if a.call("Bash", None, command=f"git {each}").denied]

    assert denied == list(acts)


@pytest.mark.parametrize("is_a_folder", [False, True])
def test_a_strict_artifact_that_is_gone_need_not_be_read(strict_plans, a, is_a_folder):
    strict_plans.write({"plan.md": None})
    if is_a_folder:
        (strict_plans.root / "plan.md").mkdir()

    first, retry = (a.shell("touch built").denied for _ in range(2))
    a.shell("ls")

    assert "as with `ls`" in first
    assert retry == first
    assert not is_locked(a)


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_file_of_which_no_copy_is_kept_can_be_read_in_pages(strict_plans, actor, when):
    steps = "".join(f"step {number}\n\n" for number in range(30))
    texts = [PLAN, f"{steps}key {TOKEN}\n"] if when == "after" else [f"key {TOKEN}\n", steps]
    strict_plans.write({"plan.md": texts[0]})
    (a := actor("session-a")).read("plan.md")
    strict_plans.write({"plan.md": texts[1]})

    a.shell("sed -n 1,20p plan.md")
    a.read("plan.md", offset=41, limit=100)
    assert is_locked(a)
    a.shell("sed -n 21,200p plan.md")
    assert not is_locked(a)


def test_a_second_try_outlasts_an_abandoned_write(a, b, actor, monkeypatch):
    monkeypatch.setattr(store, "CLAIM_SECONDS", 3600)
    monkeypatch.setattr(store, "RETRY_SECONDS", 0.2)
    b.write("plan.md", REVISED, abandon=True)
    c = actor("session-c")

    assert "your next try goes through" in a.write("plan.md", "A\n").denied
    assert c.write("plan.md", "C\n").denied
    assert a.write("plan.md", "A\n", abandon=True).is_quiet
    assert "being replaced by session session-a" in c.write("plan.md", "C\n").denied


@pytest.mark.parametrize("has_stopped", [False, True])
def test_the_work_of_an_agent_beside_it_must_be_read_first(a, b, has_stopped):
    b.write("notes.txt", "theirs\n")
    if has_stopped:
        b.stop()

    first, retry = (a.write("notes.txt", "mine\n") for _ in range(2))

    assert "notes.txt was written by session session-b" in first.denied
    assert "«theirs»" in first.denied
    assert retry.denied == first.denied
    a.read("notes.txt")
    assert a.write("notes.txt", "mine\n").is_quiet


def test_what_a_finished_session_left_may_be_replaced_unread(b, actor):
    b.write("scratch.py", "old\n")
    assert actor("session-c").write("scratch.py", "new\n").denied

    b.stop()

    assert actor("session-d").write("scratch.py", "new\n").is_quiet


@pytest.mark.parametrize(("tool", "is_own"), [("edit_file", True), ("read_file", False)])
def test_an_edit_through_an_mcp_server_is_ones_own(a, project, tool, is_own):
    def act():
        project.write({"plan.md": REVISED})
        return {}

    assert a.call(f"mcp__editor__{tool}", act, path="plan.md").is_quiet == is_own
