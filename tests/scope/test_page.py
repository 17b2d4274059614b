"""The page in real Chromium. Each test is one visit, since a visit costs a second to begin."""

import re

from playwright.sync_api import expect
from support.bank import BYPASS, MENDED, without_its_rule
from support.browser import scope
from support.records import ask, stored

MARKUP = '</script><img src=x onerror="document.title=1"><!--'
PRACTICE = """
    - close the day: The books are closed in order.
      when: explicit
      step: Lock the rows.
      step: Add them up.
      because: a late payment would be missed
    """


def stop(page, folder):
    return page.locator(".stop", has=page.locator(f'.cover[title="{folder}"]'))


def choose(page, folder):
    stop(page, folder).locator(".cover").click()


def section(page, title):
    return page.locator(".inspector section", has=page.get_by_role("heading", name=title))


def tab(page, title):
    page.get_by_role("navigation").get_by_text(title).click()


def test_a_gap_that_is_accepted_stops_asking_for_a_look(bank, page):
    with scope(bank) as server:
        page.goto(server.url)
        expect(page.locator("a.gaps")).to_contain_text("1 of 2 entrances")

        assert bank.cli("scaffold", "control", "--baseline").returncode == 0

        expect(page.locator(".gate", has_text="/rates")).to_contain_text("1 accepted gap")
        expect(page.locator("a.gaps")).to_have_count(0)
        page.get_by_role("link", name="Gaps in the baseline").click()
        expect(section(page, "In the baseline")).to_contain_text("GET /rates")


def test_selecting_on_the_map(bank, page):
    with scope(bank) as server:
        page.goto(server.url)
        expect(page.locator("h1")).to_have_text("The one enforced invariant holds")
        expect(page.locator(".gate", has_text="/balance")).to_contain_text("meets X1")
        expect(page.locator(".gate", has_text="/rates")).to_contain_text("no traced control")
        expect(page.locator(".plane .chip.solid")).to_have_text(["X1"])
        expect(page.locator(".plane .chip.hatched")).to_have_text(["C1"])

        page.locator(".gate .cover", has_text="/rates").click()
        expect(page.locator(".stop.dim .name")).to_have_text(["ledger"])
        expect(page.locator(".strand:not(.dim)")).to_have_count(2)
        hop = section(page, "Interfaces on its route").get_by_role("link")
        expect(hop).to_have_text(re.compile(r"web → rates\d sites?"))
        hop.click()
        page.get_by_role("link", name="web/app.py:4").click()
        expect(page.locator("dialog [aria-current=true]")).to_have_text(
            "4from rates.table import rate"
        )
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(0)
        expect(page.locator(".inspector h2")).to_have_text("web → rates")

        page.locator(".gate .trust").first.click()
        expect(page.locator(".mark.lit .chip")).to_have_text(["X1"])
        expect(section(page, "Crossings")).to_contain_text("public → account")

        choose(page, "rates")
        page.get_by_role("link", name="Open its 1 folder").click()
        expect(stop(page, "rates/live").locator(".tags")).to_contain_text("caller")
        expect(section(page, "Callers").locator(".main")).to_have_count(2)
        expect(section(page, "Callees")).to_have_count(0)
        page.reload()
        choose(page, "rates/live")
        expect(stop(page, "rates").locator(".tags")).to_contain_text("callee")
        page.get_by_role("link", name="Fold rates").click()
        expect(stop(page, "rates/live")).to_have_count(0)

        page.keyboard.press("/")
        page.keyboard.type("LEDG")
        page.keyboard.press("Enter")
        expect(page.locator(".selected .name")).to_have_text("ledger")

        page.locator(".viewport").focus()
        before = stop(page, "web").bounding_box()
        page.keyboard.press("+")
        assert stop(page, "web").bounding_box()["width"] > before["width"]
        page.keyboard.press("0")
        page.mouse.move(before["x"] + 20, before["y"] + 20)
        page.mouse.down()
        page.mouse.move(before["x"] + 70, before["y"] + 20, steps=3)
        page.mouse.up()
        assert round(stop(page, "web").bounding_box()["x"] - before["x"]) == 50
        expect(page.locator(".selected .name")).to_have_text("ledger")
        page.keyboard.press("Escape")
        expect(page.locator(".selected")).to_have_count(0)


