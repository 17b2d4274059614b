import pytest

from coherence.edits.app.read import read_app
from coherence.workspace.ui_settings import Ui

PAGE = "export default function Page() { return <p /> }"
BASE = {
    "package.json": {"dependencies": {"next": "16"}},
    "tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["./*"]}}},
    "app/layout.tsx": PAGE,
    "app/page.tsx": PAGE,
    "app/about/page.tsx": PAGE,
}
ALL = ("/", "/about")


def read(project, files, planned=(), **settings):
    return read_app(project.write(BASE | files).root, Ui(**settings), planned)


def about(imports, body="<A />"):
    return {"app/about/page.tsx": f"{imports}\nexport default function About() {{ return {body} }}"}


def test_folders_become_patterns(project):
    folders = ["(shop)/cart", "blog/[slug]", "docs/[...rest]", "help/[[...rest]]", "_private/x"]
    folders += ["@modal/(.)cart", "team/@stats/views", "docs"]
    files = {f"app/{folder}/page.tsx": PAGE for folder in folders}
    files |= {"app/api/route.ts": "", "app/about/card.tsx": PAGE, "app/(shop)/layout.tsx": PAGE}
    files |= {f"pages/{name}.tsx": PAGE for name in ("old/index", "_app", "api/x", "404")}

    routes = {route.pattern: route for route in read(project, files).routes}

    assert {pattern: route.url for pattern, route in routes.items()} == {
        **{plain: plain for plain in ("/", "/about", "/cart", "/docs", "/team/views", "/old")},
        "/blog/[slug]": None,
        "/docs/[...rest]": None,
        "/help/[[...rest]]": "/help",
    }
    assert routes["/cart"].layouts == ("app/layout.tsx", "app/(shop)/layout.tsx")
    assert routes["/old"].layouts == ("pages/_app.tsx",)


@pytest.mark.parametrize(
    ("path", "reach"),
    [
        ("app/about/loading.tsx", ("/about",)),
        ("app/about/template.tsx", ("/about",)),
        ("app/not-found.tsx", ALL),
        ("app/@side/default.tsx", ALL),
        ("app/@side/about/page.tsx", ("/about",)),
        ("app/@side/(.)photo/page.tsx", ALL),
        ("app/api/data/route.ts", ALL),
        ("proxy.ts", ALL),
        ("next.config.ts", ALL),
        ("tailwind.config.ts", ALL),
        ("public/logo.svg", ALL),
        ("content/post.md", ALL),
        ("components/unused.tsx", None),
        ("app/about/page.test.tsx", None),
    ],
)
def test_conventions_give_reach(project, path, reach):
    assert read(project, {path: PAGE}).reach.get(path) == reach


@pytest.mark.parametrize(
    "barrel",
    [
        "export * from './a'; export * from './b'",
        "export { A } from './a'; export { B } from './b'",
        "import { A } from './a'; import { B } from './b'; export { A, B }",
        "export * from './index'; export * from './b'; export * from './a'",
    ],
)
@pytest.mark.parametrize(
    ("imports", "body"),
    [
        ("import { A } from '@/parts'", "<A />"),
        ("import * as P from '@/parts'", "<P.A />"),
        ("const A = dynamic(() => import('@/parts').then((m) => m.A))", "<A />"),
    ],
)
def test_a_barrel_passes_on_only_what_is_imported(project, barrel, imports, body):
    parts = {f"parts/{n.lower()}.tsx": f"export const {n} = () => <i />" for n in "AB"}

    app = read(project, parts | {"parts/index.ts": barrel} | about(imports, body))

    assert app.reach["parts/a.tsx"] == app.reach["parts/index.ts"] == ("/about",)
    assert "parts/b.tsx" not in app.reach
    assert [c.used_by for c in app.components] == [("app/about/page.tsx",), ()]


@pytest.mark.parametrize("clause", ["type { T }", "{ type T }", "{ T }"])
def test_a_type_reaches_nothing(project, clause):
    files = about(f"import {clause} from '@/t'", "<p>T {x as T}</p>")
    assert "t.ts" not in read(project, files | {"t.ts": "export type T = 1"}).reach


def test_styles_and_assets_are_followed(project):
    files = about("import s from './a.module.css'; import x from './x.png'", "<i a={s.a} b={x} />")
    files["app/about/a.module.css"] = "@import 'b.css'; /* @import 'c.css'; */ a{b:url(./y.png)}"
    files |= {f"app/about/{name}": "" for name in ("b.css", "c.css", "x.png", "y.png")}

    reach = read(project, files).reach

    for name in ("a.module.css", "b.css", "x.png", "y.png"):
        assert reach[f"app/about/{name}"] == ("/about",)
    assert "app/about/c.css" not in reach


def test_a_workspace_package_is_followed(project):
    exports = {"./a": "./src/a.tsx", "./theme": "./src/theme.css"}
    page = about("import { A } from '@repo/ui/a'; import '@repo/ui/theme'")["app/about/page.tsx"]
    files = {
        "apps/web/package.json": BASE["package.json"],
        "apps/web/src/app/page.tsx": PAGE,
        "apps/web/src/app/about/page.tsx": page,
        "apps/web/next.config.js": "module.exports = { basePath: '/shop' }",
        "packages/ui/package.json": {"name": "@repo/ui", "exports": exports},
        "packages/ui/src/a.tsx": "export const A = () => <i />",
        "packages/ui/src/theme.css": ":root { --ink: #000 }",
    }

    app = read_app(project.write(files).root, Ui(app="./apps/web/"))

    assert [route.url for route in app.routes] == ["/shop", "/shop/about"]
    assert app.reach["packages/ui/src/a.tsx"] == ("/about",)
    assert [token.name for token in app.tokens] == ["--ink"]


def test_planned_files_get_roles_routes_and_reach(project):
    planned = {
        "app/new/page.tsx": "page",
        "app/about/layout.tsx": "layout",
        "components/a.tsx": "component",
        "components/a.preview.tsx": "preview",
        "app/more.css": "stylesheet",
    }

    app = read(project, {}, planned)

    assert {path: app.roles[path] for path in planned} == planned
    assert app.reach["app/new/page.tsx"] == ("/new",)
    assert app.reach["app/about/layout.tsx"] == ("/about",)


def test_the_generated_section_is_no_route_and_no_usage(project):
    page = about("// @coherence-generated\nimport { A } from '@/a'")["app/about/page.tsx"]

    app = read(project, {"app/ds/page.tsx": page, "a.tsx": "export const A = () => <i />"})

    assert tuple(route.pattern for route in app.routes) == ALL
    assert app.roles["app/ds/page.tsx"] == "generated"
    assert app.components[0].used_by == app.components[0].routes == ()


def test_a_second_reading_sees_a_change(project):
    files = {f"{n}.tsx": "export const A = () => <i />" for n in "ab"}
    assert "a.tsx" in read(project, files | about("import { A } from '@/a'")).reach

    reach = read_app(project.write(about("import { A } from '@/b'")).root, Ui()).reach

    assert "b.tsx" in reach and "a.tsx" not in reach
