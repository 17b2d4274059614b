"""Recording a practice, and what the records then settle."""

import json
from hashlib import sha256

import pytest


def records(app):
    files = (app.project.root / ".coherence/journal").glob("*.jsonl")
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def test_an_enactment_keeps_the_practice_as_it_was_with_the_formats_id(app):
    steps = "--step", "2=Skipped: nobody is in: a holiday", "--step", "1=done:a=b.log"
    app.record("enact", "./release", "--trigger", "command git push", *steps)

    (record,) = records(app)

    results = {
        "1": {"result": "done", "evidence": "a=b.log"},
        "2": {"result": "skipped", "because": "nobody is in: a holiday"},
    }
    version = app.practice()["version"]
    text = "\n".join(
        ["one", record["at"], "./release", version, json.dumps(results, separators=(",", ":"))]
    )
    assert record["id"] == f"en-{sha256(text.encode()).hexdigest()[:8]}"
    assert (record["kind"], record["trigger"]) == ("enactment", "command git push")
    assert record["results"] == results
    assert record["steps"] == [
        {"text": "run the rehearsal", "leaves": "its log"},
        {"text": "tell the team"},
    ]
    assert record["pitfalls"] == [f"a release once lost a table ({app.commit})"]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["1=done"], "tell the team"),
        (["1=done", "2=done", "3=done"], "no step 3"),
        (["1=done", "1=done", "2=done"], "twice"),
        (["1=done", "2=skipped"], "needs a reason"),
        (["1=done", "2=deviated: "], "needs a reason"),
        (["1=done", "2=finished"], "N=done"),
        (["1=done:<evidence>", "2=done"], "placeholder"),
    ],
)
def test_a_faulty_enactment_is_refused(app, steps, message):
    done = app.cli("enact", "release", *(f"--step={step}" for step in steps))

    assert done.returncode == 2
    assert message in done.stderr
    assert records(app) == []


def test_one_enactment_with_all_the_evidence_establishes_a_practice(app):
    app.enact("done")
    app.enact("deviated:no time")
    assert app.practice()["state"] == "candidate"

    enactment = app.enact()
    assert app.practice()["state"] == "established"
    assert "no time" in app.cli("query", "practice", "release").stdout

    app.change("tell the team", "tell the team\n    leaves: the message")
    assert app.practice()["state"] == "candidate"

    app.change()
    app.record("retract", enactment, "--because", "it was another release's log")
    assert app.practice()["state"] == "candidate"


@pytest.mark.parametrize(
    ("old", "new"),
    [("  step: tell the team\n", ""), ("the team", "someone"), ("lost a table", "went badly")],
)
def test_what_was_enacted_leaves_only_with_a_decision(app, old, new):
    app.change(old, new)
    assert app.problems() == []
    app.change()
    enactment = app.enact()

    app.change(old, new)
    app.record("decide", "amend ./release", "--because", "it cites nothing")
    app.record("decide", "amend ./release-notes", "--because", "another", "--cite", enactment)
    assert [(file, line) for file, line, _ in app.problems()] == [("App.practice.md", 1)]

    decision = app.record("decide", "amend ./release.", "--because", "x", "--cite", enactment)
    assert app.problems() == []
    app.record("retract", decision, "--because", "we were wrong")
    assert len(app.problems()) == 1


def test_a_decision_does_not_cover_what_is_enacted_after_it(app):
    app.record("decide", "amend ./release", "--because", "x", "--cite", app.enact())
    app.enact()

    app.change("the team", "someone")

    assert "tell the team" in app.problems()[0][2]


def test_adding_reordering_and_renaming_are_free_and_deleting_is_not(app):
    app.enact()

    app.change("  step: run", "  step: tell the team\n  step: warm up\n  step: run")
    assert app.problems() == []
    app.change("- release:", "- ship:")
    assert app.problems() == []
    app.project.write({"App.practice.md": None})
    ((file, _, message),) = app.problems()
    assert (file, "./release" in message) == ("App.practice.md", True)


def test_a_shipped_practice_can_be_enacted_by_its_name(app):
    steps = [f"--step={number}=done:seen" for number in range(1, 5)]

    app.record("enact", "close a defect", *steps)

    assert records(app)[0]["practice"] == "coherence:close a defect"
    assert app.problems() == []
