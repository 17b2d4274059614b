"""Memory passes between the real Claude Code and Codex, and each gets the briefing once."""

import pytest
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.agents.steps import Call, Compact, Create, Delegate, Shell
from support.wiring import install_hooks

BRIEFING = "Prices are kept in cents."
LEARN = "coherence memory learn 'Restart the worker after a change of schema'"
HAND_OVER = "coherence memory handover 'Refunds are half done'"


def start(host, project, files, folder="."):
    project.write({"AGENTS.md": BRIEFING, **files})
    options = ["--local"] if host is Claude and folder != "." else []
    return host(install_hooks(project, host.host, *options).commit(), folder).trust()


def briefings(conversation, request=0):
    assert "keeps this project's invariants" in conversation.requests[request]
    return conversation.requests[request].count(BRIEFING)


@pytest.mark.parametrize(("first", "second"), [(Claude, Codex), (Codex, Claude)])
def test_a_lesson_and_a_handover_reach_the_other_host(project, first, second):
    giver = start(first, project, {}).run(Shell(f"{LEARN}; {HAND_OVER}"), Create("refund.py", "#"))

    taker = start(second, project, {}).run()

    heard = ("«Restart the worker after", "«Refunds are half done»", "It changed refund.py.")
    assert taker.main.heard(*heard, f"The {first.host} session") == 0
    assert (briefings(giver.main), briefings(taker.main)) == (1, 1)


def case(host, files, folder=".", quick=False):
    name = f"{host.host} {files} {folder}"
    return pytest.param(host, files, folder, id=name, marks=() if quick else pytest.mark.full)


@pytest.mark.parametrize(
    ("host", "files", "folder"),
    [
        case(Claude, {"CLAUDE.md": "Be brief."}, quick=True),
        case(Claude, {"CLAUDE.md": "See @AGENTS.md."}, quick=True),
        case(Codex, {"AGENTS.override.md": "Be brief."}, quick=True),
        case(Claude, {"CLAUDE.md": ""}),
        case(Claude, {"CLAUDE.md": BRIEFING}),
        case(Claude, {"CLAUDE.md": "Write `@AGENTS.md` to import it."}),
        case(Claude, {".claude/CLAUDE.md": "@../docs/a.md", "docs/a.md": "@../AGENTS.md"}),
        case(Claude, {"CLAUDE.local.md": "Be brief."}),
        case(Claude, {"../CLAUDE.md": "Be brief."}),
        case(Claude, {"../home/.claude/CLAUDE.md": "Be brief."}),
        case(Claude, {"app/CLAUDE.md": "Be brief."}, "app"),
        case(Claude, {"app/a.txt": ""}, "app"),
        case(Codex, {"app/AGENTS.md": "Be brief."}, "app"),
        case(Codex, {"AGENTS.override.md": ""}),
        case(Codex, {"CLAUDE.md": "Be brief."}),
    ],
)
def test_the_briefing_appears_exactly_once(project, host, files, folder):
    assert briefings(start(host, project, files, folder).run().main) == 1


@pytest.mark.full
@pytest.mark.parametrize("files", [{}, {"CLAUDE.md": "Hi.", "AGENTS.override.md": "Hi."}])
@pytest.mark.parametrize("host", [Claude, Codex])
def test_so_it_does_in_a_subagent_and_after_a_compaction(project, host, files):
    session = start(host, project, files).run(Delegate(()), Compact())

    assert (briefings(session.subagents[0]), briefings(session.main, -1)) == (1, 1)


@pytest.mark.full
@pytest.mark.parametrize("kind", ["Explore", "Plan"])
def test_so_it_does_in_the_subagents_that_claude_does_not_brief(project, kind):
    claude = start(Claude, project, {})
    moves = claude.moves
    claude.moves = lambda step: [
        Call(call.tool, call.input | {"subagent_type": kind}) for call in moves(step)
    ]

    assert briefings(claude.run(Delegate(())).subagents[0]) == 1
