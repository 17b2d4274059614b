import pytest
from support.ui import install_packages

from coherence.edits.app.model import App, Component, Token
from coherence.edits.app.read import read_app
from coherence.edits.inspections import classes, identity, ids, styles
from coherence.model.problems import UnavailableError
from coherence.workspace.ui_settings import Ui

TOKENS = (Token("--brand", "oklch(0.628 0.2577 29.23)", None, "a.css", 1),)
APP = App("", "next", (), (), TOKENS, {}, {}, {}, theme={"--color-brand": "var(--brand)"})


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("a.tsx", '<a className="p-2 hover:bg-red-500/50" />', "bg-red-500"),
        ("a.tsx", '<a className={cn("md:w-[13px]")} />', "w-[13px]"),
        ("a.tsx", '<a className="bg-[#abc]" />', "bg-[#abc]"),
        ("a.tsx", '<a style={{ color: "#123" }} />', "#123"),
        ("a.tsx", "<a style={{ padding: 13, opacity: 2, margin: 0 }} />", "padding: 13px"),
        ("a.tsx", '<path fill="#333333" />', "#333333"),
        ("a.ts", 'const c = ["rgb(1 2 3)"]', "rgb(1 2 3)"),
        ("a.css", "#add { color: oklch(0.5 0.1 20) }", "oklch(0.5 0.1 20)"),
        ("a.css", ":root { --a: #fff; --b: 12px } a { fill: url(#abc); color: hsl(var(--a)) }", ""),
        ("a.tsx", '<a href="#add" to="#facade" title="Fixes #1234">#123456 bg-red-500</a>', ""),
        ("a.tsx", '// #fff\nconst order = "#100234"; <a className="w-[var(--a)] w-1/2" />', ""),
        ("tailwind.config.js", 'const colors = { a: "#ff00aa" }', ""),
    ],
)
def test_hardcoded_values_are_found(path, text, found):
    problems = styles.hardcoded(APP, {path: ("", text)})

    assert [p.message.partition("»")[0][1:] for p in problems] == ([found] if found else [])


@pytest.mark.parametrize(
    ("text", "advice"),
    [('<a className="bg-[#f00]" />', "bg-brand"), ('<a fill="rgb(255,0,0)" />', "var(--brand)")],
)
def test_an_equal_token_is_suggested(text, advice):
    assert advice in styles.hardcoded(APP, {"a.tsx": ("", text)})[0].fix


def test_only_what_is_added_counts():
    old, new = "a { color: #111 }", "b { color: #111 }"

    assert styles.hardcoded(APP, {"a.css": (old, ""), "b.css": ("", f"\n{old}")}) == []
    assert [p.line for p in styles.hardcoded(APP, {"a.css": (old, f"{new}\n{old}")})] == [1]


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("Ada Quill", "<p>by ada\n  quill</p>", "git name"),
        ("Ada Quill", "<p>Ada Quillon</p>", ""),
        ("Al", "<p>Hello, Al.</p>", "git name"),
        ("Al", 'const Al = <Alert title="Also" />', ""),
        ("root", 'getElementById("root")', ""),
        ("Test", "<p>Test it</p>", ""),
        ("Test", '<a href="mailto:Ada@quill.example" />', "git email"),
        ("Test", "<p>nevada@quill.example</p>", ""),
        ("Test", '<img src="file://HOME/a.png" />', "home path"),
    ],
)
def test_the_developers_identity_is_found_and_not_printed(project, home, name, text, kind):
    project.git("config", "user.name", name)
    project.git("config", "user.email", "ada@quill.example")
    text = text.replace("HOME", str(home))

    problems = identity.leaked(project.root, {"a.tsx": ("", text)})

    assert [p.message for p in problems] == ([f"This holds your {kind}."] if kind else [])
    assert identity.leaked(project.root, {"a.tsx": (text, f"\n{text}")}) == []


def test_rendered_text_is_counted(project):
    found = identity.in_text(project.root, "Test: test@example.com, test@example.com.")
    assert found == {"git email": 2}


@pytest.mark.parametrize(
    ("now", "fault"),
    [
        ({"a:A": 1, "t:B": 2, "t:New": 4}, ""),
        ({"a:A": 1, "t:Renamed": 2, "t:B": 4}, ""),
        ({"t:A": 1, "t:B": 2, "untouched:C": None}, ""),
        ({"t:B": 2, "t:New": None}, "has no ID"),
        ({"t:B": None}, "has lost its ID"),
        ({"t:B": 4}, "was CID-002 and is now CID-004"),
        ({"t:B": 2, "t:Copy": 2}, "«Copy» shares CID-002"),
        ({"t:New": 3}, "removed component"),
    ],
)
def test_ids_are_kept(now, fault):
    components = tuple(
        Component(place.split(":")[1], place.split(":")[0], 1, n and f"CID-00{n}", "block")
        for place, n in now.items()
    )
    app = App("", "next", (), components, (), {}, {}, {})

    found = ids.faults(app, {"t"}, {"CID-001": "a:A", "CID-002": "t:B"}, {"CID-003"})

    assert [fault in problem.message for problem in found] == ([True] if fault else [])


