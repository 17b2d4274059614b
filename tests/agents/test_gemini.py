"""Where the real Gemini CLI differs from the other hosts."""

import pytest
from support.agents.gemini import Gemini
from support.agents.steps import Create, Delegate, Shell
from support.shop import SESSION_CHECK_MESSAGE, SKIP_THE_SESSION_CHECK
from support.wiring import install_hooks, system_tools, write_script

pytestmark = pytest.mark.full

ORIENT = "keeps this project's invariants"


def test_a_subfolder_needs_user_level_hooks_and_the_top_runs_one_of_the_two(shop):
    install_hooks(shop, "gemini").commit()
    assert Gemini(shop, "api").trust().run().main.heard(ORIENT) is None
    assert "--user --host gemini" in shop.cli("doctor").stdout

    install_hooks(shop, "gemini", "--user")

    assert Gemini(shop, "api").run().main.heard(ORIENT) == 0
    session = Gemini(shop).run(Delegate((SKIP_THE_SESSION_CHECK,)))
    assert session.main.requests[0].count(ORIENT) == 1
    (subagent,) = session.subagents
    assert subagent.heard(ORIENT) is None
    assert subagent.heard(*SESSION_CHECK_MESSAGE) == 1
    assert subagent.requests[1].count("Your change added") == 1


def test_a_broken_installation_blocks_no_tool_and_variables_are_not_pasted_in(project, home):
    project.write({".gemini/settings.json": '{\n  // Ours.\n  "ui": {} /* so far */\n}\n'})
    gemini = Gemini(install_hooks(project, "gemini")).trust()
    broken = write_script(home / "gone; echo > pasted/coherence-hook", "")
    broken.write_text("#!/no/such/python\n")
    gemini.path = [broken.parent, system_tools()]

    gemini.run(Create("a", "a\n"), Shell("cat a > b"))

    assert project.read("b") == "a\n"
    assert not list(project.root.glob("pasted*"))


def test_a_briefing_that_its_settings_name_is_not_sent_again(shop):
    settings = {"context": {"fileName": ["AGENTS.md"]}}
    shop.write({"AGENTS.md": "Prices have a currency.\n", ".gemini/settings.json": settings})

    main = Gemini(install_hooks(shop, "gemini")).trust().run().main

    assert main.heard(ORIENT) == 0
    assert main.whole[0].count("Prices have a currency.") == 1
