import pytest

from coherence.edits.app.framework import framework_of
from coherence.edits.app.ids import id_of, ids_in, number_of
from coherence.edits.app.model import Prop
from coherence.edits.app.read import read_app
from coherence.edits.app.roles import is_ui_file
from coherence.model.problems import InputError
from coherence.workspace.ui_settings import Ui

NEXT = {"package.json": {"dependencies": {"next": "16"}}, "app/[id]/page.tsx": ""}
BUTTON = """import { cva } from "cva"
const look = cva("rounded-lg", { variants: { tone: { loud: "hover:bg-brand/90", "no-ink": "" } } })
interface Base { label: string }
interface Props extends Base, React.ComponentProps<"a"> { wide?: boolean }
export const Icon = () => <i style={{ color: "var(--ink)" }} />
/** @coherent-id CID-007 */
const IconButton = React.forwardRef<HTMLElement, Props>((p, ref) => <a className={look(p)} />)
export { IconButton, look }
"""
ROOT = """@custom-variant dark (&:is(.dark *));
@layer base { :root { --brand: #123456; /* --gone: 1; */ --ink: #000; --radius: 4px; --idle: 0 } }
.dark { --brand: #abcdef }
.card { --local: 1 }
"""
THEMES = {
    "4": {
        "app/theme.css": "@theme inline { --color-*: initial; --color-brand: var(--brand);"
        " --radius-lg: var(--radius) }"
    },
    "3": {
        "tailwind.config.js": "module.exports = { theme: { extend: { borderRadius: { lg:"
        " 'var(--radius)' }, colors: { brand: { DEFAULT: 'hsl(var(--brand))' } } } } }"
    },
}


def read(project, files, **settings):
    return read_app(project.write(NEXT | files).root, Ui(**settings))


@pytest.mark.parametrize(
    "saved", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_a_primitive_is_one_component_with_parts(project, saved):
    files = {"components/ui/icon-button.tsx": saved(BUTTON)}

    (button,) = read(project, files | {"components/ui/icon-button.preview.tsx": BUTTON}).components

    assert (button.name, button.id, button.line) == ("IconButton", "CID-007", 7)
    assert (button.kind, button.parts) == ("primitive", ("Icon",))
    assert button.props == (Prop("label", "string", True), Prop("wide", "boolean", False))
    assert button.variants == {"tone": ("loud", "no-ink")}
    assert button.preview == "components/ui/icon-button.preview.tsx"


def test_other_components_each_have_their_own_id_and_kind(project):
    text = """
        export const LIMIT = 3
        /** @coherent-id CID-001 */
        export function Nav() { return <nav /> }
        function Hidden() { return <i /> }
        export const Context = createContext(null)
        // @coherent-id CID-002
        const Hero = () => <Hidden />
        export default memo(Hero)
    """
    page = "import Hero, {{ Nav }} from '{}/c'; export default () => <Nav>{}</Nav>"
    pages = {
        "app/page.tsx": page.format("..", "<Hero />"),
        "app/a/page.tsx": page.format("../..", ""),
    }

    found = read(project, pages | {"c.tsx": text}).components

    assert [(c.name, c.id, c.kind, c.is_default, len(c.used_by)) for c in found] == [
        ("Nav", "CID-001", "shared", False, 2),
        ("Hero", "CID-002", "block", True, 1),
    ]


@pytest.mark.parametrize("version", THEMES)
def test_tokens_know_their_components(project, version):
    files = {"app/root.css": ROOT, "components/ui/icon-button.tsx": BUTTON} | THEMES[version]

    tokens = read(project, files).tokens

    assert [(t.name, t.value, t.dark, t.line, t.components) for t in tokens] == [
        ("--brand", "#123456", "#abcdef", 2, ("IconButton",)),
        ("--ink", "#000", None, 2, ("IconButton",)),
        ("--radius", "4px", None, 2, ("IconButton",)),
        ("--idle", "0", None, 2, ()),
    ]


def test_the_configs_example_wins_over_the_file(project):
    files = {".coherent/preview-params.json": {"/[id]": "/1"}}

    assert read(project, files).routes[0].url == "/1"
    assert read(project, files, examples={"/[id]": "/2"}).routes[0].url == "/2"


@pytest.mark.parametrize("entry", ['"/[id]": 3', '"/[id]": "//example.com"', '"/[id]" "/1"'])
def test_a_bad_example_names_its_line(project, entry):
    with pytest.raises(InputError, match=r"preview-params\.json:2:"):
        read(project, {".coherent/preview-params.json": f"{{\n{entry}\n}}"})


def test_another_framework_needs_its_commands(project):
    project.write({"package.json": {}, "src/a.js": "", "server.py": ""})
    with pytest.raises(InputError, match=r"ui\.serve"):
        framework_of(project.root, Ui())
    with pytest.raises(InputError, match="names no folder"):
        framework_of(project.root, Ui(app=".."))

    app = read_app(project.root, Ui(serve="x", routes=("/a",)))

    assert (app.framework, app.reach["src/a.js"]) == ("other", ("/a",))
    assert "server.py" not in app.reach


def test_ui_files_are_told_by_their_path():
    shown = "src/a.tsx a.css public/a.pdf index.html tailwind.config.js app/docs/test/page.tsx"
    others = "src/a.test.tsx src/a.stories.tsx README.md api/a.py docs/a.png e2e/a.ts a.d.ts"
    others += " eslint.config.js node_modules/a/a.js .next/a.js coherence.config.json ../web2/a.tsx"
    paths = [f"web/{path}".replace("web/../", "") for path in f"{shown} {others}".split()]

    assert [p for p in paths if is_ui_file(p, Ui(app="web/"))] == paths[: len(shown.split())]


def test_ids_are_read_and_numbered():
    assert ids_in("/** @coherent-id CID-007 */ CID-008 // @coherent-id CID-1200") == [
        id_of(7),
        id_of(number_of("CID-1200")),
    ]
