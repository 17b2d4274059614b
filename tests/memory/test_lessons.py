import json
import re

import pytest
from support.session import APP, Session, context

LESSON = "Rows are cached for a minute"


@pytest.fixture
def taught(project):
    project.write(APP).commit()
    done = project.cli("memory", "learn", LESSON, "--about", "store.py", "--json", cwd="app")
    return json.loads(done.stdout)["id"]


def read(session, path):
    reply, end = session.begin("Read", file_path=str(session.project.root / path))
    return context(reply) + end()


@pytest.mark.parametrize(
    "touch",
    [
        pytest.param(read, id="read"),
        pytest.param(lambda s, path: s.shell(f"head -1 {path}"), id="shell read"),
        pytest.param(lambda s, path: s.write(path, s.project.read(path) + "#\n"), id="write"),
        pytest.param(lambda s, path: s.shell(f"cat {path}; echo >> {path}"), id="both"),
    ],
)
def test_a_lesson_arrives_once_at_its_paths_first_touch(project, taught, touch):
    session = Session(project)

    heard = [session.start(), *(touch(session, f"app/{n}.py") for n in ("views", "store", "store"))]

    assert [text.count(LESSON) for text in heard] == [0, 0, 1, 0]


def test_it_comes_again_for_another_agent_and_after_a_compaction_until_retracted(project, taught):
    session = Session(project)
    session.start()
    read(session, "app/store.py")
    session.send("SessionStart", source="compact")

    assert LESSON in read(session, "app/store.py")
    assert LESSON in read(Session(project, agent="sub"), "app/store.py")
    assert LESSON in project.cli("why", "app/store.py").stdout
    assert project.cli("retract", taught, "--because", "the cache is gone").returncode == 0
    assert LESSON not in read(Session(project, "later"), "app/store.py")
    assert LESSON not in project.cli("memory", "show", "lessons").stdout


@pytest.mark.parametrize("text", [" ", "<lesson>", "x" * 1001])
def test_a_lesson_that_says_nothing_or_too_much_is_refused(project, text):
    done = project.cli("memory", "learn", text)

    assert (done.returncode, project.git("status", "--porcelain")) == (2, "")


def test_a_class_that_recurs_is_offered_until_a_lesson_cites_it(project):
    def defect(*options):
        return project.cli("defect", "late", "--evidence", "a log", *options).stdout

    first, other, unclassed = defect("--class", "Time-zone"), defect("--class", "typo"), defect()
    id = re.search(r"df-\w+", unclassed)[0]
    second = project.cli("classify", id, "--class", "time zone", "--because", "UTC").stdout

    assert "memory learn" not in first + other + unclassed
    assert "2 defects are of the class «time zone»" in second
    assert second.splitlines()[-1] in project.cli("memory", "show", "lessons").stdout
    project.cli("memory", "learn", "Store times in UTC", "--cite", second.split()[-1])
    assert "memory learn" not in project.cli("memory", "show", "lessons").stdout


def test_a_lesson_that_was_learned_twice_is_told_once(project):
    project.write(APP).commit()
    for text in (LESSON, f"{LESSON}."):
        project.cli("memory", "learn", text)

    assert Session(project).start().count(LESSON) == 1
    assert project.cli("memory", "show").stdout.count(LESSON) == 1
