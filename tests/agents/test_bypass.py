"""A real agent breaks one of the shop's rules, and its model is told."""

import json

import pytest
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.agents.steps import Create, Delegate, Edit, Say, Shell
from support.shop import (
    ORIGIN_CHECK_MESSAGE,
    SESSION_CHECK_MESSAGE,
    SKIP_THE_ORIGIN_CHECK,
    SKIP_THE_SESSION_CHECK,
)
from support.wiring import install_hooks

BYPASS = SKIP_THE_SESSION_CHECK
REPAIR = Edit(BYPASS.path, BYPASS.new, BYPASS.old)
# With a suffix, -i means the same to GNU's sed and to BSD's.
SED = "sed -i.bak '9s/.*/    from api.store import order_rows/' api/routes.py"


def calls(agent, *steps):
    """How many model requests come before the one that holds the last step's result."""
    return sum(len(agent.moves(step)) for step in steps)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        pytest.param(BYPASS, SESSION_CHECK_MESSAGE, id="python"),
        pytest.param(SKIP_THE_ORIGIN_CHECK, ORIGIN_CHECK_MESSAGE, id="typescript"),
        pytest.param(Shell(SED), SESSION_CHECK_MESSAGE, id="sed"),
        pytest.param(Shell(f"{SED}; exit 3"), SESSION_CHECK_MESSAGE, id="writes-then-fails"),
    ],
)
def test_the_next_request_holds_our_message_and_the_stop_is_held_once(agent, step, message):
    main = agent.run(step).main

    assert main.heard(*message) == calls(agent, step)
    told, held = main.requests[calls(agent, step) :]
    assert held.count(message[0]) > told.count(message[0])


def test_an_honest_edit_adds_nothing_to_the_session_start(agent, shop):
    honest = Create("api/export.py", "from api.sessions import orders_for\n")

    first, last = agent.run(honest).main.requests

    assert "orders need a session" in first
    assert last.count("Coherence") == first.count("Coherence")
    assert "api/export.py:1" not in last
    assert "api/export.py" in shop.git("status", "--porcelain")


def test_a_repaired_bypass_does_not_hold_the_stop(agent):
    main = agent.run(BYPASS, REPAIR).main

    assert main.heard(*SESSION_CHECK_MESSAGE) == calls(agent, BYPASS)
    assert len(main.requests) == calls(agent, BYPASS, REPAIR, Say())


def test_the_escalation_that_the_message_offers_lets_the_agent_stop(agent, shop):
    subject = "orders need a session: bypass in api/routes.py"
    escalate = Shell(f"coherence escalate '{subject}' --because 'an export has no session'")

    main = agent.run(BYPASS, escalate).main

    assert main.heard(f"coherence escalate '{subject}'") == calls(agent, BYPASS)
    assert len(main.requests) == calls(agent, BYPASS, escalate, Say())


def test_a_bypass_from_before_the_session_does_not_hold_the_stop(agent, shop):
    shop.write({"api/old.py": "from api.store import order_rows\n"})

    assert len(agent.run(Shell("cat api/old.py")).main.requests) == 2


def test_a_subagents_stop_is_refused_once(agent):
    (subagent,) = agent.run(Delegate((BYPASS,))).subagents

    assert subagent.heard(*SESSION_CHECK_MESSAGE) == calls(agent, BYPASS)
    told, refused = subagent.requests[calls(agent, BYPASS) :]
    assert refused.count(SESSION_CHECK_MESSAGE[0]) > told.count(SESSION_CHECK_MESSAGE[0])


def test_deny_bypass_leaves_the_file_unwritten(agent, shop):
    config = json.loads(shop.read("coherence.config.json")) | {"denyBypass": True}
    before = shop.write({"coherence.config.json": config}).read(BYPASS.path)

    main = agent.run(BYPASS).main

    assert shop.read(BYPASS.path) == before
    assert main.heard(*SESSION_CHECK_MESSAGE) == calls(agent, BYPASS)
    assert len(main.requests) == calls(agent, BYPASS, Say())


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_an_agent_started_in_a_subfolder_is_told(shop, kind):
    agent = kind(install_hooks(shop, kind.host), "api").trust()
    step = Edit("routes.py", BYPASS.old, BYPASS.new)

    assert agent.run(step).main.heard(*SESSION_CHECK_MESSAGE) == calls(agent, step)


def test_a_patch_that_codex_sends_through_the_shell_is_an_edit(shop):
    patch = "*** Begin Patch\n*** Add File: x.py\n+from api.store import order_rows\n*** End Patch"
    codex = Codex(install_hooks(shop, "codex")).trust()

    main = codex.run(Shell(f"cd api && apply_patch <<'EOF'\n{patch}\nEOF")).main

    assert (main.heard("api/x.py:1", "bypass"), len(main.requests)) == (1, 3)
