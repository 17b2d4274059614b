"""Each "yes" in the table of docs/hosts.md, shown with the real CLI. One run shows many."""

import json
from dataclasses import dataclass

import pytest
from support.agents.aider import Aider
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.agents.gemini import Gemini
from support.agents.opencode import OpenCode
from support.agents.steps import Compact, Create, Delegate, Meanwhile, Read, Say, Shell
from support.shop import CHECKOUT, SESSION_CHECK_MESSAGE, SKIP_THE_SESSION_CHECK
from support.wiring import install_hooks, write_script

from coherence.hosts.registry import HOSTS

AGENTS = (Claude, Codex, Gemini, OpenCode, Aider)
WITH_TOOLS = AGENTS[:4]
# The rows that each test shows, and on which hosts. Every other cell must say "no".
AT_WORK = {
    "Orient and memory at the start": AGENTS,
    "A bypass is reported after the edit": AGENTS,
    "The peer feed": AGENTS,
    "A stop is held once": (Claude, Codex, Gemini, Aider),
    "A handover is left for the next agent": AGENTS,
    "The guard refuses a command": WITH_TOOLS,
    "A stale view is reported": WITH_TOOLS,
    "An overwrite of unseen changes is refused": WITH_TOOLS,
    "A practice comes with its command": WITH_TOOLS,
    "Records carry the agent's session": WITH_TOOLS,
}
REFUSING = {"`denyBypass` refuses the edit": WITH_TOOLS}
ELSEWHERE = {
    "Started in a subfolder": (Claude, Codex, OpenCode),
    "Subagents are oriented": (Claude, Codex, OpenCode),
    "Orient again after a compaction": (Claude, Codex, OpenCode),
}

RULE = "orders need a session"
LESSON = "The staging mirror lags by an hour."
BRIEFING = "Prices are shown with their currency."
PRACTICE = """\
- publish a release: A release is tried before anyone can install it.
  when: command publish
  step: install the wheel in an empty environment
  because: a published version cannot be taken back
"""
DECIDE = "coherence decide 'keep prices in cents' --over floats --because 'floats drift'"


def on_each(rows):
    agents = [agent for agent in AGENTS if any(agent in each for each in rows.values())]
    return pytest.mark.parametrize("agent", agents, indirect=True)


def shown_on(agent, rows):
    return {row for row, agents in rows.items() if type(agent) in agents}


def test_the_table_says_yes_to_exactly_what_these_tests_show():
    lines = (CHECKOUT / "docs/hosts.md").read_text().split("\n| |", 1)[1].split("\n\n")[0]
    titles, _, *rows = ([cell.strip() for cell in row.split("|")] for row in lines.splitlines())

    table = {row[1]: [cell.split(",")[0] for cell in row[2:-1]] for row in rows}

    assert titles[:-1] == [HOSTS[agent.host].title for agent in AGENTS]
    assert [agent.host for agent in AGENTS] == list(HOSTS)
    assert table == {
        row: ["yes" if agent in agents else "no" for agent in AGENTS]
        for row, agents in (AT_WORK | REFUSING | ELSEWHERE).items()
    }


@dataclass
class Script:
    """Knows which model request holds the result of each named step."""

    agent: object
    steps: dict

    def run(self):
        self.main = self.agent.run(*self.steps.values()).main
        return self

    def after(self, name):
        steps = list(self.steps.values())[: list(self.steps).index(name) + 1]
        return sum(len(self.agent.moves(s)) for s in steps if not isinstance(s, Meanwhile))

    def first_heard_after(self, name, *phrases):
        return self.main.heard(*phrases) == self.after(name)


@pytest.fixture
def agent(request, shop):
    write_script(shop.root / "publish", "true")
    shop.write({"Shop.practice.md": PRACTICE, "AGENTS.md": f"{BRIEFING}\n", "plan.md": "First.\n"})
    install_hooks(shop, request.param.host).commit()
    agent = request.param(shop).trust()
    agent.files = [SKIP_THE_SESSION_CHECK.path]
    return agent


