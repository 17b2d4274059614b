import json
import os

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support.agents.claude import Claude
from support.agents.steps import Call
from support.project import BIN
from support.shop import SKIP_THE_SESSION_CHECK, copy_shop
from support.wiring import write_script

from coherence.workspace.consent import take_as_own


@pytest.fixture
def shop(tmp_path):
    return copy_shop(tmp_path / "the shop").write({"plan.md": "Step one.\n"}).commit()


def converse(shop, conversation):
    async def connected():
        started = StdioServerParameters(
            command=str(BIN / "coherence"), args=["mcp"], env=os.environ, cwd=shop.root / "api"
        )
        async with Client(started) as client:

            async def use(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert bool(result.is_error) == fails, result.content
                return result.content[0].text

            await conversation(client, use)

    anyio.run(connected)


def test_each_tool_answers(shop):
    take_as_own(shop.root)

    async def conversation(client, use):
        tools = (await client.list_tools()).tools
        writers = {tool.name for tool in tools if not tool.annotations.read_only_hint}
        assert writers == {"check", "journal_record"}
        oriented = await use("orient")
        assert "orders need a session" in oriented and "was not run" not in oriented
        assert "api/store.py" in await use("economy", paths=["api/sessions.py"])
        assert "api" in await use("structure")
        assert "say «customer»" in await use("lexicon", term="shopper")
        await use("stale_views", just_read=["plan.md"])
        assert shop.git("status", "--short") == ""

        edit = SKIP_THE_SESSION_CHECK
        risky = "import os\n\ndef run(shopper):\n    os.system(f'ls {shopper}')\n"
        shop.write({edit.path: shop.read(edit.path).replace(edit.old, edit.new)})
        shop.write({"plan.md": "Step two.\n", "api/risky.py": risky})
        assert edit.path in await use("check")
        assert edit.path in await use("review")
        assert "Step two" in await use("stale_views")
        assert "api/risky.py:3" in await use("lexicon", check_paths=["api"])
        assert "api/risky.py:4" in await use("scan", paths=["api"])
        assert "api/risky.py" in await use("trust")
        assert await use("audit", denied_only=True)

        record = {"text": "--use cents", "because": "floats drift", "paths": ["api/store.py"]}
        await use("journal_record", kind="decision", rejected=["floats"], **record)
        await use("journal_record", kind="defect", **record)
        await use("journal_record", kind="lesson", text="Run the shop's tests from its root.")
        assert "floats drift" in await use("why", target="api/store.py")
        assert "--use cents" in await use("journal_search", words="cents")

    converse(shop, conversation)


def test_paths_stay_inside_and_bad_input_is_an_error(shop, home):
    (shop.root / "out").symlink_to(home)

    async def conversation(client, use):
        for path in ("../home/.gitconfig", str(home), "out/.gitconfig"):
            assert "outside the project" in await use("scan", fails=True, paths=[path])
            assert "outside the project" in await use("stale_views", fails=True, just_read=[path])
        assert "because" in await use("journal_record", fails=True, kind="decision", text="x")
        await use("journal_record", fails=True, kind="lesson", text="x", because="y")
        await use("review", base="--output=stolen")
        assert not (shop.root / "stolen").exists()

    converse(shop, conversation)


def test_a_strangers_programs_are_not_run(shop, home):
    settings = "[importlinter]\nroot_package = api\n[importlinter:contract:a]\nname = A\n"
    settings += "type = protected\nprotected_modules = api.gateway\n"
    settings += "allowed_importers = api.payments\n"
    shop.write({".importlinter": settings}).commit()
    write_script(shop.root / ".venv/bin/lint-imports", f'touch "{home}/ran"')

    async def conversation(client, use):
        assert "orders need a session" in await use("check")
        assert "coherence init" in await use("check", fails=True, run_tests=True)
        shop.write({"web/node_modules/typescript/package.json": "{}"})
        await use("structure")
        shop.git("add", "-f", "web/node_modules")
        assert "passes on none" in await use("orient")
        for tool in ("check", "structure", "review"):
            assert "node_modules" in await use(tool, fails=True)
        assert not (home / "ran").exists()

        take_as_own(shop.root)

        await use("check")
        assert (home / "ran").exists()

    converse(shop, conversation)


def test_claude_code_calls_it_from_the_printed_config(shop):
    take_as_own(shop.root)
    config = shop.cli("mcp", "--show-config").stdout

    class WithServer(Claude):
        def arguments(self, prompt):
            return [*super().arguments(prompt), "mcp__coherence", "--mcp-config", config]

    fields = {"kind": "decision", "text": "use cents", "because": "floats drift"}
    steps = Call("mcp__coherence__orient", {}), Call("mcp__coherence__journal_record", fields)

    main = WithServer(shop).run(*steps).main

    assert main.heard("orders need a session") == 1
    assert "use cents" in json.dumps(json.loads(shop.cli("journal", "--json").stdout))
