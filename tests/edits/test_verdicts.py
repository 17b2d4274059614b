import pytest
from support.editing import Editor, outcomes, plain_site
from support.project import at_a_terminal
from support.session import APP, BYPASS

from coherence.edits.model import Capture, Page, Planned
from coherence.edits.rendering import following_redirects

HOME = "web/home.html"


def test_only_a_person_switches_renders_off(project):
    site = plain_site(project)
    assert "Only a person" in site.refused("renders", "off")
    assert at_a_terminal(site, b"y", "edit", "renders", "off").returncode == 0
    site.begin("page", HOME)
    site.swap(HOME, "Home", "Welcome").write({"api/main.py": "x = 1\n", "web/AGENTS.md": "Hi"})

    assert "Only a person" in site.refused("verify", "--no-render")
    assert site.edit("verify", "--level", "fast")["verdict"] is None
    report = site.edit("verify", cwd="web")

    assert (report["verdict"], report["status"]) == ("verified_without_visual", "committed")
    assert (report["changes"], report["outside"]) == ([HOME], ["api/main.py", "web/AGENTS.md"])
    site.write({"web/style.css": "h1 {}\n"})
    assert site.edit("inventory")["changedOutside"] == ["web/style.css"]


def test_a_build_that_was_broken_already_is_not_the_edits_fault(project):
    site = plain_site(project).write({"web/old.html": "BROKEN"}).without_renders()
    assert "already broken" in site.begin("page", HOME)["warnings"][0]

    report = site.swap(HOME, "Home", "Welcome").edit("verify")

    assert (report["verdict"], report["status"]) == ("blocked_by_preexisting_failure", "committed")


@pytest.mark.full
def test_what_cannot_be_compared_is_named_and_a_mask_mends_an_unstable_page(project):
    routes = ["/home.html", "/account", "/lottery", "/lost"]
    site = plain_site(project, routes=routes)
    assert len(site.begin("page", HOME)["warnings"]) == 3

    report = site.swap(HOME, "Home", "Welcome").edit("verify")

    assert report["verdict"] == "partially_verified"
    assert list(map(outcomes(report).get, routes)) == [
        "changed",
        "unverified",
        "unstable",
        "unverified",
    ]
    assert all(word in " ".join(report["unchecked"]) for word in ("login", "ui.masks", "404"))

    site = plain_site(project, routes=["/lottery"], masks={"/lottery": ["p"]})
    site.begin("page", HOME, more=["--refactor"])
    assert site.swap(HOME, "\n", "\n\n").edit("verify")["verdict"] == "verified"


@pytest.mark.full
def test_a_page_that_holds_the_time_of_its_build_is_unstable_not_a_leak(project):
    site = plain_site(project, build="date +%N > built.html", routes=["/built.html", "/home.html"])
    site.begin("page", HOME, more=["--refactor"])

    report = site.swap(HOME, "\n", "\n\n").edit("verify")

    assert outcomes(report) == {"/built.html": "unstable", "/home.html": "unchanged"}


@pytest.mark.full
def test_an_edit_cannot_loosen_its_own_checks(project):
    site = plain_site(project)
    site.begin("page", HOME, more=["--refactor"])
    site.swap(HOME, "Home", "Welcome")
    site.swap("coherence.config.json", '"app"', '"masks": {"*": ["h1"]}, "app"')

    report = site.edit("verify", status=1, env={"CHROMIUM": "/nowhere"})

    assert [problem["check"] for problem in report["problems"]] == ["leak"]
    assert "`ui.masks` now hides" in site.cli("run", "--no-server").stdout


def test_a_new_bypass_an_ignored_setting_and_a_missing_file_fail(project):
    site = plain_site(project.write(APP), folder=".").without_renders()
    site.begin("new-component", "app/views.py", create=["card.html"])

    site.write({"app/views.py": BYPASS, ".env": "THEME=dark\n"})
    problems = site.failed("fast")

    places = {check: problem["file"] for check, problem in problems.items()}
    assert places == {"bypass": "app/views.py", "undeclared": ".env", "missing": "card.html"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--scope page", "at least one file"),
        ("--scope page --modify web/new.html", "does not exist"),
        ("--scope page --create web/home.html", "exists already"),
        ("--scope page --modify web", "is a folder"),
        ("--scope page --modify web/link.html", "is a link"),
        ("--scope page --create ../elsewhere.html", "outside the project"),
        ("--scope page --create web/node_modules/a.js", "installed or generated"),
        ("--scope page --modify web/style.css", "takes the scope tokens"),
        ("--scope tokens --modify web/home.html", "no stylesheet"),
        ("--scope component --target Nothing", "No component or token"),
        ("--amend --modify web/home.html", "No edit is open"),
    ],
)
def test_a_wrong_declaration_opens_nothing(project, arguments, cause):
    site = plain_site(project)
    (site.root / "web/link.html").symlink_to("home.html")

    assert cause in site.refused("begin", "As asked", *arguments.split())


