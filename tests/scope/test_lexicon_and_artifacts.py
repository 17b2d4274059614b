"""The Lexicon and Artifacts views in real Chromium."""

import json

from playwright.sync_api import expect
from support.browser import scope

from coherence.library import Workspace
from coherence.scope.surveyor import Surveyor

MARKUP = '</script><img src=x onerror="document.title=1">'
LEXICON = {
    "concepts": [
        {
            "name": "customer",
            "definition": f"One who pays. {MARKUP}",
            "aliases": ["account holder"],
            "rejected": [
                {"alternative": "shopper", "because": "invoices say customer"},
                {"alternative": "a row for each visit", "because": "people come back"},
            ],
        },
        {"name": "order", "definition": "What was asked for.", "related": ["customers", "till"]},
    ],
    "rejected": [{"alternative": "thingy", "because": "it says nothing"}],
}


def uses(term):
    return {
        f"{term}.py": f'class {term.title()}:\n    """The {term} is kept."""\n',
        f"keep_{term}.py": f'def keep_{term}({term}):\n    """Keeps a {term}."""\n',
        f"{term}.md": f"Each {term} is kept, and the {term} is shown.\n",
    }


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def terms(page):
    return page.locator("tbody strong")


def test_the_lexicon(project, page):
    project.write({"lexicon.json": LEXICON, **uses("voucher"), **uses("parcel")}).commit()
    with scope(project) as server:
        page.goto(f"{server.url}#lexicon")
        customer = card(page, "customer")
        expect(customer.locator(".lead")).to_have_text(f"One who pays. {MARKUP}")
        expect(customer).to_contain_text("account holder")
        expect(customer.locator("dd p")).to_have_text(
            [
                "shopper invoices say customer",
                "a row for each visit people come back (not looked for)",
            ]
        )
        expect(page.locator(".card").last).to_contain_text("thingy it says nothing")
        related = card(page, "order").locator("dd")
        expect(related).to_have_text("customers, till")
        related.get_by_role("link").click()
        expect(page.locator(".card.target h2")).to_have_text("customer")
        page.get_by_role("searchbox").fill("shopper")
        expect(page.locator(".card h2")).to_have_text(["customer"])
        page.get_by_role("searchbox").fill("")

        page.get_by_role("link", name="Coherence's terms").click()
        expect(card(page, "chokepoint")).to_be_visible()
        page.get_by_role("link", name="Undefined terms").click()
        expect(terms(page)).to_have_text(["parcel", "voucher"])

        surveyed = server.read("lexicon")["survey"]
        project.write(uses("tariff"))
        assert server.read("lexicon")["survey"] == surveyed
        parcel = {"name": "parcel", "definition": "What is sent."}
        project.write({"lexicon.json": {"concepts": [parcel]}})
        expect(terms(page)).to_have_text(["tariff", "voucher"])

        project.write({"lexicon.json": '{"concepts": ['})
        expect(page.locator("main .notice")).to_contain_text("lexicon.json:1")


def test_the_first_answer_does_not_wait_for_the_survey_and_edits_start_no_other(project):
    surveyor = Surveyor(project.write(uses("voucher")).root)
    surveyor.keep_up("lexicon", "files")
    assert surveyor.latest is None
    assert surveyor.collect(wait=True)
    assert [each.term for each in surveyor.latest.terms] == ["voucher"]
    surveyor.keep_up("lexicon", "edited files")
    assert not surveyor.collect(wait=True)


def test_artifacts_follow_reads_and_writes(project, page):
    config = {"artifacts": {"strict": ["plan.md"]}}
    files = {"plan.md": "one\n", "task.md": "mine\n", "AGENTS.md": "Be brief.\n", "app.py": ""}
    project.write({**files, "coherence.config.json": config, ".gitignore": "task.md\n"}).commit()
    with scope(project) as server, Workspace(project.root) as workspace:
        planner, executor = workspace.session("planner"), workspace.session(MARKUP)
        page.goto(f"{server.url}#artifacts")
        expect(page.locator("tbody .path")).to_have_text(["AGENTS.md", "plan.md"])
        plan, task = (page.locator("tr", has_text=name) for name in ("plan.md", "task.md"))
        expect(plan).to_contain_text("strict")
        expect(plan).to_contain_text("No agent in the last day")

        executor.read("plan.md")  # No file changes.
        expect(plan.locator("li")).to_have_text([f"✓current Session {MARKUP}"])
        planner.update("plan.md", lambda text: text + "two\n")
        expect(plan.locator("li .badge")).to_have_text(["!stale", "✓current"])
        expect(plan.locator("td").nth(2)).to_contain_text("Session planner")
        (listed, _) = json.loads(project.cli("artifacts", "--json").stdout)["artifacts"]
        expect(plan.locator("td").nth(1)).to_have_text(listed["version"][:8])

        page.get_by_role("link", name="stale").click()
        expect(page.locator("tbody .path")).to_have_text(["plan.md"])
        executor.read("plan.md")
        expect(page.get_by_text("Nothing matches")).to_be_visible()
        page.get_by_role("link", name="stale").click()

        executor.read("task.md")
        expect(task).to_contain_text("current")
        project.write({"task.md": None})  # Git ignores it.
        expect(task).to_contain_text("deleted")


def test_a_snapshot_holds_both(project, page, tmp_path):
    project.write({"lexicon.json": LEXICON, "plan.md": "one\n", **uses("voucher")}).commit()
    out = tmp_path / "scope.html"
    assert project.cli("scope", "--snapshot", "--out", str(out)).returncode == 0
    page.goto(f"{out.as_uri()}#lexicon?part=undefined")
    expect(terms(page)).to_have_text(["voucher"])
    page.get_by_role("navigation").get_by_text("Artifacts").click()
    expect(page.locator("tbody .path")).to_have_text(["lexicon.json", "plan.md"])
