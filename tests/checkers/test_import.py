"""Drafts are judged by the real tools: on code that imports everything, both must object alike."""

import json
import re
from random import Random

import pytest
from support.checkers import SHOP, header, run, tool
from support.rules import check, places

from coherence.adoption.codeowners import CodeOwners
from coherence.adoption.importing import draft_import, write_drafts

PACKAGES = ["app", "app.a", "app.a.inner", "app.b", "app.c", "app.c._own"]
FILES = [f"{package}.{name}" for package in PACKAGES for name in ("api", "store")] + ["app.solo"]
TACH = """
[[modules]]
path = "shop.billing"
depends_on = []
[[modules]]
path = "shop.web"
depends_on = ["shop.billing"]
[[interfaces]]
from = ["shop.billing"]
expose = ['api\\..*']
"""


def tangle(project, line, src=""):
    """Each file imports every other, in the order of FILES."""
    project.write({f"{src}{name.replace('.', '/')}/__init__.py": "" for name in PACKAGES})
    for own in FILES:
        lines = ["x = 1" if other == own else line.format(other) for other in FILES]
        project.write({f"{src}{own.replace('.', '/')}.py": "\n".join([*lines, ""])})
    return project


def ours(project, checker):
    write_drafts(project.root, draft_import(project.root, checker))
    assert draft_import(project.root, checker).specs == ()
    return places(site for entry in check(project) for site in entry.bypasses)


def some_tach_settings(random):
    def some(names):
        return json.dumps(random.sample(names, random.randint(0, min(3, len(names)))))

    modules = random.sample([*PACKAGES, "app.solo", "app.b.store"], 5)
    root = random.choice(["ignore", "allow"])
    lines = [
        f"root_module = '{root}'",
        f"layers = ['top', {{name = 'mid', closed = {random.choice(['true', 'false'])}}}, 'low']",
        f"layers_explicit_depends_on = {random.choice(['true', 'false'])}",
    ]
    known = modules + ["<root>"] * (root == "allow")
    for name in known[: random.choice([5, 6])]:
        others = [other for other in (*known, "app.*", "app.a.**") if other != name]
        options = {
            f"depends_on = {some(others)}": 0.7,
            f"cannot_depend_on = {some(others)}": 0.3,
            f"layer = '{random.choice(['top', 'mid', 'low'])}'": 0.5,
            "utility = true": 0.15,
            "unchecked = true": 0.1,
        }
        lines += ["[[modules]]", f"path = '{name}'"]
        lines += [option for option, chance in options.items() if random.random() < chance]
    for name in random.sample(modules, 2):
        patterns = ["api.*", r"store\.x", "x", r"(api|inner)\..*", "[^_].*"]
        lines += ["[[interfaces]]", f"from = ['{name}']", f"expose = {some(patterns)}"]
    return "\n".join(lines)


def tach_errors(project):
    done = tool(project, "tach", "check", "--output", "json")
    located = (each["Located"] for each in json.loads(done.stdout) if "Located" in each)
    return {f"{e['file_path']}:{e['line_number']}" for e in located if e["severity"] == "Error"}


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.full) for n in range(4, 40))]
)
def test_a_draft_refuses_what_tach_does(project, seed):
    settings = some_tach_settings(Random(seed))
    tangle(project, "from {} import x").write({"tach.toml": settings})
    theirs, found = tach_errors(project), ours(project, "tach")

    assert theirs <= found
    # A facade also binds the files that tach does not check.
    unchecked = "unchecked" in settings or "'ignore'" in settings
    facades = [entry for entry in check(project) if "facade" in entry.name and unchecked]
    assert found - theirs <= places(site for entry in facades for site in entry.bypasses)


def test_domains_patterns_and_source_roots(project):
    tangle(project, "from {} import x", "src/").write(
        {
            "pyproject.toml": """
                [tool.tach]
                source_roots = ["sr?"]
                modules = [
                    {path = "app", depends_on = ["app.**"]},
                    {path = "app.c.*", depends_on = []},
                    {path = "app.c.api", depends_on = ["app"]},
                    {paths = ["app.b", "app.c"], depends_on = ["app.a"]},
                ]
            """,
            "src/app/a/tach.domain.toml": """
                root = {depends_on = ["inner", "//app.b"]}
                modules = [{path = "inner", depends_on = ["<domain_root>"]}]
                interfaces = [{expose = ["api.x"], from = ["<domain_root>"]}]
            """,
        }
    )

    assert ours(project, "tach") == {
        f"src/{at.removeprefix('src/')}" for at in tach_errors(project)
    }


@pytest.mark.parametrize(
    "contract",
    [
        "type = forbidden\nsource_modules = app.a\nforbidden_modules =\n app.b\n app.solo",
        "type = forbidden\nsource_modules = app.a\nforbidden_modules = app.a.inner",
        "type = forbidden\nsource_modules = app.a\nforbidden_modules = app",
        "type = forbidden\nsource_modules = app.*.api\nforbidden_modules = app.**.store",
        "type = protected\nprotected_modules = app.a.inner\nallowed_importers =\n app.b\n app.solo",
        "type = private_modules",
        "type = independence\nmodules =\n app.a\n app.b\n app.c\n app.solo\n app.api\n app.store",
        "type = layers\ncontainers = app\nlayers =\n a | b\n (gone)\n c : solo\n api : store",
    ],
)
def test_a_draft_refuses_what_import_linter_does(project, contract):
    direct = "\nallow_indirect_imports = True" * ("forbidden" in contract)
    settings = "[importlinter]\nroot_package = app\n[importlinter:contract:1]\nname = One\n"
    tangle(project, "import {}").write({".importlinter": f"{settings}{contract}{direct}\n"})

    said = tool(project, "lint-imports", "--no-cache").stdout
    theirs = re.findall(r"(app\S*) -> \S+ \(l\.(\d+)\)", said)

    assert theirs
    assert ours(project, "import-linter") == {f"{m.replace('.', '/')}.py:{n}" for m, n in theirs}


