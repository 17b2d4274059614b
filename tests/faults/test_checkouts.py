"""Unusual checkouts, and git at work under a running daemon."""

import shutil

import pytest
from support.browser import scope
from support.faults import PUSH, assert_no_crash, bypass_in_shop, is_refused, other_events
from support.project import Project
from support.session import APP, BYPASS, Session
from support.shop import copy_shop
from support.walk import walk

from coherence.scope.views.registry import VIEWS

SUBMODULE = ("-c", "protocol.file.allow=always", "submodule")


def without_git(shop):
    shutil.rmtree(shop.root / ".git")
    return shop


def without_commits(shop):
    return Project(without_git(shop).root)


def a_shallow_submodule_with_submodules(shop):
    library = Project(shop.root.parent / "library").write({"library.py": "x = 1\n"}).commit()
    for folder in ("library", "api/absent"):
        shop.git(*SUBMODULE, "add", "-q", str(library.root), folder)
    outer = Project(shop.root.parent / "outer")
    outer.git(*SUBMODULE, "add", "-q", "--depth=1", shop.commit().root.as_uri(), "shop")
    inner = Project(outer.commit().root / "shop", init=False)
    inner.git(*SUBMODULE, "update", "-q", "--init", "library")
    inner.git("checkout", "-q", "--detach")
    assert inner.git("rev-parse", "--is-shallow-repository") == "true\n"
    return inner


@pytest.mark.full
@pytest.mark.parametrize(
    "shape", [without_git, without_commits, a_shallow_submodule_with_submodules]
)
def test_every_event_view_and_command(tmp_path, shape):
    shop = shape(copy_shop(tmp_path / "shop"))
    agent = Session(shop)

    replies = [*other_events(agent), *bypass_in_shop(agent), agent.stop()]

    assert "not run" not in str(replies) and "could not" not in str(replies)
    assert replies[-1]["decision"] == "block" and is_refused(agent, PUSH)
    with scope(shop, "--no-open") as server:
        for view in VIEWS.keys() - {"source"}:
            server.read(view)
    walked = walk(shop.root)
    assert_no_crash(walked)
    done = {each.command: each for each in walked}
    assert done["run"].status == 1 and "api/routes.py:9" in done["run"].output
    assert ("no git repository" if shape is without_git else "api/routes.py") in done["diff"].output
    assert not [each for each in walked if "git" in each.output and "fatal:" in each.output]


@pytest.fixture
def forked(project):
    """`theirs` adds a bypass, and `main` has moved on."""
    project.write(APP).commit().git("checkout", "-qb", "theirs")
    project.write({"app/views.py": BYPASS}).commit().git("checkout", "-q", "main")
    return project.write({"app/more.py": "x = 1\n"}).commit()


def fails(project):
    warm, cold = (project.cli("run", "--no-record", *how) for how in ((), ("--no-server",)))
    assert warm.returncode == cold.returncode, warm.stdout
    return "bypasses the chokepoint" in warm.stdout


def test_a_switch_of_branch_is_seen_and_is_nobodys_doing(forked):
    agent = Session(forked)
    agent.start()

    assert "Your change" not in agent.shell("git checkout -q theirs")
    assert fails(forked) and not agent.is_held()
    forked.git("checkout", "-q", "main")
    assert not fails(forked)


@pytest.mark.parametrize(
    "command",
    [
        "git checkout theirs -- app/views.py",
        "git rebase -q theirs && git add app/views.py",
        "git merge -q --no-edit theirs && cat app/views.py",
    ],
)
@pytest.mark.full
def test_what_git_brings_in_holds_nobody(forked, command):
    agent = Session(forked)
    agent.start()

    agent.shell(command)

    assert fails(forked) and not agent.is_held()


@pytest.mark.full
@pytest.mark.parametrize(
    "command",
    [
        "git rebase -q theirs && sh edit.sh app/more.py",
        "git checkout -qb mine && sh edit.sh app/more.py && git commit -qam Mine",
    ],
)
def test_what_it_edits_in_the_same_call_is_its_own(forked, command):
    agent = Session(forked.write({"edit.sh": 'cat bypass.txt > "$1"', "bypass.txt": BYPASS}))

    agent.shell(command)

    assert "app/more.py" in agent.stop()["reason"]


@pytest.mark.full
def test_a_weakening_that_git_brings_in_holds_nobody(forked):
    forked.git("checkout", "-q", "theirs")
    forked.write({"App.spec.md": "# App\n\nAn app.\n"}).commit().git("checkout", "-qb", "b", "main")
    agent = Session(forked)
    agent.start()

    assert "Git brought in" in agent.shell("git merge -q --no-edit theirs && cat App.spec.md")
    assert not agent.is_held()


@pytest.mark.full
def test_an_agents_own_bypass_is_still_its_own_after_a_rebase(forked):
    agent = Session(forked)
    agent.write("app/mine.py", BYPASS)

    agent.shell("git add -A && git commit -qm Mine && git rebase -q theirs")

    reason = agent.stop()["reason"]
    assert "app/mine.py" in reason and "app/views.py" not in reason


@pytest.mark.full
def test_settling_a_conflict_does_not_make_the_other_sides_bypass_the_agents(forked):
    ours = APP["app/views.py"] + "# Ours.\n"
    agent = Session(forked.write({"app/views.py": ours}).commit())
    agent.start()
    agent.shell("git rebase -q theirs")
    assert "<<<<<<<" in forked.read("app/views.py")
    assert forked.cli("run", "--no-record").returncode == 1

    agent.write("app/views.py", BYPASS + "# Ours.\n")
    agent.shell("git add -A && GIT_EDITOR=true git rebase --continue")

    assert fails(forked) and not agent.is_held()
