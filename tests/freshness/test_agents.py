"""Two real agents side by side: one revises the plan that the other is working from."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.agents.steps import Create, Edit, Meet, Shell
from support.freshness import PLAN, REVISED
from support.wiring import install_hooks


@pytest.mark.parametrize("host", [Claude, Codex])
def test_an_agent_hears_of_the_new_plan_before_it_commits(plans, host):
    plans.write({"AGENTS.md": "Use tabs.\n", "CLAUDE.md": "@AGENTS.md\n"})
    for name in {"claude", host.host}:
        install_hooks(plans, name)
    executor, planner = host(plans.commit()).trust(), Claude(plans)
    has_read, is_revised = Meet(), Meet()
    revisions = Edit("plan.md", "- use sqlite", "- use postgres"), Edit("AGENTS.md", "tabs", "gaps")
    from_memory = Edit("src/app.txt", "one", "sqlite"), Shell("git commit -qm Work src")
    overwrite = Create("plan.md", PLAN + "- done\n")

    with ThreadPoolExecutor() as pool:
        revising = pool.submit(planner.run, has_read, *revisions, is_revised)
        working = executor.run(Shell("cat plan.md"), has_read, is_revised, *from_memory, overwrite)

    main, told = working.main, "plan.md was changed by session"
    assert main.heard(told, "«- use postgres»", "AGENTS.md was changed", "«Use gaps.»") == 2
    assert main.requests[-2].count(told) == 1
    assert main.heard("It would undo a change.") == len(main.requests) - 1
    assert plans.read("plan.md") == REVISED
    assert revising.result().main.heard("was changed by") is None
