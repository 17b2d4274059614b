"""What is news from another worktree, and what is not."""

import pytest
from support.freshness import PLAN, REVISED
from support.project import Project

from coherence.freshness import report


@pytest.fixture
def add_worktree(strict_plans):
    """The branch `old` has had another plan all along."""
    strict_plans.git("switch", "-qc", "old")
    strict_plans.write({"plan.md": PLAN.replace("friday", "sunday")}).commit()
    strict_plans.git("switch", "-q", "main")

    def add(*arguments):
        strict_plans.git("worktree", "add", "-q", "../other", *arguments)
        return Project(strict_plans.root / "../other", init=False)

    return add


@pytest.mark.parametrize("is_made_later", [False, True], ids=["earlier", "later"])
def test_only_what_changes_after_the_read_is_news(add_worktree, actor, is_made_later):
    other = None if is_made_later else add_worktree("old")
    (a := actor("session-a")).read("plan.md")
    other = other or add_worktree("old")
    assert a.shell("touch built").is_quiet

    other.write({"plan.md": other.read("plan.md").replace("sqlite", "postgres")})
    told = a.prompt().told

    assert "«- use postgres»" in told
    assert "sunday" not in told


def test_a_worktree_made_and_changed_between_two_events_is_news(add_worktree, a):
    add_worktree().write({"plan.md": REVISED}).commit()

    assert "«- use postgres»" in a.prompt().told


def test_a_branch_switch_over_there_is_no_news(add_worktree, actor):
    other = add_worktree()
    (a := actor("session-a")).read("plan.md")

    other.git("switch", "-q", "old")

    assert a.shell("touch built").is_quiet


def test_files_that_share_only_a_name_are_no_news(add_worktree, actor, project):
    other = add_worktree().write({"task.md": "Theirs\n"})
    project.write({"task.md": "Ours\n"})
    (a := actor("session-a")).read("task.md")

    other.write({"task.md": "Theirs, revised\n"})
    assert a.prompt().is_quiet
    other.commit().write({"task.md": "Again\n"})
    project.commit()
    assert a.prompt().is_quiet


def test_ones_own_change_arriving_over_there_is_no_news(add_worktree, actor, project):
    other = add_worktree("old")
    (a := actor("session-a")).read("plan.md")
    a.edit("plan.md", "# Plan", "# The plan")
    project.commit()

    other.git("merge", "-q", "--no-edit", "main")

    assert a.prompt().is_quiet


def test_a_removed_worktree_is_no_news_and_ends_a_denial(add_worktree, a, project):
    other = add_worktree().write({"plan.md": REVISED})
    assert a.shell("touch built").denied
    a.read(other.root / "CLAUDE.md")

    project.git("worktree", "remove", "--force", "../other")

    assert a.shell("touch built").is_quiet


def test_once_told_reading_ones_own_copy_ends_a_denial(add_worktree, a):
    add_worktree().write({"plan.md": REVISED})
    assert a.shell("touch built").denied

    a.read("plan.md")

    assert a.shell("touch built").is_quiet


def test_ones_own_edit_over_there_is_no_news(add_worktree, a):
    other = add_worktree()

    assert a.edit(other.root / "plan.md", "sqlite", "postgres").is_quiet
    assert a.prompt().is_quiet


def test_status_names_who_is_stale_across_worktrees(add_worktree, actor, project):
    other = add_worktree()
    actor("session-a").read("plan.md")
    actor("session-b", at=other).read("plan.md")

    def stale(at):
        plan = next(each for each in report.artifacts(at.root)[0] if each.path == "plan.md")
        return {reader.id: reader.worktree for reader in plan.stale}

    assert stale(project) == {}
    other.git("switch", "-q", "old")
    assert stale(project) == {"session-b": str(other.root)}
    other.git("switch", "-q", "-")
    project.write({"plan.md": REVISED})
    assert stale(project) == {"session-a": None, "session-b": str(other.root)}
    assert stale(other) == {"session-a": str(project.root), "session-b": None}