def test_the_command_prints_then_writes_and_never_overwrites(project):
    owners = "* @all\n/shop/billing/ @money ana@example.com # Two.\n"
    project.write({**SHOP, "tach.toml": TACH, ".github/CODEOWNERS": owners})
    project.write({"shop/web/Mine.spec.md": header()}).commit()

    printed = project.cli("scaffold", "import", "tach", "--all", cwd="shop")
    assert (printed.returncode, project.git("status", "--porcelain")) == (0, "")

    written = project.cli("scaffold", "import", "tach", "--write")
    text = project.read("shop/billing/Billing.spec.md")
    assert text in printed.stdout
    assert text.endswith("owners: @money, ana@example.com\ndepends on: nothing\nexposes: api.*\n")
    assert (written.returncode, project.read("shop/web/Mine.spec.md")) == (1, header())
    assert "add these lines to it\ndepends on: shop/billing\n" in written.stdout

    project.write({"shop/web/Mine.spec.md": header("depends on: shop/billing")})
    assert project.cli("scaffold", "import", "tach", "--write").returncode == 0
    assert project.cli("spec", "--check").returncode == 0
    assert [entry["verdict"] for entry in run(project)] == ["pass"] * 3


def test_rules_that_a_spec_states_in_its_own_words_are_not_asked_for_again(project):
    contract = "type = protected\nprotected_modules = app.a\nallowed_importers =\n app.b\n app.c"
    settings = (
        f"[importlinter]\nroot_package = app\n[importlinter:contract:1]\nname = x\n{contract}"
    )
    tach = "[[modules]]\npath = 'app.a'\ndepends_on = ['app.b', 'app.c']\n"
    tach += "[[modules]]\npath = 'app.b'\n[[modules]]\npath = 'app.c'\n"
    tangle(project, "import {}").write({".importlinter": settings, "tach.toml": tach})
    drafts = [draft_import(project.root, checker) for checker in ("tach", "import-linter")]
    listed = re.search("depends on: (.*)", drafts[0].specs[0].text)[1].split(", ")
    bullet = drafts[1].specs[0].text.partition("## invariants\n")[2]
    reworded = re.sub("because: .*", "because: it leaks", re.sub("^- .*", "- mine: Few.", bullet))
    own = header(f"Depends on: {', '.join(listed[::-1])}", "", "## invariants", reworded)
    project.write({"app/a/Mine.spec.md": own})

    for checker in ("tach", "import-linter"):
        assert draft_import(project.root, checker, ["app.a"]).specs == ()


def test_a_named_module_alone_is_drafted_however_the_settings_were_saved(project):
    project.write({**SHOP, "tach.toml": b"\xef\xbb\xbf" + TACH.replace("\n", " \r\n").encode()})

    done = project.cli("scaffold", "import", "tach", "shop.web", "--json")

    assert [spec["file"] for spec in json.loads(done.stdout)["specs"]] == ["shop/web/Web.spec.md"]


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, ["tach"], "No settings for tach"),
        ({"tach.toml": "modules = 3"}, ["tach"], "Expected `array`, got `int` - at `$.modules`"),
        ({"tach.toml": TACH.replace("api", "(")}, ["tach"], "not a regular expression"),
        ({"tach.toml": TACH}, ["tach", "shop.biling"], "shop.billing"),
        ({".importlinter": "root_package = shop"}, ["import-linter"], "no section headers"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(project, files, arguments, message):
    done = project.write(SHOP | files).commit().cli("scaffold", "import", *arguments, "--write")

    assert (done.returncode, project.git("status", "--porcelain")) == (2, "")
    assert message in done.stderr


def test_what_is_not_carried_over_is_said(project):
    settings = f"exact = true{TACH}visibility = ['shop.web']\n[[modules]]\npath = 'shop.gone'"

    notes = " ".join(
        draft_import(project.write({**SHOP, "tach.toml": settings}).root, "tach").notes
    )

    assert all(part in notes for part in ("`exact`", "some modules only", "shop.gone"))


def test_an_adopted_folder_gets_its_part_of_the_settings_above(project):
    registry = {"coherence.config.json": {"projects": ["shop/billing"]}}
    project.write({**SHOP, **registry, "tach.toml": TACH})
    project.write({"shop/web/peek.py": "from shop.billing.store import rows\n"})

    assert project.cli("scaffold", "import", "tach", "--write", cwd="shop/billing").returncode == 0

    found = [site["file"] for entry in run(project, "shop/billing") for site in entry["bypasses"]]
    assert found == ["../web/peek.py"]
    assert not list(project.root.glob("shop/web/*.md"))


@pytest.mark.parametrize(
    ("lines", "owners"),
    [
        ("* @all\n*.py @python", ("@python",)),
        ("b/ @anywhere\n/b/ @top", ("@anywhere",)),
        ("* @all\na/* @shallow", ("@all",)),
        ("* @all\n/a/b", ()),
        ("[Team] @team\na/**", ("@team",)),
    ],
)
def test_codeowners(project, lines, owners):
    assert CodeOwners(project.write({"CODEOWNERS": lines}).root).of("a/b/c.py") == owners
