"""`run` and `approve`, with no hook and no memory."""

from contextlib import closing

import pytest
from support.project import Project, at_a_terminal
from support.records import stored
from support.weakenings import BOUNDS, RULE, SPEC, WEAKENINGS, weakenings

from coherence.enforcement.project import Project as Checker
from coherence.weakening.find import find_weakenings
from coherence.workspace.base import resolve_base

REMOVED = WEAKENINGS["removed"]


@pytest.fixture
def branch(app):
    app.write({"legacy/report.py": None}).commit().cli("run")
    app.commit().git("switch", "-qc", "topic")
    return app.write({SPEC: REMOVED.applied(app)}).commit()


def test_an_approval_clears_run_and_the_floor_and_survives_a_rebase(branch):
    (found,) = weakenings(branch)
    assert "1 unapproved weakening" in branch.cli("run").stdout
    assert "it is gone" in branch.cli("spec", "--check").stdout

    done = at_a_terminal(branch, b"y", "approve", found["id"].upper(), "--because", "unused")
    assert REMOVED.told in done.stderr.decode()
    branch.commit().git("switch", "-q", "main")
    branch.write({SPEC: branch.read(SPEC).replace("An application.", "An app,\nwith rows.")})
    branch.commit().git("rebase", "-q", "main", "topic")

    for command in (["run"], ["spec", "--check"], ["diff"]):
        done = branch.cli(*command)
        assert done.returncode == 0, done.stdout + done.stderr


def test_a_moved_bullet_that_keeps_its_name_is_no_loss_to_the_floor(branch):
    moved = RULE.replace("app/doors.py", "doors.py")
    branch.write({"app/Core.spec.md": f"# Core\n\nThe core.\n\n## invariants\n{moved}"})

    assert branch.cli("spec", "--check").returncode == 0
    assert weakenings(branch) == []


def test_nothing_is_approved_without_a_yes_at_a_terminal(branch):
    (found,), before = weakenings(branch), stored(branch)

    assert branch.cli("approve", found["id"]).returncode == 2
    assert at_a_terminal(branch, b"n", "approve", found["id"]).returncode == 1
    unknown = at_a_terminal(branch, b"y", "approve", found["id"], "wk-0")
    assert (unknown.returncode, found["id"] in unknown.stderr.decode()) == (2, True)
    assert stored(branch) == before


def test_a_fresh_clone_finds_it_and_a_missing_base_is_not_run(branch, tmp_path):
    branch.git("switch", "-q", "main")
    branch.git("clone", "-q", "-b", "topic", ".", tmp_path / "ci")
    clone = Project(tmp_path / "ci", init=False)

    assert REMOVED.told in weakenings(clone, "--no-server")[0]["sentence"]
    done = clone.cli("run", "--no-server", "--base", "nowhere")
    assert (done.returncode, "not run  the check for weakened rules" in done.stdout) == (1, True)


def test_boundaries_are_compared_by_what_they_allow(app):
    cases = [
        ("depends on: app, jobs", "depends on: app", None),
        ("depends on: app", "depends on: app/doors.py", None),
        ("depends on: app/doors.py", "depends on: app", "also depends on «app»"),
        ("depends on: app", "depends on: anything but jobs", "any other code"),
        ("depends on: app", "", "has lost its `depends on:` line"),
        ("depends on: anything but jobs", "depends on: anything but jobs, legacy", None),
        ("depends on: anything but jobs, app", "depends on: anything but app", "«jobs»"),
        ("depends on: anything but jobs", "depends on: app", None),
        ("depends on: anything but jobs", "depends on: jobs", "«jobs»"),
        ("depends on: anything", "", None),
        ("depends on: app", "depends on: app\npages.py depends on: app, web", None),
        ("depends on: app", "depends on: app\npages.py depends on: jobs", "«jobs»"),
        ("exposes: pages.*", "exposes: pages.page", None),
        ("exposes: pages.page", "exposes: pages.helper", "also exposes «pages.helper»"),
        ("exposes: anything but pages.helper", "exposes: anything", "«pages.helper»"),
        ("exposes: anything but pages.helper", "exposes: pages.page", None),
    ]
    for before, after, told in cases:
        app.write({BOUNDS: f"# Web\n\nThe pages.\n\n{before}\n"}).commit()
        app.write({BOUNDS: f"# Web\n\nThe pages.\n\n{after}\n"})
        with closing(Checker(app.root)) as checker:
            found = find_weakenings(checker, resolve_base(app.root))
            assert checker.problems == ()
        assert len(found) == bool(told), (before, after, found)
        assert all(told in each.sentence for each in found), (before, after, found)