def test_an_id_is_on_record_for_the_team_and_never_given_out_again(project):
    card, text = "web/card.tsx", "/** @coherent-id %s */\nexport const Card = () => <p />;\n"
    site = plain_site(project.write({card: text % "CID-007"})).without_renders()
    assert site.cli("decide", "Drop the card", "--because", "unused").returncode == 0
    site.commit().begin("component", card)
    site.write({card: None}).edit("verify")
    assert ".coherence/edits/" in site.git("status", "--short")
    site.commit().git("clone", "-q", ".", "../clone")

    clone = Editor(site.root.parent / "clone")
    assert clone.without_renders().begin("new-component", create=[card])["freeIds"][0] == "CID-008"
    assert set(clone.write({card: text % "CID-007"}).failed("fast")) == {"ids"}

    site.edit("rollback")
    assert site.commit().git("diff", "--stat", "HEAD~2") == ""


def test_errors_that_a_mended_syntax_error_had_hidden_are_not_new(project):
    compiler = (
        "grep -q Home home.html && echo \"home.html(1,1): error TS1005: ';' expected.\" "
        '|| echo "old.ts(1,1): error TS2322: Not assignable."; exit 2'
    )
    site = plain_site(project, typecheck=compiler).without_renders()
    site.begin("page", HOME)

    report = site.swap(HOME, "Home", "Welcome").edit("verify", "--level", "fast")

    assert report["unchecked"] == ["The project already had 1 type error: web/old.ts."]


def test_a_folder_that_is_moved_in_is_an_undeclared_change(project):
    site = plain_site(project.write({"drafts/deep/page.html": "<p>Draft</p>"})).without_renders()
    site.begin("page", HOME)

    (site.swap(HOME, "Home", "Welcome").root / "drafts").rename(site.root / "web/drafts")

    assert site.failed("fast")["undeclared"]["file"] == "web/drafts/deep/page.html"


def test_a_component_may_change_its_words_where_they_are_kept(project):
    card = 'import words from "./en.json";\nexport const Card = () => <p>{words.a}</p>;\n'
    files = {"web/card.tsx": card, "web/en.json": {"a": "A"}, "web/tool.ts": "export {};\n"}
    site = plain_site(project.write(files)).without_renders()
    site.begin("component", more=["--target", "Card"])

    assert "web/en.json" in site.edit("begin", "--amend", "--modify", "web/en.json")["modify"]
    assert "new-component" in site.refused("begin", "--amend", "--modify", "web/tool.ts")


@pytest.mark.full
def test_settings_that_no_person_approved_cannot_stand_in_for_renders_off(project):
    site = plain_site(project).swap("coherence.config.json", "sh build.sh", "false")
    assert "No person has approved" in " ".join(site.begin("page", HOME)["warnings"])
    assert set(site.swap(HOME, "Home", "Welcome").failed()) == {"settings"}
    site.edit("rollback")

    site.swap("coherence.config.json", '"false"', '"sh build.sh", "masks": {"*": ["h1"]}')
    site.begin("page", HOME, more=["--refactor"])
    report = site.swap(HOME, "Home", "Welcome").edit("verify")

    assert report["verdict"] == "partially_verified" and "`ui.masks`" in report["unchecked"][0]


@pytest.mark.full
def test_an_edit_that_no_compared_page_shows_has_two_ways_on(project):
    def unseen():
        site = plain_site(project, routes=["/login.html", "/:page"])
        site.begin("page", HOME)
        return site.swap(HOME, "Home", "Welcome")

    site = unseen()
    assert "It may show on /:page" in site.failed()["no-change"]["message"]
    site.swap("coherence.config.json", '"app"', '"examples": {"/:page": "/home.html"}, "app"')
    report = site.edit("verify")
    assert (report["verdict"], outcomes(report)["/:page"]) == ("verified", "changed")

    unseen().edit("begin", "--amend", "--refactor")
    assert "No page shows this edit" in " ".join(site.edit("verify")["unchecked"])


@pytest.mark.parametrize(
    ("edited", "expected"),
    [("/*", "must not change"), ("/:id", "must not change"), ("/new", "may change")],
)
def test_a_redirect_leads_to_the_route_that_fits_best(edited, expected):
    start, *_ = planned = [
        Planned(route, route, "may change" if route == edited else "must not change")
        for route in ("/old/one", "/*", "/:id", "/new")
    ]
    pages = {start.route: Page(start.route, (Capture("desktop", landed_on="/new?a=1"),))}

    assert following_redirects(start, planned, pages).expected == expected
