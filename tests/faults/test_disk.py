"""A full disk, and folders that cannot be written."""

import subprocess

import pytest
from support.faults import (
    BOUND_BY_MODES,
    PUSH,
    assert_no_crash,
    is_refused,
    other_events,
    read_only,
    with_room_for,
    write,
)
from support.project import BIN, stop_daemons
from support.session import APP, BYPASS, Session
from support.shop import SKIP_THE_SESSION_CHECK, copy_shop
from support.walk import walk


def contents(root):
    return {p: p.read_bytes() for p in root.rglob("*") if p.is_file() and p.stat().st_size}


def test_with_a_read_only_state_the_guard_works_and_the_rest_says_why_not(project, home):
    agent = Session(project.write(APP).commit(), prefix=BOUND_BY_MODES)
    (home / ".state").mkdir()

    with read_only(home / ".state"):
        start = agent.send("SessionStart", source="startup")
        assert is_refused(agent, PUSH) and is_refused(agent, "coherence pause")
        assert write(agent, "app/views.py", BYPASS) == [{}, {}]
        stop = agent.stop()

    assert "it is read-only" in start["hookSpecificOutput"]["additionalContext"]
    assert list(stop) == ["systemMessage"] and "unchecked" in stop["systemMessage"]
    write(agent, "app/more.py", BYPASS)
    assert "app/more.py" in agent.stop()["reason"]


@pytest.mark.full
def test_records_that_cannot_be_written_do_not_stop_the_checks(project):
    agent = Session(project.write(APP | {".coherence/keep": ""}).commit(), prefix=BOUND_BY_MODES)

    with read_only(project.root / ".coherence"):
        said = agent.write("app/views.py", BYPASS)

        assert "was not recorded" in said and "Permission denied" in said and "not run" not in said
        assert agent.is_held()


def test_a_write_that_does_not_fit_changes_nothing_and_names_its_file(project):
    project.write({"coherence.config.json": {"name": "n" * 600}, "plan.md": ""}).commit()
    project.cli("decide", "First", "--because", "short")
    before = contents(project.root)

    for words, file in [
        (("decide", "Second", "--because", "long " * 400), ".jsonl"),
        (("track", "plan.md"), "coherence.config.json"),
    ]:
        command = [*with_room_for(1), BIN / "coherence", *words]
        done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)

        assert (done.returncode, done.stdout) == (1, "")
        assert done.stderr.endswith(f"{file}: File too large\n")
        assert contents(project.root) == before


@pytest.mark.full
@pytest.mark.parametrize("fault", ["read-only", "full"])
def test_every_command_and_event(tmp_path, home, fault):
    shop, edit = copy_shop(tmp_path / "shop"), SKIP_THE_SESSION_CHECK
    walk(shop.root, ["hooks install --host claude", "status", "task list"])
    shop.write({edit.path: shop.read(edit.path).replace(edit.old, edit.new)})
    stop_daemons(home)
    before = contents(shop.root)
    prefix = with_room_for(0) if fault == "full" else BOUND_BY_MODES
    agent = Session(shop, prefix=prefix)

    with read_only(*(shop.root, home) * (fault == "read-only")):
        replies = [*other_events(agent), agent.stop()]
        assert is_refused(agent, PUSH)
        walked = walk(shop.root, prefix=prefix)

    assert "cannot be written" in replies[-1]["systemMessage"] and "decision" not in replies[-1]
    assert "Error" not in str(replies)
    assert_no_crash(walked)
    assert [d.status for d in walked if d.command in ("run", "status", "diff")] == [1, 1, 1]
    assert not [done for done in walked if "Recorded" in done.output]
    after = contents(shop.root)
    assert {path for path in before if after.get(path) != before[path]} <= {
        *shop.root.glob(".claude/*"),  # `hooks uninstall` needs no room.
        *(path for path in before if ".claude" in path.parts or path.name == "exclude"),
    }
