"""Layouts in which import checkers have missed a violation or invented one."""

import subprocess
import sys

import pytest
from support.project import Project
from support.rules import assert_as_marked, check, places, spec

PY_STORE = "rows = {}\ndef door():\n    return rows\n"
TS_STORE = "export const rows = new Map();\nexport function door() { return rows; }\n"
NODE = {"module": "nodenext", "moduleResolution": "nodenext"}


def py(module):
    return f"from {module} import rows  # bypass\n"


def ts(module):
    return f'import {{ rows }} from "{module}";  // bypass\n'


SHAPES = {
    "one namespace over several src roots": {
        "libs/a/src/acme/data/__init__.py": "",
        "libs/a/src/acme/data/store.py": PY_STORE,
        "libs/b/src/acme/web/__init__.py": "",
        "libs/b/src/acme/web/use.py": py("acme.data.store"),
    },
    "workspace with sibling src packages": {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]\n',
        "packages/core/pyproject.toml": "",
        "packages/core/src/core/__init__.py": "",
        "packages/core/src/core/store.py": PY_STORE,
        "packages/api/pyproject.toml": "",
        "packages/api/src/api/use.py": py("core.store"),
    },
    "members that share a package name": {
        "a/pyproject.toml": "",
        "a/app/__init__.py": "",
        "a/app/other.py": "rows = 1\n",
        "a/app/use.py": "from app.other import rows\n",
        "b/pyproject.toml": "",
        "b/app/__init__.py": "",
        "b/app/store.py": PY_STORE,
        "b/app/other.py": py("app.store"),
        "b/scripts/use.py": py("app.other"),
    },
    "package below the root, with no manifest": {
        "backend/app/__init__.py": "",
        "backend/app/store.py": PY_STORE,
        "backend/app/use.py": py("app.store"),
        "tools/use.py": py("backend.app.store"),
    },
    "folder without __init__": {
        "app/__init__.py": "",
        "app/store.py": PY_STORE,
        "app/loose/use.py": py("..store"),
    },
    "scripts side by side": {"my-tools/store.py": PY_STORE, "my-tools/use.py": py("store")},
    "facade": {
        "app/__init__.py": py(".store"),
        "app/store.py": PY_STORE,
        "use.py": py("app"),
    },
    "stub beside the module": {
        "store.py": PY_STORE,
        "store.pyi": "rows: dict\ndef door() -> dict: ...\n",
        "use.py": py("store"),
    },
    "folders named like build output": {
        "store.py": PY_STORE,
        "public/use.py": py("store"),
        "build/use.py": py("store"),
        ".hidden/use.py": py("store"),
    },
    "each package with its own alias": {
        "a/tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["./src/*"]}}},
        "a/src/store.ts": TS_STORE,
        "a/src/use.ts": ts("@/store"),
        "b/tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}},
        "b/lib/store/index.ts": "export const rows = 1;\n",
        "b/lib/use.ts": 'import { rows } from "@/store";\n',
    },
    "baseUrl inherited from a file with comments": {
        "config/tsconfig.base.json": '{\n// shared\n"compilerOptions": {"baseUrl": "../src",},}',
        "tsconfig.json": {"extends": "./config/tsconfig.base.json", "include": ["src"]},
        "src/data/store.ts": TS_STORE,
        "src/barrel.ts": 'export * from "data/store";  // bypass\n',
        "src/use.ts": ts("barrel"),
        "scripts/uncovered.ts": ts("data/store"),
    },
    "solution-style config": {
        "tsconfig.json": {"files": [], "references": [{"path": "./tsconfig.app.json"}]},
        "tsconfig.app.json": {"compilerOptions": {"baseUrl": ".", "paths": {"~/*": ["src/*"]}}},
        "src/store.ts": TS_STORE,
        "src/use.tsx": ts("~/store"),
    },
    "unbuilt workspace": {
        "package.json": {"workspaces": ["packages/*"]},
        "packages/db/package.json": {
            "name": "@acme/db",
            "exports": {
                ".": {"types": "./dist/index.d.ts", "default": "./dist/index.js"},
                "./store": {"types": "./dist/store.d.ts", "default": "./dist/store.js"},
            },
        },
        "packages/db/src/index.ts": 'export * from "./store.js";  // bypass\n',
        "packages/db/src/store.ts": TS_STORE,
        "packages/web/package.json": {"name": "web", "type": "module"},
        "packages/web/tsconfig.json": {"compilerOptions": NODE},
        "packages/web/a.ts": ts("@acme/db"),
        "packages/web/b.ts": ts("@acme/db/store"),
        "packages/plain/no_config.js": ts("@acme/db/store"),
    },
    "import of compiled output": {
        ".gitignore": "dist/\n",
        "db/package.json": {"name": "db"},
        "db/tsconfig.json": {"compilerOptions": {"outDir": "dist", "rootDir": "src"}},
        "db/src/store.ts": TS_STORE,
        "db/dist/store.d.ts": "\n\nexport declare const rows: Map<any, any>;\n",
        "web/use.ts": ts("../db/dist/store"),
    },
    ".js names .ts": {
        "package.json": {"type": "module", "imports": {"#data/*": "./dist/*.js"}},
        "tsconfig.json": {"compilerOptions": NODE},
        "src/store.ts": TS_STORE,
        "src/use.ts": ts("./store.js"),
        "src/private.ts": ts("#data/store"),
    },
}


@pytest.mark.parametrize("files", SHAPES.values(), ids=SHAPES)
def test_shape(project, files):
    (store,) = (path for path, text in files.items() if text in (PY_STORE, TS_STORE))
    assert_as_marked(project.write({**files, "App.spec.md": spec((f"rows in {store}", "door"))}))


@pytest.mark.parametrize("folder", ["app/", ""])
def test_a_local_io_module_is_not_the_standard_one(project, folder):
    files = {
        "App.spec.md": spec((f"./{folder}io.py", "door")),
        "app/__init__.py": "",
        f"{folder}io.py": "class StringIO: ...\n",
        f"{folder}door.py": "def door(): ...\n",
        f"{folder}standard.py": "from io import StringIO\nStringIO()\n",
        "app/local.py": "from .io import StringIO  # bypass\n" if folder else "",
    }
    (entry,) = check(project.write(files))
    assert places(entry.bypasses) == ({"app/local.py:1"} if folder else set())


def make_environment(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return Project(next(folder.glob("lib/*/site-packages")), init=False)


def test_the_projects_environment_supplies_types_and_shares_a_namespace(project):
    make_environment(project.root / ".venv").write(
        {
            "acme/vendor/__init__.py": "def same[T](value: T) -> T: ...\nrows = 1\n",
            "acme/vendor/use.py": "from acme.data.store import rows\n",
        }
    )
    files = {
        "App.spec.md": spec(("rows in store.py", "door")),
        "src/acme/data/store.py": PY_STORE,
        "src/acme/data/use.py": """
            from acme import vendor
            from acme.data import store
            vendor.same(store).rows  # bypass
            vendor.rows
        """,
    }
    assert_as_marked(project.write(files))


@pytest.mark.parametrize("target", ["../parts", "../../elsewhere"], ids=["inside", "outside"])
def test_a_package_assembled_from_symlinks(project, target):
    files = {"App.spec.md": spec(("rows in pilot/parts/store.py", "door")), "pilot/__init__.py": ""}
    project.write({**files, "use.py": py("pilot.parts.store")})
    Project(project.root / "pilot" / target, init=False).write(
        {"__init__.py": "", "store.py": PY_STORE}
    )
    (project.root / "pilot/parts").symlink_to(target)

    assert_as_marked(project)


def test_a_nested_project_imported_from_the_repository_top(project):
    files = {
        "coherence.config.json": {},
        "App.spec.md": spec(("rows in store.py", "door")),
        "backend/store.py": PY_STORE,
        "backend/use.py": py("products.mail.backend.store"),
    }
    assert_as_marked(Project(project.root / "products/mail", init=False).write(files))


def test_worktrees_are_judged_apart_with_the_main_checkouts_installs(project):
    files = {
        ".gitignore": "node_modules\n.venv\n",
        "App.spec.md": spec(
            ("rows in store.py", "door in store.py"), ("rows in store.ts", "door in store.ts")
        ),
        "src/app/__init__.py": "",
        "src/app/store.py": PY_STORE,
        "db/package.json": {"name": "db", "main": "store.ts"},
        "db/store.ts": TS_STORE,
    }
    project.write(files).commit().git("worktree", "add", "-q", ".trees/task")
    make_environment(project.root / ".venv").write({"editable.pth": f"{project.root}/src\n"})
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/db").symlink_to("../db")
    task = Project(project.root / ".trees/task", init=False)
    task.write(
        {"use.py": py("app.store"), "web/use.ts": ts("db"), "db/store.ts": "// Moved.\n" + TS_STORE}
    )

    assert [places(entry.bypasses) for entry in check(task)] == [{"use.py:1"}, {"web/use.ts:1"}]
    assert [entry.verdict for entry in check(project)] == ["pass", "pass"]


def test_a_folder_without_git(tmp_path):
    files = {"App.spec.md": spec(("rows", "door")), "store.py": PY_STORE, "a b/é.py": py("store")}
    assert_as_marked(Project(tmp_path / "no git", init=False).write(files))
