import json

from support.project import Project
from support.session import APP, BYPASS, Session


def test_a_stop_hands_over_the_order_the_files_and_the_debts(project):
    lexicon = {"concepts": [{"name": "order", "definition": "A sale.", "rejected": ["basket"]}]}
    project.write({**APP, "lexicon.json": lexicon}).commit()
    as_one = ("--session", "one", "--json")
    create = ("work", "create", "Add refunds", "--success", "they pass", "--boundary", "app/")
    order = json.loads(project.cli(*create, *as_one).stdout)["id"]
    project.cli("work", "move", order, "active", "--because", "now", *as_one)
    project.cli("unable", "the export", "--because", "no access", *as_one)
    session, subagent = Session(project), Session(project, agent="sub")
    session.start()
    session.write("app/refund.py", "basket = 1\n")
    subagent.write("app/views.py", BYPASS)

    session.stop()

    text = Session(project, "two").start().partition("Handover in this worktree:")[2]
    assert "- The claude session one stopped at 20" in text
    assert f"Its work order: {order} «Add refunds»" in text
    assert "It changed app/views.py, app/refund.py." in text
    assert "at app/views.py:4." in text
    assert "It left the rejected name «basket» in app/refund.py." in text
    assert "It left undone: «the export»." in text

    subagent.write("app/views.py", APP["app/views.py"])
    session.stop()
    assert "bypass" not in project.cli("memory", "show", "handover").stdout


def test_a_session_that_only_looks_leaves_the_handover_and_git_alone(project):
    worker, looker = Session(project.write(APP).commit()), Session(project, "two")
    worker.write("notes.txt", "x")

    assert (worker.stop(), looker.stop()) == ({}, {})

    (stop,) = json.loads(project.cli("memory", "show", "sessions", "--json").stdout)["sessions"]
    assert (stop["session"], stop["files"]) == ("one", ["notes.txt"])
    assert project.git("status", "--porcelain") == "?? notes.txt\n"


def test_a_handover_is_one_worktrees_and_preferences_are_one_persons(project, tmp_path):
    project.write(APP).commit().git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked, unrelated = Project(tmp_path / "linked", init=False), Project(tmp_path / "unrelated")
    session = Session(project)
    session.write("app/views.py", "")
    session.stop()
    project.commit()
    project.cli("memory", "handover", "Old news")
    project.cli("memory", "handover", "Half done\nNext: tests", "--session", "one", "--agent", "a")
    project.cli("memory", "prefer", "Use tabs")
    project.cli("memory", "prefer", "Answer in Dutch", "--everywhere")

    phrases = ("Old news", "«Next: tests»", "It changed", "Use tabs", "Answer in Dutch")
    shown = (each.cli("memory", "show").stdout for each in (project, linked, unrelated))
    assert [[int(phrase in text) for phrase in phrases] for text in shown] == [
        [0, 1, 1, 1, 1],
        [0, 0, 0, 1, 1],
        [0, 0, 0, 0, 1],
    ]
    assert project.git("status", "--porcelain") == ""

    project.cli("memory", "handover", "--clear")
    project.cli("memory", "prefer", "Use tabs", "--forget")
    text = project.cli("memory", "show").stdout
    assert [phrase for phrase in phrases if phrase in text] == ["It changed", "Answer in Dutch"]


def test_a_note_is_never_written_through_a_link(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project.root / ".coherence").mkdir()
    (project.root / ".coherence/local").symlink_to(tmp_path / "elsewhere")

    assert project.cli("memory", "handover", "Half done").returncode == 2
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_init_writes_a_briefing_only_where_there_is_none(project):
    project.cli("memory", "init")
    assert "coherence memory learn" in project.read("AGENTS.md")

    project.write({"AGENTS.md": "Mine."}).cli("memory", "init")
    assert project.read("AGENTS.md") == "Mine."
