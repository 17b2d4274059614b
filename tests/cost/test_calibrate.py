"""`calibrate`, on sessions sent through the real hook."""

import json

from support.session import APP, BYPASS, Session

FILES = {**APP, "README.md": "Hello", "app/notes.py": "x = 1\n"}


def calibrate(project, *arguments):
    done = project.cli("calibrate", "--json", *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def edit(session, path):
    session.write(path, session.project.read(path) + "\n")
    session.stop()


def test_each_turn_that_wrote_is_set_against_its_own_actors_reads(project):
    main, helper = Session(project.write(FILES).commit()), Session(project, agent="sub")
    main.shell("cat app/store.py README.md")
    main.stop()
    assert calibrate(project)["samples"] == []
    helper.shell("cat App.spec.md")
    main.shell("sed -n 1,9p app/views.py")
    edit(main, "app/views.py")
    edit(main, "app/views.py")
    edit(helper, "app/notes.py")
    project.write({"app/later.py": "from app import views"})

    answer = calibrate(project)

    keys = "subagent", "patch", "overlap", "unpredicted", "unread", "coverage"
    views, notes = ["app/views.py"], ["app/notes.py"]
    assert [[sample[key] for key in keys] for sample in answer["samples"]] == [
        [None, views, ["app/store.py", *views], ["README.md"], ["App.spec.md"], 0.667],
        [None, views, [], [], ["App.spec.md"], None],
        ["sub", notes, ["App.spec.md"], [], [], 1],
    ]
    assert answer["totals"]["coverage"] == 0.75
    assert answer["totals"]["coverageBeyondPatch"] == 0.667
    assert len(calibrate(project, "--session", "sub")["samples"]) == 1
    assert "75% of reads were predicted" in project.cli("calibrate").stdout


def test_the_outcome_comes_from_later_records_that_touch_the_patch(project):
    session = Session(project.write(FILES).commit())
    project.cli("defect", "an old one", "--evidence", "a log", "--file", "README.md")
    for path in ("README.md", "app/notes.py", "app/store.py", "app/views.py"):
        edit(session, path)
    project.cli("run")
    project.cli("defect", "x is wrong", "--evidence", "a log", "--file", "app/notes.py")
    project.write({"app/views.py": BYPASS}).cli("run")

    samples = calibrate(project)["samples"]

    assert [(each["outcome"], each["because"][:3]) for each in samples] == [
        ("unknown", ""),
        ("defect", "df-"),
        ("clean", ""),
        ("defect", "./r"),
    ]
