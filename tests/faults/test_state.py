"""A damaged state database is set aside, said once, and work goes on."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

import pytest
from support.faults import DAMAGES, PUSH, assert_no_crash, damage, is_refused, write
from support.project import Project, stop_daemons
from support.session import APP, BYPASS, Session
from support.shop import copy_shop
from support.walk import walk

from coherence.workspace.folders import state_folder
from coherence.workspace.migrations import MIGRATIONS
from coherence.workspace.state import State, read_state
from coherence.workspace.state_damage import (
    SetAsideError,
    StateError,
    kept_aside,
    news_of_damage,
)

STEPS = [("t", f"step {n} " * 20) for n in range(2000)]


def run(root, query):
    with closing(State(root)) as state, state.transaction() as db:
        return db.execute(query).fetchall()


@pytest.fixture
def file(project):
    with closing(State(project.root)) as state, state.transaction() as db:
        db.executemany("INSERT INTO task_steps VALUES (?, ?)", STEPS)
    return state_folder(project.root) / "state.db"


@pytest.mark.parametrize("how", DAMAGES)
def test_it_is_kept_and_what_can_be_read_is_carried_over(project, file, how):
    damage(file, how, Random(7))
    damaged, query = file.read_bytes(), "SELECT * FROM task_steps"

    try:
        rows = run(project.root, query)
    except SetAsideError:
        rows = run(project.root, query)

    [aside] = kept_aside(file.parent)
    assert (aside / "state.db").read_bytes() == damaged
    assert [bool(news_of_damage(file.parent)) for _ in range(2)] == [True, False]
    assert set(rows) <= set(STEPS) and len(set(rows)) == len(rows)
    assert len(rows) >= {"zeroed page": 1950, "noisy page": 1950, "cut": 1}.get(how, 0)
    assert run(project.root, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize(
    ("old", "new"), [(b"step 1000 ", b"step \xff000 "), (b"task_steps", b"task_stops")]
)
def test_a_reader_finds_damage_that_sqlite_does_not(project, file, old, new):
    file.write_bytes(file.read_bytes().replace(old, new))

    rows = read_state(project.root, "SELECT * FROM task_steps")

    assert len(kept_aside(file.parent)) == 1
    assert len(rows) == (1999 if b"\xff" in new else 0)


def test_many_finders_set_it_aside_once(project, file):
    damage(file, "noise", Random(1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: run(project.root, f"INSERT INTO pause VALUES ({n})"), range(8)))

    assert len(kept_aside(file.parent)) == 1
    assert run(project.root, "SELECT count(*) FROM pause") == [(8,)]


def test_a_sound_one_is_never_set_aside(project, file):
    with pytest.raises(StateError, match="no such table"):
        run(project.root, "SELECT * FROM nothing_like_it")
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StateError, match="locked"), State(project.root, 0).transaction():
            pass
        other.execute(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
        other.commit()
    with pytest.raises(StateError, match="newer Coherence"):
        run(project.root, "SELECT 1")
    file.unlink()

    assert read_state(project.root, "SELECT * FROM pause") == []
    assert run(project.root, "SELECT * FROM pause") == []
    assert kept_aside(file.parent) == []


def test_an_open_connection_follows_a_deletion_and_git_init(tmp_path):
    plain = Project(tmp_path / "plain", init=False)
    changes = (int, lambda: shutil.rmtree(state_folder(plain.root)), lambda: plain.git("init"))
    with closing(State(plain.root)) as state:
        for number, change in enumerate(changes):
            change()
            with state.transaction() as db:
                db.execute("INSERT INTO pause VALUES (?)", (number,))

            assert read_state(plain.root, "SELECT * FROM pause") == [(number,)]


def test_the_guard_refuses_and_the_checks_go_on(project, home):
    agent = Session(project.write(APP).commit())
    agent.start()
    stop_daemons(home)
    for file in state_folder(project.root).glob("state.db*"):
        damage(file, "noise", Random(1))

    assert is_refused(agent, PUSH)
    replies = [*write(agent, "app/views.py", BYPASS), agent.stop()]

    assert sum("was damaged" in reply.get("systemMessage", "") for reply in replies) == 1
    assert "not run" not in str(replies) and replies[-1]["decision"] == "block"
    assert "damaged-" in project.cli("doctor").stdout


def test_a_loss_during_a_call_does_not_blame_the_agent_for_a_persons_bypass(project):
    agent = Session(project.write(APP).commit().write({"app/views.py": BYPASS}))

    def ruin():
        (state_folder(project.root) / "state.db").write_bytes(b"")

    write(agent, "app/views.py", f"{BYPASS}# A remark.\n", meanwhile=ruin)

    assert not agent.is_held()


@pytest.mark.full
def test_any_file_of_the_state_damaged_under_a_running_daemon(tmp_path):
    shop, random = copy_shop(tmp_path / "shop"), Random(0)
    agent, notes = Session(shop), "api/notes.py"
    agent.start()
    walk(shop.root, ["task run Touch --command 'touch made.txt'", "run --observe"])
    for turn in range(2):
        write(agent, notes, f"turn = {turn}\n")
        files = [f for f in sorted(state_folder(shop.root).rglob("*")) if f.is_file()]
        for file in files:
            if file.stat().st_size and "damaged-" not in str(file) and random.random() < 0.5:
                damage(file, random.choice(list(DAMAGES)), random)

        replies = [*write(agent, notes, f"turn = -{turn}\n"), agent.stop()]

        assert is_refused(agent, PUSH) and is_refused(agent, "coherence pause")
        assert "decision" not in replies[-1] and "Error" not in str(replies)
    readers = ["status", "task list", "audit", "audit verify", "report", "artifacts", "calibrate"]
    assert_no_crash(walk(shop.root, [*readers, "query observed", "hooks status", "doctor"]))
    write(agent, notes, "from api.store import order_rows\n")
    assert agent.is_held()
