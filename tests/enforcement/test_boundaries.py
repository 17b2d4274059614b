"""`depends on:` and `exposes:`."""

import json
from contextlib import closing
from random import Random

import pytest
from support.checkers import SHOP, header, run
from support.rules import check, marked, places
from support.session import Session

from coherence.enforcement.project import Project as Checker

BILLING, WEB = "shop/billing/Billing.spec.md", "shop/web/Web.spec.md"
SPECS = {
    BILLING: header("depends on: nothing", "exposes: api.*"),
    WEB: header("depends on: shop/billing"),
}
UPWARD = "from shop.web import views\n"


@pytest.fixture
def shop(project):
    return project.write(SHOP | SPECS).commit()


def found(project, kind="bypasses"):
    return places(site for entry in check(project) for site in getattr(entry, kind))


def test_python_imports(shop):
    shop.write(
        {
            "shop/billing/uses.py": '''
                """import shop.web"""
                import os, importlib
                import shop.web.views  # bypass
                from .. import web  # bypass
                from . import store
                # from shop import web
                def late():
                    if TYPE_CHECKING:
                        from shop.web.views import charge  # bypass
                    return importlib.import_module("shop.web")  # bypass
            ''',
            "shop/billing/chain.py": "import shop.billing\nshop.web.views  # bypass\n",
            "shop/billing/crlf.py": b"\xef\xbb\xbfimport os\r\nimport shop.web  # bypass\r\n",
            "shop/billing/tests/test_it.py": UPWARD,
            "script.py": """
                import shop.billing
                from shop.billing.api import charge
                from shop.billing import (
                    store,  # bypass
                )
            """,
        }
    )

    assert found(shop) == marked(shop, "bypass")


def test_typescript_imports(project):
    project.write(
        {
            "tsconfig.json": {"compilerOptions": {"paths": {"@ui/*": ["./ui/*"]}}},
            "core/Core.spec.md": header("depends on: nothing", "exposes: open"),
            "core/index.ts": "export const open = 1, shut = 2;\n",
            "core/uses.ts": """
                import fs from "node:fs";
                import type { Page } from "../ui/page.js"; // bypass
                export * from "@ui/page"; // bypass
                await import("../ui/page"); // bypass
                const text = 'import "../ui/page"';
            """,
            "ui/page.ts": """
                import { open } from "../core";
                import { shut } from "../core"; // bypass
            """,
        }
    )

    assert found(project) == marked(project, "bypass")


@pytest.mark.parametrize(
    ("line", "is_refused"),
    [
        ("depends on: shop", True),
        ("depends on: shop/**", False),
        ("**Depends on:** `shop/web/`.", False),
        ("depends on: shop/__init__.py,\n  shop/web", False),
        ("depends on: anything", False),
        ("depends on: anything but shop/web", True),
        ("store.py depends on: nothing", True),
        ("api.py depends on: nothing", False),
    ],
)
def test_ways_to_list_dependencies(shop, line, is_refused):
    shop.write({BILLING: header(line), "shop/billing/store.py": UPWARD})

    assert ("shop/billing/store.py:1" in found(shop)) == is_refused


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("depends on: shop.web", "Write «shop/web»"),
        ("depends on:", "is empty"),
        ("depend on: shop/web", "misspelled"),
        ("gone.py depends on: nothing", "is not a file here"),
        ("exposes: api/charge", "Write it dotted"),
    ],
)
def test_a_faulty_line_is_a_problem(shop, line, message):
    done = shop.write({BILLING: header(line)}).cli("spec", "--check")

    assert done.returncode == 1
    assert f"{BILLING}:4: " in done.stdout
    assert message in done.stdout


def test_an_agent_is_told_at_the_edit_and_held(shop):
    agent = Session(shop)
    agent.start()

    assert agent.write("shop/web/more.py", "from shop.billing.api import charge\n") == ""
    told = agent.write("shop/billing/late.py", UPWARD)

    assert "shop/billing/late.py:1" in told
    assert "is not a dependency of «shop/billing»" in told
    assert agent.is_held()


