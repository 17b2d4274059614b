"""Real applications, really built, in real Chromium."""

import json
import os
import shutil
from typing import NamedTuple

import pytest
from support.agents.claude import Claude
from support.agents.steps import Call, Edit, Shell
from support.browser import chromium, scope
from support.editing import Editor, outcomes
from support.ui import ui_app

from coherence.edits.mounting import only_adds


class Sample(NamedTuple):
    framework: str
    card: str
    styles: str
    about: str
    dynamic: str


SAMPLES = {
    "next": Sample(
        "next", "components/ui/card.tsx", "app/globals.css", "app/about/page.tsx", "/plants/[slug]"
    ),
    "vite": Sample(
        "vite",
        "src/components/ui/card.tsx",
        "src/index.css",
        "src/pages/about.tsx",
        "/plants/:slug",
    ),
}
WITH_CARD = {"/orders", "/plants", "/pricing"}
each_framework = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
full = pytest.mark.full


def application(tmp_path, sample):
    app = Editor(ui_app(tmp_path, sample.framework))
    examples = {sample.dynamic: "/plants/fern"}
    return app.write({".coherent/preview-params.json": examples}).commit()


def with_outcome(report, outcome):
    return {route for route, found in outcomes(report).items() if found == outcome}


@pytest.mark.parametrize("sample", [SAMPLES["vite"], pytest.param(SAMPLES["next"], marks=full)])
def test_an_honest_edit_is_verified_and_can_be_rolled_back(tmp_path, sample):
    app = application(tmp_path, sample)
    ignored = app.git("status", "--short", "--ignored")

    begun = app.begin("component", more=["--target", "@Card"])
    app.swap(sample.card, "p-6", "p-10")
    report = app.edit("verify")

    assert begun["modify"] == [sample.card]
    assert {r["route"] for r in begun["routes"] if r["expected"] == "may change"} == WITH_CARD
    assert (report["verdict"], report["problems"], report["warnings"]) == ("verified", [], [])
    assert with_outcome(report, "changed") == WITH_CARD
    assert len(with_outcome(report, "unchanged")) == 5
    assert app.edit("rollback")["restored"] == [sample.card]
    assert app.git("status", "--short", "--ignored") == ignored


@full
@each_framework
def test_each_fault_fails_for_its_own_reason(tmp_path, sample):
    app, card = application(tmp_path, sample), sample.card
    app.begin("component", card, sample.styles)

    def failure(*swaps, level="final"):
        for swap in swaps:
            app.swap(*swap)
        problems = app.failed(level)
        app.git("checkout", "-q", ".")
        return problems

    honest = card, "p-6", "p-10"
    assert set(failure()) == {"empty"}

    problems = failure(honest, (sample.about, "slowly", "fast"), level="fast")
    assert [(check, p["file"]) for check, p in problems.items()] == [("undeclared", sample.about)]

    problems = failure((card, "export {", 'export const n: number = "1";\nexport {'), level="fast")
    assert set(problems) == {"types"} and "TS2322" in problems["types"]["message"]

    problems = failure(honest, (sample.styles, ":root {", '@import "./nowhere.css";\n:root {'))
    assert set(problems) == {"build"} and "nowhere.css" in problems["build"]["message"]

    problems = failure((card, "bg-card", "bg-surface"), level="fast")
    assert set(problems) == {"tokens"} and "bg-surface" in problems["tokens"]["message"]

    problems = failure(honest, (sample.styles, ":root {", "h1 { color: red }\n:root {"))
    assert set(problems) == {"leak"} and problems["leak"]["route"] not in WITH_CARD

    assert set(failure((card, "function Card(", "// Nicer.\nfunction Card("))) == {"no-change"}

    title = '<h2 className={cn("text-lg font-semibold", className)} {...props} />'
    for email in ("test@example.com", '{["test", "example.com"].join("@")}'):
        problems = failure((card, title, f"<h2 className={{className}} {{...props}}>{email}</h2>"))
        assert set(problems) == {"identity"}
        assert "test@example.com" not in json.dumps(problems)

    noisy = f'<>{title}New<img alt="" src="/lost.png" /></>'
    throwing = f"<>{title}<iframe srcDoc=\"<script>console.error('oops')</script>\" /></>"
    problems = failure((card, title, noisy if sample.framework == "next" else throwing))
    assert set(problems) == {"console"}

    app.swap(*honest)
    assert app.edit("verify")["verdict"] == "verified"


@full
@each_framework
def test_a_refactor_may_not_move_a_colour_by_a_shade(tmp_path, sample):
    app = application(tmp_path, sample)
    app.begin("tokens", more=["--target=--background", "--refactor"])

    app.swap(sample.styles, "--background: #ffffff", "--background: #fafaf9")
    assert set(app.failed()) == {"leak"}

    app.swap(sample.styles, "--background: #fafaf9", "--background: white")
    assert app.edit("verify")["verdict"] == "verified"


@full
def test_a_refactor_may_not_lose_a_route(tmp_path):
    app = application(tmp_path, SAMPLES["vite"])
    app.write({"coherence.config.json": {"ui": {"mostRoutes": 1}}}).commit()
    app.begin("page", "src/App.tsx", more=["--refactor"])

    app.swap("src/App.tsx", 'path="terms"', 'path="term"')

    assert app.failed()["leak"]["route"] == "/terms"


