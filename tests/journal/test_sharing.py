"""Many writers, several branches, and places where little may be written."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.records import ask, worktree
from support.session import APP, Session

from coherence.journal.index import Filter, Index
from coherence.journal.records import Conjecture, Decision, Dismissal
from coherence.journal.writer import Writer
from coherence.model.problems import InputError

# A writer with a fatal number is killed halfway through writing that record.
WRITER = """
import os, pathlib, resource, signal, sys
from coherence.journal.records import Decision
from coherence.journal.writer import Writer

name, session, fatal = sys.argv[1:]
writer = Writer(pathlib.Path.cwd(), session, name)
for n in range(200):
    if str(n) == fatal:
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, 4_000_000))
    because = "x " * 2_500_000 if str(n) == fatal else "b"
    print(writer.write(Decision, chose=f"{name} {n}", because=because).id, flush=True)
"""


def test_sixteen_writers_lose_nothing_when_some_are_killed(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    fatal = {0: 20, 1: 90}
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(n), f"s{n % 4}", str(fatal.get(n))],
            cwd=root,
            stdout=subprocess.PIPE,
            text=True,
        )
        for n in range(16)
    ]
    acknowledged = []
    for count, writer in ((10, writers[2]), (40, writers[3])):
        acknowledged += [writer.stdout.readline().strip() for _ in range(count)]
        writer.kill()
    acknowledged += [id for writer in writers for id in writer.stdout.read().split()]

    assert [writer.wait() < 0 for writer in writers] == [True] * 4 + [False] * 12
    index = Index(root)
    assert len(set(acknowledged)) == len(acknowledged) >= 12 * 200 + 160
    assert set(acknowledged) <= {record.id for record in index.records(Filter())}
    torn = [(root / p.file).read_bytes().splitlines()[p.line - 1] for p in index.damage()]
    assert [text.endswith((b"x", b"x ")) for text in torn] == [True, True]


def test_one_of_several_racing_answers_is_taken_even_across_worktrees(project):
    roots = [project.commit().root, worktree(project).root] * 4
    asked = Writer(project.root, "s", "a").write(Conjecture, observation="o", discriminated_by="d")

    def answer(number):
        try:
            return Writer(roots[number], f"s{number}", "a").write(
                Dismissal, of=asked.id, because="b"
            )
        except InputError:
            return None

    with ThreadPoolExecutor(8) as pool:
        assert len(list(filter(None, pool.map(answer, range(8))))) == 1


def test_two_branches_of_one_session_merge(project):
    def decide(chose):
        Writer(project.root, "s", "a").write(Decision, chose=chose, because="b")
        return project.commit()

    decide("base").git("checkout", "-qb", "side")
    decide("side").git("checkout", "-q", "main")
    decide("main").git("merge", "-q", "--no-edit", "side")

    listed = ask(project, "journal")
    assert [record["chose"] for record in listed["records"]] == ["base", "side", "main"]
    assert listed["damage"] == []


@pytest.mark.parametrize("has_temporary_folder", [True, False])
def test_commands_work_without_the_cache_and_state_folders(project, tmp_path, has_temporary_folder):
    (tmp_path / "file").write_text("")
    barred = str(tmp_path / "file/folder")
    env = {"XDG_CACHE_HOME": barred, "XDG_STATE_HOME": barred, "CODEX_THREAD_ID": "thread"}
    env["CODEX_SESSION_ID"] = "thread"
    env["TMPDIR"] = str(tmp_path) if has_temporary_folder else barred
    project.write(APP).commit()

    order = ask(project, "work", "create", "o", "--success", "s", "--boundary", "app", env=env)
    ask(project, "work", "move", order["id"], "active", "--because", "b", env=env)
    made = ask(project, "decide", "use cents", "--because", "b", "--about", "app", env=env)

    assert (made["session"], made["agent"], made["work"]) == ("thread", "main", order["id"])
    assert ask(project, "journal", "search", "cents", env=env)["records"] == [made]
    assert ask(project, "why", "app/store.py", env=env)["decisions"] == [made]
    assert ask(project, "work", "inspect", order["id"], env=env)["records"] == [made]
    assert ask(project, "run", "--no-server", env=env)["work"] == order["id"]
    assert bool(list(tmp_path.glob(f"coherence-records-{os.getuid()}/*"))) == has_temporary_folder


def test_an_agent_that_changes_to_another_worktree_is_still_known(project):
    other = worktree(project.write(APP).commit())
    command = f"cd {other.root} && coherence decide cents --because drift --json"
    Session(project, "one", "helper-1").begin("Bash", command=command)
    Session(other, "two").begin("Bash", command="coherence run")

    made = ask(other, "decide", "cents", "--because", "drift")

    assert (made["session"], made["agent"]) == ("helper-1", "helper")
