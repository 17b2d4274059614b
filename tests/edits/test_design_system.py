"""Component IDs and the generated design-system section."""

import codecs
import json
import re
import shutil
from pathlib import Path

import pytest
from support.browser import chromium
from support.editing import Editor, outcomes
from support.odd import MARKUP, ODD
from support.ui import CASES, install_packages, ui_app

from coherence.code.typescript.language import TypeScript
from coherence.edits.app.read import read_app
from coherence.edits.design_system.labelling import with_ids
from coherence.edits.design_system.section import (
    HistoryEntry,
    has_section,
    section,
    section_url,
    wiring,
)
from coherence.edits.design_system.swatches import colour_of
from coherence.edits.site.site import Site
from coherence.model.problems import InputError
from coherence.workspace.ui_settings import Ui

PAGE = "export default function Page() { return <p />; }\n"
NEXT = {
    "package.json": {"dependencies": {"next": "16"}},
    "tsconfig.json": "{}",
    "app/layout.tsx": PAGE,
    "app/page.tsx": PAGE,
}
CARD = "export function Card() { return <p />; }\n"
ID = "/** @coherent-id CID-007 */"


def app_of(project):
    return read_app(project.root, Ui())


def sync(project, *history):
    """What ds-sync writes, without verifying it."""
    project.write(with_ids(project.root, app_of(project), 1)[0])
    files = section(project.root, app_of(project), history)
    project.write(files).write(wiring(project.root, app_of(project)))
    return files


def data_in(files):
    text = next(content for path, content in files.items() if "/data." in path).decode()
    stored = text[text.index("= {") + 2 :].rstrip(";\n")
    return json.loads(re.sub(r"_(?=[A-Za-z])", "", stored))


@pytest.mark.parametrize(
    "labelled",
    [
        f"{ID}\n{CARD}",
        f'"use client"\n\n{ID}\n{CARD}',
        f'"use client"; {ID} {CARD}',
        f"// Licence.\n\n{ID}\n/** Shows one. */\n// eslint-disable-next-line\n{CARD}",
        f'import a from "a" // Why.\n{ID}\n/** Shows one. */\n{CARD}',
        f"{ID}\n@observer\nexport class Card extends C {{ render() {{ return <p />; }} }}\n",
        f'const é = "ü";\n{ID}\nconst Card = () => <p />;\nexport default memo(Card);\n',
    ],
)
@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(str.encode, id="clean"),
        pytest.param(lambda t: codecs.BOM_UTF8 + t.replace("\n", "\r\n").encode(), id="bom-crlf"),
    ],
)
def test_an_id_goes_before_the_component_and_its_comments(project, labelled, saved):
    bare = labelled.replace(f"{ID}\n", "").replace(f"{ID} ", "")
    project.write(NEXT | {"components/card.tsx": saved(bare)})

    contents, names = with_ids(project.root, app_of(project), 7)

    assert (contents, names) == ({"components/card.tsx": saved(labelled)}, {"CID-007": "Card"})
    assert with_ids(project.root, app_of(project.write(contents)), 8) == ({}, {})


def test_a_copy_gets_a_new_id_and_a_primitives_file_gets_one(project):
    project.write(NEXT | {"components/z.tsx": f"{ID}\n{CARD}"}).commit()
    two = CARD.replace("Card", "CardTitle") + CARD
    project.write({"components/a.tsx": f"{ID}\n{CARD}", "components/b.tsx": two})
    project.write({"components/ui/card.tsx": two})

    project.write(with_ids(project.root, app_of(project), 8)[0])

    assert [(each.file[11:], each.name, each.id[4:]) for each in app_of(project).components] == [
        ("a.tsx", "Card", "008"),
        ("b.tsx", "CardTitle", "009"),
        ("b.tsx", "Card", "010"),
        ("ui/card.tsx", "Card", "011"),
        ("z.tsx", "Card", "007"),
    ]


def test_two_components_in_one_statement_are_refused_by_place(project):
    project.write(NEXT | {"components/a.tsx": "export const A = () => <p />, B = () => <b />;"})

    with pytest.raises(InputError, match=r"components/a\.tsx:1.*A and B"):
        with_ids(project.root, app_of(project), 1)


