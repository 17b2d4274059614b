"""What an agent hears of a practice, through the real hook."""

import shlex

import pytest
from support.session import Session, context

WHOLE = "1. run the rehearsal"


@pytest.fixture
def agent(app):
    return Session(app.project)


def run(agent, command="git push"):
    """What the agent hears around a command, which need not really run."""
    reply, end = agent.begin("Bash", command=command)
    assert not refusal(reply)
    return context(reply) + end()


def refusal(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def test_a_practice_comes_whole_then_as_one_line_then_not_until_it_is_enacted(app, agent):
    reply, end = agent.begin("Bash", command="git push")
    for part in (WHOLE, "its log", "2. tell the team", "lost a table", "cannot be undone"):
        assert part in context(reply)
    assert end() == ""

    short = run(agent)
    assert "./release" in short
    assert "\n" not in short
    assert run(agent) == ""

    app.enact()
    assert [run(agent), run(agent)] == [short, ""]


def test_it_comes_whole_again_to_a_new_actor_version_or_context(app, agent):
    run(agent)

    assert WHOLE in run(Session(app.project, agent="sub"))
    app.change("tell the team", "tell everyone")
    assert "tell everyone" in run(agent)
    agent.send("SessionStart", source="compact")
    assert WHOLE in run(agent)


def test_hold_refuses_the_first_attempt_only(app, agent):
    app.change("  because", "  hold: yes\n  because")

    first, _ = agent.begin("Bash", command="git push")
    assert WHOLE in refusal(first)
    assert agent.stop() == {}  # Nothing was done, so nothing is owed.

    assert WHOLE not in run(agent)
    assert agent.is_held()


@pytest.mark.parametrize(("level", "is_told"), [("note", True), ("off", False)])
def test_a_lower_level_never_refuses_or_holds(app, agent, level, is_told):
    app.change("  because", "  hold: yes\n  because")
    app.project.write({"coherence.config.json": {"features": {"practices": level}}})

    assert (WHOLE in run(agent)) is is_told
    stop = agent.stop()
    assert "decision" not in stop
    assert ("./release" in stop.get("systemMessage", "")) is is_told


def test_an_edit_fires_on_the_text_that_it_adds(app, agent):
    def edit(path, text):
        reply, end = agent.begin("Write", file_path=str(app.project.root / path), content=text)
        return context(reply) + end()

    assert edit("db/old/1.sql", "DROP TABLE a;\nSELECT 1;\n") == ""
    assert edit("notes.sql", "DROP TABLE b;\n") == ""
    assert WHOLE in edit("db/2.sql", "DROP TABLE b;\n")


def test_the_stop_is_held_once_and_only_for_the_actor_that_did_it(app, agent):
    run(agent)

    assert not Session(app.project, "two").is_held()
    assert "coherence enact ./release" in agent.stop()["reason"]
    assert "./release" in agent.stop(again=True)["systemMessage"]
    run(agent)
    assert agent.stop() == {}


def test_a_stop_that_was_already_held_is_not_held_again(agent):
    run(agent)

    assert "decision" not in agent.stop(again=True)


def test_a_call_that_never_ran_owes_nothing(agent):
    agent.begin("Bash", command="git push")
    run(agent, "ls")

    assert agent.stop() == {}


def test_the_command_that_is_given_settles_it(app, agent):
    given = next(line for line in run(agent).splitlines() if "coherence enact" in line)
    app.enact(session="two")

    app.record(*shlex.split(given.replace("<evidence>", "the log"))[1:])

    assert agent.stop() == {}


@pytest.mark.parametrize(
    ("session", "what", "is_held"),
    [
        ("one", "follow ./release", False),
        ("one", "follow the Release practice", False),
        ("one", "fix the prerelease build", True),
        ("two", "follow ./release", True),
    ],
)
def test_the_actors_own_unable_makes_it_advisory(app, agent, session, what, is_held):
    run(agent)
    app.enact(session="two")
    app.record("unable", what, "--because", "staging is down", session=session)

    stop = agent.stop()

    assert ("decision" in stop) is is_held
    assert "./release" in stop["reason" if is_held else "systemMessage"]


def test_a_step_done_without_its_evidence_is_noted_once(app, agent):
    app.enact("done")

    stop = agent.stop()

    assert "decision" not in stop
    assert "step 1" in stop["systemMessage"]
    assert "its log" in stop["systemMessage"]
    assert agent.stop() == {}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("uv run coherence scaffold invariant . 'Rows are private.'", "declare a requirement"),
        ("echo '  handler: view' >> App.spec.md", "declare entrances"),
        ("echo '  via: test_rows' >> App.spec.md", "witness a refutation"),
        ("coherence refute rows --patch ../break.patch", "witness a refutation"),
        ("coherence defect slow --evidence timed", "close a defect"),
        ("coherence scaffold practice . release 'Rehearse.'", "harvest practices"),
    ],
)
def test_a_shipped_practice_comes_once_and_asks_for_nothing(agent, command, name):
    assert name in run(agent, command)
    assert run(agent, command) == ""
    assert agent.stop() == {}


def test_orient_lists_the_projects_practices(agent):
    assert "./release: A release is rehearsed first. When: command git push" in agent.start()


def test_an_agent_that_drops_an_enacted_step_hears_so_at_once(app, agent):
    app.enact()

    heard = agent.write("App.practice.md", app.text.replace("  step: tell the team\n", ""))

    assert "App.practice.md:1" in heard
    assert "tell the team" in heard
    assert "tell the team" in agent.stop()["systemMessage"]


def test_practices_that_do_not_fit_one_reply_each_still_come_whole(app, agent):
    long = app.text.replace("tell the team", "wait " * 1000 + "END")
    app.change(app.text, long + long.replace("- release", "- second"))

    heard = run(agent)

    assert heard.count("END") == 2
