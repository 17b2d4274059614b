import pytest

from coherence.edits.app.read import read_app
from coherence.workspace.ui_settings import Ui

NAMES = ("Home", "Team", "Shell", "Guard")
BASE = {
    "package.json": {"devDependencies": {"vite": "8"}},
    "index.html": '<script type="module" src="/src/main.tsx"></script>',
    "vite.config.js": "export default { resolve: { alias: { '@': resolve(__dirname, 'src') } } }",
    "src/main.tsx": "import './index.css'; import App from './App'; root.render(<App />)",
    "src/index.css": "",
    "src/paths.ts": "const t = 'team'; export const P = { team: `/${t}` } as const\n"
    "export enum E { Team = '/team' }",
    "src/chart.tsx": "export const Chart = () => <i />",
    **{f"src/{n}.tsx": f"export default function {n}() {{ return <p /> }}" for n in NAMES},
    "src/Team.tsx": "import { Chart } from '@/chart'; export default () => <Chart />",
}
IMPORTS = "".join(f"import {name} from './{name}'\n" for name in NAMES)
IMPORTS += "import { P, E } from './paths'\n"
HOME = "<Route index element={<Home />} />"
LIST = "[{ path: '/', element: <Home /> }, { path: '/team', element: <Team /> }]"


def read(project, body, before="", files=None, **settings):
    app = f"{IMPORTS}{before}\nexport default function App() {{ return {body} }}"
    return read_app(project.write(BASE | {"src/App.tsx": app} | (files or {})).root, Ui(**settings))


def pages(app):
    return {route.pattern: route.file for route in app.routes}