def test_a_query_ties_an_importer_to_the_facade_that_it_breaks(shop):
    shop.write({"job.py": "from shop.billing.store import rows\n"})

    assert "declared facade" in shop.cli("query", "invariants", "job.py").stdout


def test_the_edit_can_be_refused(shop):
    agent = Session(shop.write({"coherence.config.json": {"denyBypass": True}}))

    reply, _ = agent.begin("Write", file_path=f"{shop.root}/shop/billing/new.py", content=UPWARD)

    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_baseline_and_a_review(shop):
    shop.write({"shop/billing/old.py": UPWARD}).commit()
    assert shop.cli("run").returncode == 1
    assert shop.cli("baseline").returncode == 0
    assert shop.cli("run").returncode == 0
    shop.commit().git("switch", "-qc", "topic")
    shop.write({"shop/billing/old.py": f"\n\n{UPWARD}", "shop/billing/new.py": UPWARD})

    review = json.loads(shop.cli("diff", "main", "--json").stdout)

    assert review["verdict"] == "fail"
    assert [site["file"] for site in review["newBypasses"]] == ["shop/billing/new.py"]
    assert "shop/billing/old.py" not in shop.cli("run").stdout


@pytest.mark.parametrize(("references", "files"), [("repository", ["../job.py"]), ("project", [])])
def test_a_facade_binds_as_far_as_references_are_searched(project, references, files):
    project.write({f"store/{name}": text for name, text in (SHOP | SPECS).items()})
    project.write(
        {
            "coherence.config.json": {"projects": ["store"], "references": references},
            "store/shop/billing/shared.py": "import common\n",
            "common.py": "",
            "job.py": "from shop.billing.store import rows\n",
        }
    )

    assert [s["file"] for entry in run(project, "store") for s in entry["bypasses"]] == files


def test_an_answer_after_edits_equals_a_cold_one(shop):
    random = Random(1)
    names = ["shop/web/extra.py", "shop/billing/extra.py", "shop/extra.py", "shop/web/__init__.py"]
    texts = [UPWARD, "from shop.web import extra\n", "from shop import extra\n", "extra = 1\n"]
    texts += ["import shop\nshop.billing.extra.x\n", "from shop.billing import extra\n", None]
    seen = set()
    with closing(Checker(shop.root)) as kept:
        for _ in range(40):
            name, text = random.choice(names), random.choice(texts)
            shop.write({name: ""}).write({name: text})
            with closing(Checker(shop.root)) as cold:
                expected = cold.check(patient=True)
            assert kept.check(patient=True) == expected
            seen.add(tuple(result.bypasses for result in expected))
    assert len(seen) > 5


def moved(old, new):
    files = SHOP | SPECS
    renamed = {name.replace(old, new): text.replace(old, new) for name, text in files.items()}
    return dict.fromkeys(files) | renamed


@pytest.mark.parametrize(
    ("files", "is_weaker"),
    [
        ({BILLING: header("depends on: shop/web", "exposes: api.*")}, True),
        ({BILLING: header("depends on: anything", "exposes: api.*")}, True),
        ({BILLING: header("depends on: nothing", "exposes: api.*, store.rows")}, True),
        ({BILLING: header("depends on: nothing")}, True),
        ({"shop/web/a/A.spec.md": header("depends on: anything"), "shop/web/a/b.py": ""}, True),
        ({BILLING: header("exposes: api.charge", "Depends on: none")}, False),
        (moved("billing", "money"), False),
        (moved("api", "front"), False),
    ],
)
def test_a_review_fails_on_a_wider_line_and_not_on_a_refactor(shop, files, is_weaker):
    shop.git("switch", "-qc", "topic")

    done = shop.write(files).cli("diff", "main", "--no-server")

    assert (done.returncode, "wk-" in done.stdout) == (is_weaker, is_weaker), done.stdout
