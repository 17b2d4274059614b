"""The Tasks view: in real Chromium, and to requests that are not its own page's."""

import json
from pathlib import Path

from playwright.sync_api import expect
from support.browser import scope
from support.tasks import configure, processes_of, script

MARKUP = "<img src=x onerror=alert(1)>"
WORK = f"""cat > ~/prompt; echo 'Looking at {MARKUP}'
until [ -e ~/go ]; do sleep 0.1; done
mkdir -p reports; echo 'TITLE = "{MARKUP}"' > reports/titles.py
printf '# Reports\\n\\nPrints them.\\n' > reports/Reports.spec.md
until [ -e ~/end ]; do sleep 0.1; done"""


def test_from_assignment_to_report_and_a_kill(bank, page):
    configure(agents={"mine": [script(WORK)], "slow": [script("echo Waiting; sleep 600", "slow")]})
    page.on("dialog", lambda dialog: dialog.accept())
    chosen = page.locator(".chosen")

    def assign(agent):
        page.get_by_label("Task", exact=True).press_sequentially("Add a/b")
        page.get_by_label("End state").fill("titles print")
        page.get_by_label("Agent", exact=True).select_option(agent)
        page.get_by_role("button", name="Assign").click()

    with scope(bank, at_terminal=True, command="start") as server:
        page.goto(server.url)
        assign("mine")
        expect(chosen.locator(".steps")).to_contain_text(f"Looking at {MARKUP}")
        assert (Path.home() / "prompt").read_text().startswith("Add a/b\n\nIt is done when: titles")
        (Path.home() / "go").touch()
        expect(chosen.locator(".stage")).to_contain_text("reports", ignore_case=True)
        (Path.home() / "end").touch()
        expect(chosen.locator(".report")).to_contain_text("reports/titles.py: added, +1 -0")
        expect(chosen.locator("pre .added").last).to_have_text(f'+TITLE = "{MARKUP}"')

        assign("slow")
        expect(chosen.locator(".steps")).to_contain_text("Waiting")
        page.get_by_role("button", name="Kill").click()
        expect(chosen.locator(".summary")).to_contain_text("slow was killed")
        expect(page.get_by_role("button", name="Undo")).to_have_count(0)  # It changed nothing.
        assert processes_of(chosen.locator("header h2").inner_text()) == []

        page.get_by_label("In its own worktree").check()
        assign("mine")
        page.get_by_role("button", name="Undo").click()
        expect(chosen.locator("header")).to_contain_text("undone")
        expect(page.get_by_role("button", name="Undo")).to_have_count(0)


def test_only_a_persons_own_page_starts_a_program(bank):
    configure(agents={"mine": ["true"]})
    form, path = json.dumps({"agent": "mine", "prompt": "Do it"}), "api/tasks/assign"
    with scope(bank, at_terminal=True, command="start") as server:
        own = f"http://{server.host}"
        refused = [
            server.send(f"/{path}", form, Origin=own),
            server.send(f"/wrong/{path}", form, Origin=own),
            server.send(path, form),
            server.send(path, form, Origin="http://other.example"),
            server.send(path, form, Origin="http://other.example", Host="other.example"),
        ]
    with scope(bank, command="start") as server:  # No person started this one.
        refused.append(server.act("tasks/assign", agent="mine", prompt="Do it"))

    assert [answer[0] for answer in refused] == [403] * 6
    assert json.loads(bank.cli("task", "list", "--json").stdout) == {"tasks": []}
