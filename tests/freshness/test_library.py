"""The library, by itself and beside the hooks."""

import subprocess
import sys

import pytest
from support.freshness import PLAN, REVISED

from coherence.library import InputError, StaleViewError, Workspace

WORKERS = """
import multiprocessing, random, sys, time
from coherence.library import StaleViewError, Workspace

def work(number):
    session = Workspace(sys.argv[1]).session(f"w{number}")
    all_ready.wait()
    done = refused = 0
    while done < int(sys.argv[2]):
        try:
            session.write("count.txt", str(int(session.read("count.txt")) + 1))
            done += 1
        except StaleViewError:
            refused += 1
            time.sleep(random.uniform(0, 0.5))
    return refused

forks = multiprocessing.get_context("fork")
all_ready = forks.Barrier(16)
with forks.Pool(16) as pool:
    print(sum(pool.map(work, range(16), chunksize=1)))
"""


@pytest.fixture
def workspace(plans):
    with Workspace(plans.root / "src") as opened:
        yield opened


def test_a_stale_write_raises_until_the_file_is_read_again(workspace, project):
    planner, executor = workspace.session("planner"), workspace.session("executor")
    executor.read("plan.md")
    assert planner.update("plan.md", lambda text: text.replace("sqlite", "postgres")) == REVISED

    for _ in range(2):
        with pytest.raises(StaleViewError, match="use postgres") as raised:
            executor.write("plan.md", REVISED + "- mine\n")

    assert list(raised.value.files) == executor.stale()
    assert [(each.path, each.writer) for each in executor.stale()] == [("plan.md", "planner")]
    assert planner.stale() == []
    executor.write("plan.md", executor.read("plan.md") + "- mine\n")
    assert (project.read("plan.md"), executor.stale()) == (REVISED + "- mine\n", [])


def test_a_view_outlasts_the_workspace_and_covers_any_file(workspace, project):
    workspace.session("one").read("src/app.txt")
    project.write({"src/app.txt": None})

    with Workspace(project.root) as again:
        (stale,) = again.session("one").stale()

    assert (stale.path, stale.current, stale.writer) == ("src/app.txt", None, None)


def test_of_two_that_create_a_file_the_second_is_refused(workspace, project):
    one, two, three = map(workspace.session, ("one", "two", "three"))
    with pytest.raises(FileNotFoundError):
        two.read("new/notes.txt")

    one.write("new/notes.txt", b"first\r\n")

    for late in (two, three):
        with pytest.raises(StaleViewError, match=r"was (created|written) by session one"):
            late.write("new/notes.txt", "second\n")
    assert two.read("new/notes.txt") == "first\r\n"


def test_a_stale_strict_artifact_stops_other_writes(strict_plans, workspace):
    (session := workspace.session("executor")).read("plan.md")
    strict_plans.write({"plan.md": REVISED})

    with pytest.raises(StaleViewError, match=r"plan\.md was changed"):
        session.update("src/app.txt", str.upper)

    session.read("plan.md")
    assert session.update("src/app.txt", str.upper) == "ONE\nTWO\nTHREE\n"


def test_it_shares_state_with_the_hooks(workspace, a, project):
    (planner := workspace.session("planner")).read("plan.md")

    planner.write("plan.md", REVISED)
    assert [each.path for each in workspace.session("session-a").stale()] == ["plan.md"]
    assert "changed by session planner" in a.read("plan.md").told
    a.write("plan.md", PLAN, abandon=True)
    with pytest.raises(StaleViewError, match="being replaced by session session-a"):
        planner.write("plan.md", "Mine\n")
    a.edit("plan.md", "friday", "monday")

    assert [each.writer for each in planner.stale()] == ["session-a"]
    assert project.cli("wrote", "planner", "plan.md").returncode == 0


@pytest.mark.parametrize("path", ["../outside.txt", ".git/config", "link/outside.txt", "src"])
def test_only_the_projects_files_are_written(workspace, project, path):
    (project.root / "link").symlink_to(project.root.parent)

    with pytest.raises(InputError, match="is not a file of the project"):
        workspace.session("one").write(path, "text")

    assert not (project.root.parent / "outside.txt").exists()


@pytest.mark.parametrize("each", [63, pytest.param(1000, marks=pytest.mark.full)])
def test_sixteen_processes_lose_no_update(plans, each):
    plans.write({"count.txt": "0"})

    refused = int(subprocess.check_output([sys.executable, "-c", WORKERS, plans.root, str(each)]))

    assert plans.read("count.txt") == str(16 * each)
    assert refused > 0  # They did collide.


def test_a_folder_in_the_place_of_a_strict_artifact_locks_nobody_out(strict_plans, workspace):
    (session := workspace.session("one")).read("plan.md")
    strict_plans.write({"plan.md": None}).write({"plan.md/first.md": PLAN})

    with pytest.raises(IsADirectoryError):
        session.read("plan.md")

    assert session.update("src/app.txt", str.upper) == "ONE\nTWO\nTHREE\n"
