import os

import pytest
from support.checkers import PATH, SHOP, TOOLS, run, tool
from support.rules import check, marked, places, spec
from support.session import Session

RULE = spec(("rows in shop/billing/store.py", "shop/billing/api.py"))
TACH = """
[[modules]]
path = "shop.billing"
[[modules]]
path = "shop.web"
[[interfaces]]
from = ["shop.billing"]
expose = ['api\\..*']
"""
PROTECTED = """
[importlinter]
root_package = shop
[importlinter:contract:store]
name = Store
type = protected
protected_modules = shop.billing.store
allowed_importers = shop.billing.api
"""
FORBIDDEN = """
[tool.importlinter]
root_packages = ["shop"]
[[tool.importlinter.contracts]]
name = "Store"
type = "forbidden"
source_modules = ["shop.web"]
forbidden_modules = ["shop.*.store"]
allow_indirect_imports = true
"""
PRIVATE = {
    "App.spec.md": spec(("_rows in shop/billing/store.py", "shop/billing/store.py")),
    "shop/billing/store.py": "_rows = {}\n",
}
MEMBER = {
    "App.spec.md": spec(("Store._rows in shop/billing/store.py", "shop/billing/store.py")),
    "shop/billing/store.py": "class Store:\n    def __init__(self):\n        self._rows = 1\n",
}
AS_ERROR = {"pyrightconfig.json": '{"reportPrivateUsage": "error", // On purpose.\n}'}


@pytest.fixture
def shop(project):
    return project.write({**SHOP, "App.spec.md": RULE})


def case(name, files, enforcer="Coherence"):
    return pytest.param(files, enforcer, id=name)


@pytest.mark.parametrize(
    ("files", "enforcer"),
    [
        case("tach", {"tach.toml": TACH}, "tach"),
        case("tach exposes it", {"tach.toml": TACH.replace("['", "['store.rows', '")}),
        case("tach exposes its module", {"tach.toml": TACH.replace("['", "['store', '")}),
        case("tach excludes the importers", {"tach.toml": "exclude = ['shop/web']" + TACH}),
        case("protected", {".importlinter": PROTECTED}, "import-linter"),
        case("forbidden", {"pyproject.toml": FORBIDDEN}, "import-linter"),
        case("excused", {"pyproject.toml": FORBIDDEN + 'ignore_imports = ["shop.** -> shop.**"]'}),
        case("pyright", PRIVATE | AS_ERROR, "Pyright"),
        case(
            "a member, strictly",
            MEMBER | {"pyproject.toml": "[tool.pyright]\ntypeCheckingMode = 'strict'"},
            "Pyright",
        ),
        case("a warning", PRIVATE | {"pyrightconfig.json": {"reportPrivateUsage": "warning"}}),
        case(
            "pyright reads no importer",
            PRIVATE | {"pyrightconfig.json": {"reportPrivateUsage": True, "include": ["lib"]}},
        ),
        case("a public name", AS_ERROR),
    ],
)
def test_the_grade_takes_a_real_refusal(shop, files, enforcer):
    shop.write(files).commit()

    (entry,) = run(shop)

    is_choked = enforcer != "Coherence"
    assert (entry["verdict"], entry["enforcer"]) == ("pass", enforcer)
    assert entry["grade"] == ("checker-choked" if is_choked else "reference-choked")
    assert entry["refutation"] == ("refused by the checker" if is_choked else "automatic")
    assert shop.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("shop/web/a.py", "from shop.billing.store import rows  # tach-ignore\n"),
        ("shop/web/a.py", "if TYPE_CHECKING:\n    from shop.billing.store import rows\n"),
        ("shop/web/a.py", "import shop.billing\nshop.billing.store.rows\n"),
        ("script.py", "from shop.billing.store import rows\n"),
    ],
)
def test_our_search_covers_what_tach_cannot_see(shop, file, text):
    shop.write({"tach.toml": TACH, file: text})
    assert tool(shop, "tach", "check").returncode == 0

    (entry,) = run(shop)

    assert (entry["grade"], [site["file"] for site in entry["bypasses"]]) == ("broken", [file])


@pytest.mark.parametrize("protects", ["rows in shop/billing/store.py", "shop/billing/store.py"])
def test_a_submodule_reached_through_its_package_is_confirmed(shop, protects):
    uses = """
        import shop
        import shop.billing as money
        from .. import billing
        shop.billing.store.rows  # bypass
        money.store.rows  # bypass
        billing.store.rows  # bypass
        billing.other.rows
    """
    shop.write({"shop/web/a.py": uses, "shop/billing/other.py": "rows = 1\n"})

    (entry,) = check(shop.write({"App.spec.md": spec((protects, "shop/billing/api.py"))}))

    assert places(entry.bypasses) == marked(shop, "bypass")


@pytest.mark.parametrize(
    ("settings", "program", "note"),
    [
        (TACH, "absent-tach", "`absent-tach` is not in the project's environment"),
        ("[[modules", "tach", "tach.toml cannot be used"),
        ("unknown_key = 1" + TACH, "tach", "`tach` gave no report"),
        ("exclude = ['shop/web']" + TACH, "tach", "tach let a use pass"),
    ],
)
def test_a_checker_that_is_not_seen_to_refuse_is_named(shop, settings, program, note):
    env = {"PATH": f"{PATH}:{os.environ['PATH']}", "COHERENCE_TACH": program}

    done = shop.write({"tach.toml": settings}).cli("run", "--no-record", "--no-server", env=env)

    assert done.returncode == 0
    assert "(reference-choked" in done.stdout
    assert note in done.stdout


def test_an_adopted_folder_uses_the_settings_and_environment_above_it(project):
    files = {f"services/{name}": text for name, text in (SHOP | {"App.spec.md": RULE}).items()}
    files |= {"coherence.config.json": {"projects": ["services"]}, ".gitignore": ".venv\n"}
    project.write(files | {"tach.toml": "source_roots = ['services']" + TACH})
    (project.root / ".venv").symlink_to(TOOLS)

    (entry,) = run(project, cwd="services/shop", tools=False)

    assert entry["grade"] == "checker-choked"


def test_a_link_in_the_project_is_not_written_through(shop, tmp_path):
    (tmp_path / "kept.py").write_text("x = 1")
    (shop.root / "shop/web/zz.py").symlink_to(tmp_path / "kept.py")

    (entry,) = run(shop.write({"tach.toml": TACH}))

    assert entry["grade"] == "checker-choked"
    assert (tmp_path / "kept.py").read_text() == "x = 1"


def test_only_run_starts_a_checker(shop, tmp_path):
    mark = tmp_path / "started"
    shop.write({"tach.toml": TACH, "env/bin/tach": f"#!/bin/sh\ntouch '{mark}'\n"})
    (shop.root / "env/bin/tach").chmod(0o755)
    agent = Session(shop)

    agent.start()
    agent.write("shop/web/more.py", "x = 1\n")
    agent.stop()
    assert not mark.exists()

    shop.cli("run", "--no-record")
    assert mark.exists()