def test_the_section_is_stable_marked_and_no_part_of_the_application(project):
    before = app_of(project.write(NEXT | {"components/card.tsx": f"{ID}\n{CARD}"}))

    files, after = sync(project), app_of(project)

    assert (has_section(before), has_section(after)) == (False, True)
    assert (after.routes, after.components) == (before.routes, before.components)
    assert section(project.root, after, ()) == files
    assert all(b"@coherence-generated" in text.splitlines()[0] for text in files.values())


def test_it_makes_way_for_the_users_own_page(project):
    sync(project.write(NEXT))
    project.write({"app/design-system/page.tsx": PAGE})

    files = sync(project)

    assert section_url(app_of(project)) == "/design-system-2"
    assert project.read("app/design-system/page.tsx") == PAGE
    assert files["app/design-system/_coherence/view.tsx"] is None
    assert files["app/design-system-2/page.tsx"]


def test_without_one_root_layout_it_brings_its_own(project):
    layout = {"app/(shop)/layout.tsx": f'import "../all.css";\n{PAGE}', "app/all.css": "a {}"}
    project.write(NEXT | layout | {"app/(shop)/page.tsx": PAGE})
    project.write({"app/layout.tsx": None, "app/page.tsx": None})

    assert b'import "../all.css";' in sync(project)["app/design-system/layout.tsx"]


def test_odd_text_stays_text_in_the_section(project):
    folder = 'components/a"`${b}*\u202e'
    project.write(NEXT | {f"{folder}/card.tsx": CARD, f"{folder}/card.preview.tsx": PAGE})

    files = sync(project, HistoryEntry("e-1", f"{ODD} */ </script>", "page", (ODD,)))

    assert f"{MARKUP} end */ </script>" in data_in(files)["history"][0]["request"]
    assert any(json.dumps(folder)[1:-1].encode() in content for content in files.values())
    for path, content in files.items():
        assert not re.search("[\x1b\u202e]|InnerHTML", content.decode())
        assert path.endswith(".css") or not TypeScript().parse(path, content).root.has_error


def test_it_holds_no_identity_path_or_secret(project):
    project.write(NEXT).git("config", "user.name", "Ada Quill")
    secret = "ghp_" + "q7Zk2LmV9xRt4BnW8cHd1YsP6gJf3UaE5oKi"
    request = f"Ada Quill test@example.com {Path.home()}/x {project.root}/app/a_b.tsx {secret}"

    (entry,) = data_in(sync(project, HistoryEntry("e-1", request, "page", ())))["history"]

    assert entry["request"].startswith("… … …/x app/a_b.tsx ") and secret not in entry["request"]


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({}, "Add card.preview.tsx"),
        ({"card.preview.tsx": PAGE}, ""),
        ({"card.preview.tsx": "export default ( => {"}, "syntax error"),
        ({"card.preview.tsx": "export const size = 1;"}, "exports no component"),
        (
            {"card.preview.tsx": f'import "./db";\n{PAGE}', "db.ts": 'import "server-only";'},
            "needs the server",
        ),
    ],
)
def test_a_preview_that_would_fail_the_build_is_only_named(project, files, note):
    files = {f"components/{name}": text for name, text in (files | {"card.tsx": CARD}).items()}

    written = sync(project.write(NEXT | files))

    assert note in data_in(written)["components"][0]["note"]
    assert (b"card.preview" in written["app/design-system/_coherence/previews.ts"]) == (not note)


@pytest.mark.parametrize(
    ("value", "colour"),
    [
        ("var(--brand)", "#0a0"),
        ("hsl(var(--channels) / 50%)", "hsl(222 47% 11% / 50%)"),
        ("var(--channels)", "hsl(222 47% 11%)"),
        ("var(--missing, white)", "white"),
        ("var(--loop)", ""),
        ("0.5rem", ""),
        ("rgb(0 0 0) url(/a.png)", ""),
    ],
)
def test_only_a_colour_gets_a_swatch(value, colour):
    theme = {"--brand": "#0a0", "--channels": "222 47% 11%", "--loop": "var(--loop) var(--loop)"}

    assert colour_of(value, theme) == colour


