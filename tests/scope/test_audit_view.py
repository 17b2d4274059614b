"""The Audit view in real Chromium."""

from playwright.sync_api import expect
from support.browser import scope
from support.session import Session

MARKUP = "echo '<img src=x onerror=alert(1)>'"


def test_calls_appear_as_they_are_decided_and_stay_out_of_a_snapshot(project, page, tmp_path):
    session, rows = Session(project), page.locator("main tbody tr")
    with scope(project) as server:
        page.goto(f"{server.url}#audit")
        expect(page.get_by_text("No call is logged")).to_be_visible()

        session.begin("Bash", command=MARKUP)
        session.begin("Bash", command="git push --force origin main")

        expect(rows.locator("code")).to_have_text(["git push --force origin main", MARKUP])
        expect(page.get_by_text("chain whole: 2 entries")).to_be_visible()
        page.get_by_role("link", name="denied").click()
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text("git.force-push")

    assert project.cli("scope", "--snapshot", "--out", str(tmp_path / "a.html")).returncode == 0
    assert "git push --force" not in (tmp_path / "a.html").read_text()