def test_an_app_without_ids_needs_none():
    app = App("", "next", (), (Component("A", "t", 1, None, "block"),), (), {}, {}, {})
    assert ids.faults(app, {"t"}, {}, ()) == []


CSS = """@import "tailwindcss";
:root { --brand: #123 }
@theme inline { --color-brand: var(--brand); }
.text-fancy { color: red }
"""
FILES = {
    "package.json": {"dependencies": {"vite": "8"}},
    ".gitignore": "node_modules",
    "src/index.css": CSS,
    "src/old.tsx": 'export const tones = { a: "hover:bg-brand/90" }; <a className="bg-dead" />',
}


def unknown(project, files):
    before = {p: project.read(p) if (project.root / p).exists() else "" for p in files}
    app = read_app(project.write(files).root, Ui())
    found = classes.unknown(project.root, Ui(), app, {p: (before[p], files[p]) for p in files})
    return [(problem.file, problem.message.partition("»")[0][1:]) for problem in found]


def test_tailwind_decides_which_classes_exist(project):
    install_packages("vite", project.write(FILES).root)
    project.write({"node_modules/kit/kit.css": ".text-kit { --kit-gap: 1px }"})
    text = """import "kit/kit.css"
    <a className={cn("bg-brand text-fancy text-kit bg-red-500 bg-cover my-card md:bg-brnad/50",
      `bg-sky-${n}`, size === "text-huge" && "w-(--radix-width)", { "text-nope": a }, s["bg-x"])}
      style={{ a: "var(--kit-gap) var(--spacing) var(--own) var(--b, 0) var(--nope)", "--own": 1 }}
      title="to-do" />"""

    assert {name for _, name in unknown(project, {"src/a.tsx": text})} == {
        "md:bg-brnad/50",
        "text-nope",
        "var(--nope)",
    }
    renamed = CSS.replace("--color-brand", "--color-accent")
    assert unknown(project, {"src/index.css": renamed, "src/a.tsx": ""}) == [
        ("src/old.tsx", "hover:bg-brand/90")
    ]
    assert unknown(project, {"src/index.css": renamed.replace("--brand:", "--accent:")}) == [
        ("src/index.css", "var(--brand)")
    ]


@pytest.mark.full
def test_tailwind_3_is_asked_through_its_config(project):
    config = "export default { content: [], theme: { extend: { colors: { brand: 'red' } } } }"
    files = {"src/index.css": "@tailwind utilities;", "tailwind.config.ts": config}
    install_packages("tailwind3", project.write(FILES | files).root)
    text = '<a className="bg-brand bg-red-500 md:bg-cover hover:bg-brnad" />'
    written = set(project.root.rglob("*")) | {project.root / "src/a.tsx"}

    assert unknown(project, {"src/a.tsx": text}) == [("src/a.tsx", "hover:bg-brnad")]
    assert unknown(project, {"tailwind.config.ts": config.replace("brand", "accent")}) == [
        ("src/a.tsx", "bg-brand"),
        ("src/old.tsx", "hover:bg-brand/90"),
    ]
    assert set(project.root.rglob("*")) == written


def test_a_package_that_is_not_installed_may_define_a_variable(project):
    manifest = {"dependencies": {"vite": "8", "kit": "1"}}
    project.write(FILES | {"package.json": manifest, "src/index.css": '@import "kit/a.css";'})

    assert unknown(project, {"src/a.css": "a { top: var(--gap) }"}) == []


def test_tailwind_is_asked_only_about_new_candidates(project):
    project.write(FILES)

    assert unknown(project, {"src/a.tsx": '<a className="flex bg-brand p-2 text-sm" />'}) == []
    with pytest.raises(UnavailableError, match="not installed"):
        unknown(project, {"src/a.tsx": '<a className="bg-other" />'})


def test_without_tailwind_only_variables_are_checked(project):
    project.write(FILES | {"src/index.css": ":root { --a: 0 }"})
    text = '<a className="bg-other" style={{ top: "var(--a)", left: "var(--b)" }} />'

    assert unknown(project, {"src/a.tsx": text}) == [("src/a.tsx", "var(--b)")]
