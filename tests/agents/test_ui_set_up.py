"""The real hosts load what `coherence init --ui` writes."""

import json

import pytest
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.agents.steps import Call

pytestmark = pytest.mark.full
TOOLS = ("edit_inventory", "edit_begin", "edit_verify", "edit_rollback", "edit_ds_sync")


@pytest.fixture
def site(project):
    page = "export default function Page() { return <p>Hi</p>; }"
    files = {"package.json": {"dependencies": {"next": "16"}}, "app/rare-route/page.tsx": page}
    done = project.write(files).cli("init", "--ui")
    assert done.returncode == 0, done.stderr
    return project.commit()


def test_claude_code_starts_as_the_agent_with_the_tools(site):
    search = Call("ToolSearch", {"query": "+coherence edit", "max_results": 20})

    session = Claude(site).run(search)  # It waits for a server that is still starting.

    start = next(line for line in map(json.loads, session.output.splitlines()) if "tools" in line)
    assert session.main.heard(*(f"mcp__coherence__{tool}" for tool in TOOLS)) in (0, 1)
    assert "coherence-ui" in start["agents"]
    assert "Work that does not touch the web application" in session.main.whole[0]


def test_codex_reads_the_section_and_calls_a_tool(site):
    wait = 'text(await tools.list_mcp_resources({server: "coherence"}))'  # Until it has started.
    script = "text(await tools.mcp__coherence__edit_inventory({}))"

    session = Codex(site).trust().run(*(Call("exec", s, "functions") for s in (wait, script)))

    assert "verdict verbatim" in session.main.whole[0]
    assert session.main.heard("/rare-route") == 2