def test_an_edit_shows_without_a_reload_or_a_lost_selection(bank, page):
    with scope(bank.write(BYPASS)) as server:
        page.goto(server.url)
        expect(page.locator("h1")).to_have_text("1 invariant is broken")
        expect(page.locator(".selected.broken")).to_contain_text("bypass rates/table.py:1")
        expect(stop(page, "rates")).to_contain_text("bypasses X1")

        choose(page, "web")
        page.keyboard.press("ArrowLeft")
        where = page.locator(".plane").get_attribute("style")
        page.evaluate("window.isSameVisit = true")
        bank.write(MENDED)
        expect(page.locator("h1")).to_have_text("The one enforced invariant holds")
        expect(page.locator(".broken")).to_have_count(0)
        bank.write({"web/app.py": bank.read("web/app.py") + '\n@app.get("/new")\ndef new(): ...\n'})
        expect(page.locator(".gate", has_text="/new")).to_contain_text("no traced control")
        more = "".join(f'\n@app.get("/n{n}")\ndef n{n}(): ...\n' for n in range(3))
        bank.write({"web/app.py": bank.read("web/app.py") + more})
        section(page, "Entrances").get_by_text("3 more").click()
        expect(section(page, "Entrances").get_by_role("link")).to_have_count(6)
        page.locator(".selected .cover").focus()
        bank.write({"coherence.config.json": "{"})
        expect(page.locator("h1")).to_have_text("The specs have 1 problem")

        expect(page.locator(".selected .cover")).to_be_focused()
        expect(page.locator(".selected .name")).to_have_text("web")
        assert page.locator(".plane").get_attribute("style") == where
        expect(section(page, "Entrances").get_by_role("link")).to_have_count(6)
        assert page.evaluate("window.isSameVisit")
    expect(page.get_by_role("alert")).to_contain_text("out of date")


def test_a_person_acknowledges_and_approves(bank, page):
    ask(bank, "escalate", "May the rule go?", "--because", "it is in the way", "--session", "s")
    with scope(bank, at_terminal=True) as server:
        page.goto(server.url + "#runs")
        page.get_by_role("button", name="Acknowledge").click()
        page.keyboard.type("Yes, for")
        without_its_rule(bank)
        expect(page.locator(".pinned")).to_contain_text("1 escalation, 1 weakened rule")
        page.keyboard.type(" now")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Recorded acknowledgement")

        page.get_by_role("button", name="Approve").click()
        page.keyboard.press("Enter")
        expect(page.locator(".pinned")).to_have_count(0)
    by_kind = {record["kind"]: record for record in stored(bank)}
    assert by_kind["acknowledgement"]["human"] == "Yes, for now"
    assert by_kind["acknowledgement"]["agent"] == by_kind["approval"]["agent"] == "person"
    assert bank.cli("run", "--no-server").returncode == 0


def test_the_views_live_and_in_a_snapshot(bank, page, tmp_path):
    bank.write({"ledger/Ledger.practice.md": PRACTICE})
    bank.write({"rates/table.py": BYPASS["rates/table.py"].replace("\n", f"  # {MARKUP}\n", 1)})
    first = ask(bank, "decide", "keep cents", "--because", MARKUP)["id"]
    reasons = ("--over", "floats", "--because", "they drift", "--human", "never lose a cent")
    ask(bank, "decide", "round half even", *reasons, "--cite", first)
    ask(bank, "enact", "close the day", "--step", "1=done", "--step", "2=skipped:no rows")
    bank.cli("run", "--no-server", "--session", "night", "--agent", "checker")
    assert bank.cli("scope", "--snapshot", "--out", tmp_path / "scope.html").returncode == 0

    with scope(bank) as server:
        page.goto(server.url)
        look_at_every_view(page)
    page.goto("about:blank")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 820, "height": 900})
    page.emulate_media(color_scheme="dark")
    page.goto((tmp_path / "scope.html").as_uri())
    look_at_every_view(page)
    assert [url for url in requests if not url.startswith("data:")] == [page.url.partition("#")[0]]
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 23)")


def look_at_every_view(page):
    def is_plain_and_fits():
        overflow = (
            "[...document.querySelectorAll('html, main')].some(e => e.scrollWidth > e.clientWidth)"
        )
        return not page.locator("img").count() and not page.evaluate(overflow)

    page.locator(".plane a.bypass").click()
    expect(page.locator("dialog [aria-current=true]")).to_contain_text(MARKUP)
    assert is_plain_and_fits()
    page.get_by_role("button", name="Close").click()
    section(page, "Callers").get_by_role("link", name="web").click()
    expect(page.get_by_role("link", name="web/app.py:3")).to_be_visible()

    tab(page, "Components")
    expect(page.locator("tr", has_text="Answers requests.")).to_contain_text("edge-team")
    assert is_plain_and_fits()
    page.locator("tr").get_by_text("1 broken").click()
    expect(page.locator(".card h2")).to_have_text(["one door"])
    expect(page.locator(".card")).to_contain_text(MARKUP)
    assert is_plain_and_fits()

    tab(page, "Practices")
    practice = page.locator(".card", has_text="close the day")
    expect(practice).to_contain_text("1 of 2 steps done")
    expect(practice).to_contain_text("no rows")

    tab(page, "Runs")
    expect(page.locator(".card")).to_contain_text("checker in night")
    expect(page.locator(".card")).to_contain_text("rates/table.py:1")

    tab(page, "Journal")
    page.get_by_role("searchbox").fill("floa")
    expect(page.locator(".card h2")).to_have_text(["round half even"])
    expect(page.locator(".card dt")).to_have_text(["Rejected", "Why", "The person said", "Cites"])
    expect(page.locator(".card q")).to_have_text("never lose a cent")
    page.locator(".card dd .site").click()
    expect(page.locator(".card h2")).to_have_text(["keep cents"])
    expect(page.locator(".card")).to_contain_text(MARKUP)
    expect(page.locator(".card")).to_contain_text("decision: round half even")
    assert is_plain_and_fits()
