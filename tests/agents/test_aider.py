"""The real Aider, whose `load` and `lint-cmd` stand in for hooks."""

import pytest
from support.agents.aider import Aider
from support.agents.steps import Create, Edit, Meanwhile, Say
from support.shop import SESSION_CHECK_MESSAGE, SKIP_THE_SESSION_CHECK
from support.wiring import install_hooks, write_script

pytestmark = pytest.mark.full

ORIENT = "keeps this project's invariants"


def in_one_answer(aider, *steps):
    return Say("".join(move.text for step in steps for move in aider.moves(step)))


def test_its_own_lint_still_runs_and_a_note_costs_no_round(shop):
    aider = Aider(install_hooks(shop, "aider").commit())
    decide = ("decide", "ship on Fridays", "--because", "habit", "--session", "a-peer")

    main = aider.run(
        Meanwhile(lambda: shop.cli(*decide)),
        Create("api/export.py", "print(missing_name)\n"),
        Edit("api/export.py", "print(missing_name)", "print(1)"),
    ).main

    _, linted = main.requests
    assert linted.count("F821 undefined name 'missing_name'") == 1
    assert "ship on Fridays" in linted.partition("print(missing_name)")[0]  # In the read-only file.
    assert "aider/" not in shop.git("status", "--porcelain")
    assert shop.cli("run", "--form", "chokepoint").returncode == 0
    assert "output to the chat?" not in shop.read(".aider.chat.history.md")


def test_the_users_lint_and_load_still_run_and_every_file_of_an_answer_is_its_own(shop):
    write_script(shop.root / "lint", 'echo "style fault in $1"; [ "$1" != api/export.py ]')
    config = 'lint-cmd:\n  - "python: ./lint"\nload: mine\nauto-commits: false\n'
    shop.write({".aider.conf.yml": config, "mine": "/read-only habits.md\n"})
    aider = Aider(install_hooks(shop.write({"habits.md": "Short names.\n"}), "aider").commit())
    aider.files = [SKIP_THE_SESSION_CHECK.path]
    second = Create("api/export.py", "from api.store import order_rows\n")

    main = aider.run(in_one_answer(aider, SKIP_THE_SESSION_CHECK, second)).main

    assert main.heard(ORIENT, "Short names.") == 0
    assert main.heard(*SESSION_CHECK_MESSAGE, "added 3 bypasses", "fault in api/export.py") == 1
    assert main.heard("fault in api/routes.py") is None
    assert main.requests[1].count(SESSION_CHECK_MESSAGE[3]) == 1