def test_another_kind_of_application_is_refused(project):
    with pytest.raises(InputError, match="neither"):
        section(project.root, read_app(project.root, Ui(serve="true")), ())


@pytest.mark.full
def test_vite_in_javascript_with_an_object_router(project):
    main = """
        import { createRoot } from 'react-dom/client'
        import { createBrowserRouter, Navigate, RouterProvider } from 'react-router'
        import './index.css'

        const router = createBrowserRouter([
          { path: '/', element: <p>Start</p> },
          { path: '*', element: <Navigate to="/" /> },
        ])
        const root = createRoot(document.getElementById('root'))
        root.render(<RouterProvider router={router} />)
    """
    link = "import { Link } from 'react-router'\nexport default () => <Link to='/'>Back</Link>"
    shutil.copy(CASES / "vite/.gitignore", project.root)
    install_packages("vite", project.root)
    project.write(
        {
            "package.json": {"type": "module", "dependencies": {"vite": "8", "react-router": "7"}},
            "vite.config.js": (
                "import css from '@tailwindcss/vite'\nexport default { plugins: [css()] }"
            ),
            "index.html": '<div id=root></div><script type="module" src="/src/main.jsx"></script>',
            "src/main.jsx": main,
            "src/index.css": '@import "tailwindcss";',
            "src/card.jsx": CARD,
            "src/card.preview.jsx": link,
            "src/hero.jsx": CARD.replace("Card", "Hero"),
            "src/hero.preview.jsx": "export default function P() { throw new Error('no soil') }",
        }
    )
    site, request = Site(project.root, Ui(), "vite"), "<b>flex</b> bg-red-500 var(--color-sky-50)"
    shared_css = {sheet.read_text() for sheet in site.build().folder.rglob("index-*.css")}

    files = sync(project, HistoryEntry("e-1", request, "page", ()))

    assert not any(path.endswith((".ts", ".tsx")) for path in files)
    assert wiring(project.root, app_of(project)) == {}
    build = site.build()
    assert (build.failure, len(shared_css)) == ("", 1)
    assert {sheet.read_text() for sheet in build.folder.rglob("index-*.css")} == shared_css
    with site.serve(build) as url, chromium() as browser:
        (page := browser.new_page()).goto(f"{url}/design-system")
        page.get_by_role("link", name="Back").wait_for()
        page.get_by_text("This preview failed. Error: no soil").wait_for()
        assert page.locator("#history h3").inner_text() == request
        assert page.locator(".cohds-root").bounding_box()["width"] == 1120


@pytest.mark.full
@pytest.mark.parametrize(("framework", "source"), [("next", ""), ("vite", "src/")])
def test_sync_is_one_verified_edit_that_later_edits_keep_current(tmp_path, framework, source):
    site = Editor(ui_app(tmp_path, framework))
    broken = 'export default function Preview(): never { throw new Error("no soil"); }\n'
    ui = {
        "examples": {"/plants/[slug]" if framework == "next" else "/plants/:slug": "/plants/fern"}
    }
    site.write(
        {"coherence.config.json": {"ui": ui}, f"{source}components/hero.preview.tsx": broken}
    )
    site.commit()

    synced = site.edit("ds-sync")

    report = synced["report"]
    assert (report["verdict"], len(synced["assigned"])) == ("verified", 6)
    assert set(outcomes(report).values()) == {"new", "unchanged"}
    assert any("preview of Hero failed" in each["message"] for each in report["warnings"])
    assert site.edit("ds-sync")["inSync"]
    assert not any(path.endswith("button.tsx") for path in synced["withoutPreview"])

    (data,), badge = site.root.glob("[as]*/**/data.ts"), f"{source}components/ui/badge.tsx"
    current = data.read_bytes()
    site.commit().without_renders().begin("component", badge)
    site.swap(badge, "      muted:", '      loud: "font-bold",\n      muted:').edit("verify")
    shown = data_in({"/data.ts": data.read_bytes()})
    assert "loud" in str(shown["components"]) and shown["history"][0]["files"] == [badge]

    site.edit("rollback")
    assert data.read_bytes() == current
    site.edit("rollback", report["edit"])
    assert not data.exists() and not any(each.id for each in app_of(site).components)