def as_a_peer(shop, *arguments):
    done = shop.cli(*arguments, "--session", "a-peer")
    assert done.returncode == 0, done.stderr


@pytest.mark.full
@on_each(AT_WORK)
def test_at_work(agent, shop):
    as_a_peer(shop, "memory", "learn", LESSON)
    shop.write({"notes.txt": "Not committed.\n"})
    news = Meanwhile(lambda: as_a_peer(shop, "decide", "ship on Fridays", "--because", "habit"))
    with_tools = {
        "clean": Shell("git clean -fd"),
        "read": Read("plan.md"),
        "change": Meanwhile(lambda: shop.write({"plan.md": "First.\nA person's line.\n"})),
        "stale": Shell("true"),
        "again": Meanwhile(lambda: shop.write({"plan.md": "First.\nUnseen.\n"})),
        "overwrite": Create("plan.md", "Only mine.\n"),
        "publish": Shell("./publish v2"),
        "enact": Shell("coherence enact 'publish a release' --step 1=done"),
        "decide": Shell(DECIDE),
    }
    has_tools = type(agent) in WITH_TOOLS
    steps = (with_tools if has_tools else {}) | {"news": news, "bypass": SKIP_THE_SESSION_CHECK}

    script = Script(agent, steps).run()

    heard, (first, *later) = script.first_heard_after, script.main.whole
    handover = shop.cli("memory", "show", "handover").stdout
    shown = {
        "Orient and memory at the start": script.main.heard(RULE, LESSON) == 0
        and first.count(BRIEFING) == 1,
        "A bypass is reported after the edit": heard("bypass", *SESSION_CHECK_MESSAGE),
        "The peer feed": script.main.heard("ship on Fridays") == script.after("news") + 1,
        "A stop is held once": sum("You are leaving 2 bypasses" in text for text in later) == 1,
        "A handover is left for the next agent": f"{agent.host} session" in handover
        and "api/routes.py:9" in handover,
    }
    if has_tools:
        records = json.loads(shop.cli("journal", "--json").stdout)["records"]
        (decider,) = (r["session"] for r in records if r.get("chose") == "keep prices in cents")
        refusal = "modified since read" if type(agent) is Claude else "would undo a change"
        shown |= {
            "The guard refuses a command": heard("clean", "would delete untracked", "notes.txt")
            and (shop.root / "notes.txt").exists(),
            "A stale view is reported": heard("stale", "plan.md", "A person's line."),
            "An overwrite of unseen changes is refused": heard("overwrite", refusal)
            and "Unseen." in shop.read("plan.md"),
            "A practice comes with its command": heard("publish", "in an empty environment"),
            "Records carry the agent's session": f"--session {decider} --agent main" in first,
        }
    assert {row for row in shown if shown[row]} == shown_on(agent, AT_WORK)


@pytest.mark.full
@on_each(REFUSING)
def test_refusing(agent, shop):
    config = shop.read("coherence.config.json").replace("{", '{"denyBypass": true,', 1)
    shop.write({"coherence.config.json": config}).commit()

    script = Script(agent, {"bypass": SKIP_THE_SESSION_CHECK}).run()

    assert script.first_heard_after("bypass", "api/routes.py:9", "bypass")
    assert "order_rows" not in shop.read("api/routes.py")


@pytest.mark.full
@on_each(ELSEWHERE)
def test_elsewhere(agent, shop):
    as_a_peer(shop, "memory", "learn", LESSON)
    agent.cwd = shop.root / "api"

    session = agent.run(Delegate((Shell("true"),)), Shell("echo forgettable"), Compact(), Say())

    shown = {
        "Started in a subfolder": session.main.heard(LESSON) == 0,
        "Subagents are oriented": session.subagents[0].heard(LESSON, RULE) == 0,
        "Orient again after a compaction": LESSON in session.main.requests[-1]
        and "echo forgettable" not in session.main.requests[-1],
    }
    assert {row for row in shown if shown[row]} == shown_on(agent, ELSEWHERE)
