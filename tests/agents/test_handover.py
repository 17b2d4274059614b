"""What one real agent records or is taught reaches the model of the next."""

import json
import re

import pytest
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.agents.steps import Compact, Delegate, Meet, Shell
from support.wiring import install_hooks, write_script

DECIDE = "coherence decide 'keep prices in cents' --over floats --because 'floats drift'"
ENACT = "coherence enact 'publish a release' --step '1=done:v2' --step '2=skipped:no mirror'"
PUBLISH = Shell("./publish v2")
PRACTICE = """\
- publish a release: A release is tried before anyone can install it.
  when: command publish
  step: install the wheel in an empty environment
    leaves: the version that it printed
  step: tell the mirror's keeper
  pitfall: a wheel once shipped without its templates ({commit})
  because: a published version cannot be taken back
"""
WHOLE_PRACTICE = (
    "A release is tried before anyone can install it.",
    "install the wheel in an empty environment",
    "the version that it printed",
    "tell the mirror's keeper",
    "a wheel once shipped without its templates",
    "a published version cannot be taken back",
)
on_each = pytest.mark.parametrize(
    "agent", [Claude, pytest.param(Codex, marks=pytest.mark.full)], indirect=True
)


def teach(shop, more=""):
    text = PRACTICE.format(commit=shop.git("rev-parse", "HEAD").strip()) + more
    write_script(shop.root / "publish", 'echo "$1" >> published')
    return shop.write({"Shop.practice.md": text}).commit()


def records(shop, store):
    """Those made since the last commit."""
    shards = shop.git("ls-files", "--others", f".coherence/{store}/*.jsonl").splitlines()
    return [json.loads(line) for shard in shards for line in shop.read(shard).splitlines()]


def thread_of(conversation):
    return re.search(r"\[([0-9a-f-]{36})\]", conversation.requests[1])[1]


@on_each
def test_a_subagents_decision_is_in_its_siblings_next_request(agent):
    started, decided, heard = Meet(), Meet(), Meet()
    listens = (started, decided, Shell("true"), Shell("true"), heard)
    decides = (started, Shell(DECIDE), decided, heard)

    listener, decider = agent.run(
        Delegate(listens, "Listen to the others.", wait=False), Delegate(decides, "Choose a unit.")
    ).subagents

    assert [text.count("keep prices in cents") for text in listener.requests] == [0, 1, 1]
    assert decider.requests[-1].count("keep prices in cents") == 1  # Its own command.


@on_each
def test_a_decision_made_through_a_script_is_the_sessions(agent, shop):
    write_script(shop.root / "note", DECIDE)

    session = agent.run(Shell("./note"))

    (decision,) = records(shop, "journal")
    assert f"--session {decision['session']} --agent main" in session.main.requests[0]


@on_each
def test_orient_and_a_practice_come_back_after_a_compaction(agent, shop):
    teach(shop).cli("escalate", "who may refund", "--because", "nobody has said")
    standing = ("who may refund", "orders need a session", "publish a release", "coherence decide")

    main = agent.run(Shell(DECIDE), PUBLISH, Compact(), PUBLISH, Shell(ENACT)).main

    *_, summarising, afresh, published, _ = main.requests
    assert (DECIDE in summarising, DECIDE in afresh) == (True, False)
    assert [text for text in (*standing, "keep prices in cents") if text not in afresh] == []
    assert WHOLE_PRACTICE[1] not in afresh
    assert [text for text in WHOLE_PRACTICE if text not in published] == []


@on_each
def test_a_practice_arrives_whole_once_and_holds_each_stop_once(agent, shop):
    teach(shop)

    session = agent.run(PUBLISH, PUBLISH, Delegate((PUBLISH,)))

    (subagent,) = session.subagents
    assert shop.read("published") == "v2\n" * 3
    for conversation, steps in ((session.main, 2 + len(agent.moves(Delegate(())))), (subagent, 1)):
        assert conversation.heard(*WHOLE_PRACTICE) == 1
        finished, held = conversation.requests[steps:]
        assert finished.count(WHOLE_PRACTICE[4]) == 1
        assert held.count("coherence enact") > finished.count("coherence enact")


@on_each
def test_a_holding_practice_refuses_the_first_attempt_only(agent, shop):
    teach(shop, "  hold: yes\n")

    main = agent.run(Shell("./publish first"), Shell("./publish second"), Shell(ENACT)).main

    assert main.heard(*WHOLE_PRACTICE) == 1
    assert shop.read("published") == "second\n"
    assert len(main.requests) == 4


def test_commands_in_codexs_sandbox_are_recorded_under_their_callers(shop, home):
    codex = Codex(install_hooks(teach(shop), "codex").commit()).trust()
    together, finished = Meet(), Meet()

    def work(name):
        probe = f'echo "[$CODEX_THREAD_ID]"; echo > "{home}/escaped"'
        commands = (DECIDE.replace("cents", name), ENACT, "coherence run")
        return Shell(f"{probe}; {' && '.join(commands)}")

    session = codex.run(
        work("main"),
        Delegate((together, work("one"), finished), "Do one part.", wait=False),
        Delegate((together, work("other"), finished), "Do the other part."),
    )

    assert not (home / "escaped").exists()
    threads = [thread_of(each) for each in (session.main, *session.subagents)]
    callers = set(zip(threads, ("main", "default", "default"), strict=True))
    journal = records(shop, "journal")
    decided = {r["chose"].split()[-1]: r["session"] for r in journal if r["kind"] == "decision"}
    assert decided == dict(zip(("main", "one", "other"), threads, strict=True))
    assert {(r["session"], r["agent"]) for r in journal if r["kind"] == "enactment"} == callers
    runs = records(shop, "runs")
    assert {(run["session"], run["agent"]) for run in runs} == callers
    assert {entry["verdict"] for run in runs for entry in run["invariants"]} == {"pass"}


def test_commands_work_in_codexs_sandbox_before_any_hook_has_run(shop):
    commands = f'echo "[$CODEX_THREAD_ID]"; {DECIDE} && {ENACT} && coherence run'

    main = Codex(teach(shop)).run(Shell(commands)).main

    recorded = [*records(shop, "journal"), *records(shop, "runs")]
    assert [(r["session"], r["agent"]) for r in recorded] == [(thread_of(main), "main")] * 3
    assert main.heard("4 verified") == 1