FORMS = {
    "elements": (f"<Routes>{HOME}<Route path='team' element={{<Team />}} /></Routes>", ""),
    "link-text": (f"<><a>Team</a>{{useRoutes({LIST})}}</>", ""),
    "objects": ("<Provider router={r} />", f"const r = createBrowserRouter({LIST})"),
    "constant": (f"<Routes>{HOME}<Route path={{P.team}} Component={{Team}} /></Routes>", ""),
    "enum": (f"<Routes>{HOME}<Route path={{E.Team}} element={{<Team />}} /></Routes>", ""),
    "guarded": (
        f"<Routes>{HOME}"
        "{ok && <Route path='team' element={<Guard><Team /></Guard>} />}</Routes>",
        "",
    ),
    "lazy-component": (
        f"<Routes>{HOME}"
        "<Route path='team' element={<S fallback={<Guard />}><L /></S>} /></Routes>",
        "const L = lazy(() => import('./Team'))",
    ),
    "lazy-route": (
        "useRoutes([{ index: true, Component: Home },"
        " { path: 'team', lazy: () => import('./Team') }])",
        "",
    ),
    "from-elements": (
        "<Provider router={r} />",
        f"const r = createBrowserRouter(createRoutesFromElements(<Route path='/'>{HOME}"
        "<Route path='team' element={<Team />} /></Route>))",
    ),
    "mapped": (
        "<Routes>{all.map((r) => <Route path={r.path} element={r.element} />)}</Routes>",
        f"const all = {LIST}",
    ),
    "mapped-apart": (
        "<Routes>{all.map(({ to, C }) => <Route path={to} element={<C />} />)}</Routes>",
        "const all = [{ to: '/', C: Home }, { to: '/team', C: Team }]",
    ),
    "spread-props": ("<Routes>{all.map((r) => <Route {...r} />)}</Routes>", f"const all = {LIST}"),
    "helper": (
        "useRoutes([page('/', Home), page('/team', Team)])",
        "const page = (path, C) => ({ path, element: <C /> })",
    ),
    "other-file": ("useRoutes([...more])", "import more from './more'"),
    "version-5": (
        "<Switch><Route path='/team'><Team /></Route><Route path='/' component={Home} /></Switch>",
        "",
    ),
    "redirect": (f"useRoutes({LIST}.concat([{{ path: 'x', element: <Navigate to='/' /> }}]))", ""),
    "generated": (f"useRoutes([...{LIST}, {{ path: 'ds/*', lazy: () => import('./ds') }}])", ""),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_page_reaches_only_its_route(project, form):
    files = {"src/more.tsx": f"{IMPORTS}export default {LIST}"}
    files["src/ds.tsx"] = f"// @coherence-generated\n{BASE['src/Team.tsx']}"

    app = read(project, *FORMS[form], files)

    assert pages(app) == {"/": "src/Home.tsx", "/team": "src/Team.tsx"}
    assert app.reach["src/chart.tsx"] == app.reach["src/Team.tsx"] == ("/team",)
    assert app.reach["src/Home.tsx"] == ("/",)
    for path in ("index.html", "src/main.tsx", "src/App.tsx", "src/index.css", "package.json"):
        assert app.reach[path] == ("/", "/team")
    assert (app.roles["src/Team.tsx"], app.roles["src/App.tsx"]) == ("page", "layout")
    assert app.problems == ()


def test_nested_routes_take_their_parents_path_and_layout(project):
    inner = "<Route index element={<Team />} /><Route path=':id' element={<Guard />} />"
    body = f"<Routes>{HOME}<Route path='t' element={{<Shell />}}>{inner}</Route></Routes>"

    app = read(project, body, examples={"/t/:id": "/t/7"})

    assert [(r.pattern, r.url, r.file, r.layouts) for r in app.routes] == [
        ("/", "/", "src/Home.tsx", ()),
        ("/t", "/t", "src/Team.tsx", ("src/Shell.tsx",)),
        ("/t/:id", "/t/7", "src/Guard.tsx", ("src/Shell.tsx",)),
    ]
    assert app.reach["src/Shell.tsx"] == ("/t", "/t/:id")
    assert app.roles["src/Shell.tsx"] == "layout"


def test_a_page_can_hold_routes_of_its_own(project):
    shell = (
        f"{IMPORTS}export default () => <Routes><Route path='/x' element={{<Team />}} /></Routes>"
    )
    body = f"<Routes>{HOME}<Route path='admin/*' element={{<Shell />}} /></Routes>"

    app = read(project, body, files={"src/Shell.tsx": shell})

    assert pages(app) == {"/": "src/Home.tsx", "/admin/x": "src/Team.tsx"}
    assert app.reach["src/Shell.tsx"] == app.reach["src/chart.tsx"] == ("/admin/x",)


@pytest.mark.parametrize(
    ("body", "before", "url"),
    [
        (f"createHashRouter({LIST})", "", "/#/team"),
        (f"createBrowserRouter({LIST}, {{ basename: '/b/' }})", "", "/b/team"),
        (f"<R>{{useRoutes({LIST})}}</R>", "import { HashRouter as R } from 'r'", "/#/team"),
        (
            f"<BrowserRouter basename='/b'>{{useRoutes({LIST})}}</BrowserRouter>",
            "import { BrowserRouter } from 'r'",
            "/b/team",
        ),
        ("useRoutes([{ path: 'team/:tab?', element: <Team /> }])", "", "/team"),
        ("useRoutes([{ path: '*', element: <Team /> }])", "", "/no-such-page"),
    ],
)
def test_urls_are_those_a_browser_needs(project, body, before, url):
    assert read(project, body, before).routes[-1].url == url


def test_without_a_router_there_is_one_page(project):
    app = read(project, "<Team />")

    assert pages(app) == {"/": "src/App.tsx"}
    assert app.reach["src/chart.tsx"] == ("/",)


def test_a_route_that_cannot_be_read_is_named_and_reaches_all(project):
    app = read(project, f"<Routes>{HOME}<Route path={{f()}} element={{<Team />}} /></Routes>")

    assert "src/App.tsx:7" in app.problems[0]
    assert app.reach["src/chart.tsx"] == ("/",)


def test_an_endless_helper_is_given_up(project):
    app = read(project, "useRoutes(f())", "const f = () => [...f(), ...f(), ...f()]")
    assert "ui.routes" in app.problems[0]


def test_every_file_reaches_a_route_of_the_config(project):
    app = read(project, f"useRoutes({LIST})", routes=("/extra", "/team"))

    assert app.reach["src/Home.tsx"] == ("/", "/extra")
    assert app.reach["src/Shell.tsx"] == ("/extra",)


def test_a_pattern_imports_each_match(project):
    home = "const all = import.meta.glob('./posts/*.tsx'); export default () => <p>{all}</p>"

    app = read(project, f"useRoutes({LIST})", files={"src/Home.tsx": home, "src/posts/a.tsx": ""})

    assert app.reach["src/posts/a.tsx"] == ("/",)
