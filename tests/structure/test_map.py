from contextlib import closing
from textwrap import dedent

import psutil
import pytest
from support.maps import drawn, folders, interfaces, refined

from coherence.structure.atlas import Atlas
from coherence.structure.model import View

SPEC = "# Part\n\nA part.\n"
LAYERS = {
    "src/app/__init__.py": "",
    "src/app/api/__init__.py": "",
    "src/app/api/orders.py": """
        from app.service.orders import open_table

        def listing():
            return open_table().rows()
    """,
    "src/app/api/v2/items.py": "from app.service import orders\n",
    "src/app/service/orders.py": """
        from app.store.table import Table

        def open_table() -> Table:
            return Table()
    """,
    "src/app/store/table.py": "class Table:\n    def rows(self): ...\n",
    "src/app/store/tests.py": "from app.api import orders\n",
    "tests/test_api.py": "from app.api import orders\n",
}
API, SERVICE, STORE = "src/app/api", "src/app/service", "src/app/store"


def test_packages_are_components_and_imports_are_provisional(project):
    found = drawn(project.write(LAYERS), confirm=False)

    assert folders(found) == ["src/app", API, SERVICE, STORE]
    assert interfaces(found) == {(API, SERVICE): (2, False), (SERVICE, STORE): (1, False)}
    assert {c.folder: c.column for c in found.components if c.column} == {SERVICE: 1, STORE: 2}
    assert found.progress.doing


def test_the_server_confirms_uses_and_finds_calls_that_no_import_shows(project):
    found = drawn(project.write(LAYERS))

    assert interfaces(found) == {
        (API, SERVICE): (3, True),
        (API, STORE): (1, True),
        (SERVICE, STORE): (3, True),
    }
    assert found.interfaces[1].symbols == ("Table.rows",)
    assert not found.progress.doing


def test_typescript_is_confirmed_through_aliases(project):
    files = {
        "tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["./*"]}}},
        "ui/page.ts": 'import { open } from "@/service/open";\nopen().rows();\n',
        "service/open.ts": """
            import { Table } from "../db/table";
            export const open = () => new Table();
        """,
        "db/table.ts": "export class Table {\n  rows() {}\n}\n",
    }

    assert interfaces(drawn(project.write(files))) == {
        ("service", "db"): (2, True),
        ("ui", "db"): (1, True),
        ("ui", "service"): (2, True),
    }


def test_an_import_that_the_server_gives_to_a_library_is_cleared(project):
    files = {"app/main.py": "import time\n", "time/__init__.py": "", "app/__init__.py": ""}

    assert interfaces(drawn(project.write(files), confirm=False)) == {("app", "time"): (1, False)}
    assert interfaces(drawn(project)) == {}


def test_without_a_server_lines_stay_provisional_and_say_why(project, home):
    (home / ".cache/coherence/typescript").unlink()
    files = {"ui/a.ts": 'import "../db/b";\n', "db/b.ts": "", **LAYERS}

    found = drawn(project.write(files))

    assert interfaces(found)["ui", "db"] == (1, False)
    assert interfaces(found)[API, SERVICE] == (3, True)
    assert "TypeScript server is not installed" in found.notes[0]


def test_a_file_whose_name_is_not_utf8_costs_only_itself(project):
    found = drawn(project.write({**LAYERS, f"{API}/caf\udce9.py": "import app.store.table\n"}))

    assert interfaces(found)[API, STORE] == (1, True)
    assert found.notes == (f"1 file could not be read: {API}/caf .py.",)


def test_a_server_that_dies_costs_only_the_files_that_it_was_asked_about(project):
    files = {f"app/m{n}.py": "import db.rows\n" for n in range(4)}
    with closing(Atlas(project.write({**files, "db/rows.py": ""}).root)) as atlas:
        others = set(psutil.Process().children())
        atlas.refresh()
        atlas.refine(0)
        (server,) = set(psutil.Process().children()) - others
        server.kill()
        atlas.refine(0)
        refined(atlas)

        assert [site.resolved for site in atlas.sites("app", "db")] == [True, False, True, True]
        assert "app/m1.py stay provisional" in atlas.map().notes[0]


def test_a_folder_opens_and_folds(project):
    project.write(LAYERS)
    closed = {c.folder: c.inside for c in drawn(project, confirm=False).components}
    opened = drawn(project, View(opened=frozenset({API})), confirm=False)
    folded = drawn(project, View(folded=frozenset({"src/app"})), confirm=False)

    assert closed[API] == 1
    assert interfaces(opened)[f"{API}/v2", SERVICE] == (1, False)
    assert {c.folder: c.parent for c in opened.components}[f"{API}/v2"] == API
    assert [(c.folder, c.inside, c.files) for c in folded.components] == [("src/app", 3, 6)]


def test_specs_add_to_the_components_and_fold_with_their_invariants(project):
    rule = "\n## invariants\n- tidy rows: Rows are tidy.\n"
    project.write({**LAYERS, "src/App.spec.md": SPEC, f"{STORE}/Store.spec.md": SPEC + rule})

    found = drawn(project, confirm=False)
    (whole,) = drawn(project, View(folded=frozenset({"src"})), confirm=False).components

    assert folders(found) == ["src", "src/app", API, SERVICE, STORE]
    assert [c.folder for c in found.components if c.standing == "requirement"] == [STORE]
    assert interfaces(found) == {(API, SERVICE): (2, False), (SERVICE, STORE): (1, False)}
    assert (whole.standing, whole.invariants) == ("requirement", (f"{STORE}/tidy rows",))


@pytest.mark.parametrize("folder", [".", "src", "src/app", API, f"{API}/v2"])
def test_no_spec_takes_a_component_off_the_map(project, folder):
    before = folders(drawn(project.write(LAYERS), confirm=False))

    after = folders(drawn(project.write({f"{folder}/Part.spec.md": SPEC}), confirm=False))

    assert set(after) == {*before, folder}


def test_a_broken_rule_of_the_root_marks_only_where_its_door_is(project):
    rule = f"""
        ## invariants
        - one door: Tables are opened in one place.
          protects: Table in {STORE}/table.py
          chokepoint: open_table in {SERVICE}/orders.py
    """
    bypass = {f"{API}/raw.py": "from app.store.table import Table\n"}

    found = drawn(project.write({**LAYERS, **bypass, "App.spec.md": SPEC + dedent(rule)}))

    assert [c.folder for c in found.components if c.standing == "broken"] == [SERVICE]


def test_a_folder_of_hundreds_stays_folded(project):
    plugins = {f"app/plugins/p{n}/__init__.py": "import app.core\n" for n in range(100)}
    found = drawn(project.write({**plugins, "app/core/__init__.py": ""}), confirm=False)

    assert {c.folder: c.inside for c in found.components} == {"app/plugins": 100, "app/core": 0}


@pytest.mark.parametrize(("callers", "core"), [("abc", ("util",)), ("ab", ())])
def test_a_core_dependency_has_three_callers_at_least(project, callers, core):
    files = {f"{name}/__init__.py": "import util\n" for name in callers}

    assert drawn(project.write({**files, "util/__init__.py": ""}), confirm=False).core == core