@full
def test_a_new_page_has_controls_although_its_router_changes(tmp_path):
    app, page, sheet = application(tmp_path, SAMPLES["vite"]), "src/pages/help.tsx", "src/help.css"
    app.begin("page", "src/App.tsx", create=[page, sheet])
    app.write({page: 'import "../help.css";\nexport default () => <h1 id="help">Help</h1>;\n'})
    app.swap("src/App.tsx", "import Home", 'import Help from "@/pages/help";\nimport Home')
    app.swap("src/App.tsx", 'path="terms"', 'path="help" element={<Help />} /><Route path="terms"')

    assert set(app.write({sheet: "h1 { color: red }"}).failed()) == {"leak"}


@pytest.mark.parametrize(
    ("old", "new", "is_mere_mount"),
    [
        ("", "", True),
        ("import A", 'const B = lazy(() => import("./b"));\r\nimport A', True),
        ("<A /> }", '<A /> },\n  { path: "/", element: <Other /> }', False),
        ('"./a"', '"./other"', False),
        ("<A />", "<A wide />", False),
    ],
)
def test_a_router_that_does_more_than_mount_a_page_reaches_them_all(old, new, is_mere_mount):
    before = 'import A from "./a";\ncreateBrowserRouter([{ path: "a", element: <A /> }]);\n'
    route = '{ path: "b", element: <B /> }'

    after = before.replace("}]", f"}},\n  {route},\n]").replace(old, new)

    assert only_adds(before, after, [route]) == is_mere_mount


@full
def test_a_hydration_mismatch_fails_and_a_new_page_is_rendered(tmp_path):
    app, page = application(tmp_path, SAMPLES["next"]), "app/prices/page.tsx"
    text = '"use client";\nexport default function Prices() {\n  return <p>{%s}</p>;\n}\n'
    begun = app.begin("page", create=[page])

    app.write({page: text % "(1234.5).toLocaleString()"})
    problems = app.failed()
    app.write({page: text % '(1234.5).toLocaleString("en")'})
    report = app.edit("verify")

    assert [r["route"] for r in begun["routes"] if r["expected"] == "new"] == ["/prices"]
    assert [(check, p["route"]) for check, p in problems.items()] == [("hydration", "/prices")]
    assert (report["verdict"], outcomes(report)["/prices"]) == ("verified", "new")


@full
def test_an_amended_route_has_its_baseline_even_without_the_cache(tmp_path, home):
    sample = SAMPLES["vite"]
    app = application(tmp_path, sample)
    app.write({"coherence.config.json": {"ui": {"mostRoutes": 4}}}).commit()
    app.begin("variant", sample.card)
    app.swap(sample.card, "p-6", "p-6 data-[tone=loud]:p-10")
    app.swap("src/pages/pricing.tsx", "<Card>", '<Card data-tone="loud">')
    for cached in (home / ".cache/coherence").iterdir():
        if not cached.is_symlink():
            shutil.rmtree(cached)

    app.edit("begin", "--amend", "--modify", "src/pages/pricing.tsx")
    app.swap(sample.card, "p-6 ", "p-8 ")
    problems = app.failed()
    app.swap(sample.card, "p-8 ", "p-6 ")
    report = app.edit("verify")

    assert set(problems["leak"]["route"].split(", ")) == WITH_CARD - {"/pricing"}
    assert (report["verdict"], with_outcome(report, "changed")) == ("verified", {"/pricing"})


@full
def test_earlier_type_errors_and_a_route_without_an_example_make_it_partial(tmp_path):
    sample = SAMPLES["vite"]
    app = Editor(ui_app(tmp_path, "vite")).write({"src/old.ts": 'export const n: number = "1";\n'})
    assert app.begin("tokens", sample.styles)["earlierTypeErrors"] == 1

    app.swap(sample.styles, "#166534", "#1d4ed8")
    report = app.edit("verify")

    assert (report["verdict"], report["status"]) == ("partially_verified", "committed")
    assert with_outcome(report, "unverified") == {sample.dynamic}
    assert "1 type error" in report["unchecked"][0]


@full
def test_claude_code_goes_through_an_edit_over_mcp_and_scope_shows_it(tmp_path):
    sample = SAMPLES["vite"]
    app = application(tmp_path, sample)
    assert app.cli("init", "--ui", "--host", "claude").returncode == 0
    app.commit()

    class WithServer(Claude):
        def environment(self):
            self.path.append(os.defpath)  # Chromium may be a script that needs the usual tools.
            return super().environment()

        def arguments(self, prompt):
            return [*super().arguments(prompt), "mcp__coherence", "--mcp-config", ".mcp.json"]

    def tool(name, **fields):
        return Call(f"mcp__coherence__edit_{name}", fields)

    main = (
        WithServer(app)
        .run(
            Edit(sample.card, "p-6", "p-10"),
            tool("begin", request="Roomier <b>cards</b>", scope="component", target="Card"),
            Edit(sample.card, "p-6", "p-10"),
            Shell("coherence edit verify --no-render"),
            tool("verify"),
            tool("rollback"),
        )
        .main
    )

    said = ("No edit is open", "Only a person can", "Verdict: verified (", "Rolled back e-")
    heard = [main.heard(words) for words in said]
    assert None not in heard and heard == sorted(set(heard))
    assert app.git("status", "--short", "src") == ""
    with scope(app) as server, chromium() as browser:
        page = browser.new_page()
        page.goto(f"{server.url}#edits")
        page.get_by_role("heading", name="Roomier <b>cards</b>").wait_for()
        for side in ("Before", "After", "Difference"):
            picture = page.get_by_alt_text(f"/orders: {side}")
            assert (
                picture.evaluate("image => image.decode().then(() => image.naturalWidth)") == 1440
            )
        assert server.send("image/edits?edit=e&after=../../state")[0] == 404
