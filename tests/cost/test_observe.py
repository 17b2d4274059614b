"""`run --observe` with each real runner."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support.oracles import RUNNERS, cli, oracles, with_node_modules

PYTHON = {
    "pytest.ini": "[pytest]\npythonpath = .",
    "app/cart.py": """
        from concurrent.futures import ThreadPoolExecutor

        def total():
            from app import tax
            return ThreadPoolExecutor().submit(tax.due).result()

        def refund():
            return 0

        def seed():
            return 1
    """,
    "app/tax.py": "def rate(): return 2\n\ndef due():\n    return 2\n",
    "app/unused.py": "def idle():\n    return 0\n",
    "tests/test_cart.py": """
        import pytest
        from app import cart
        @pytest.fixture
        def rows(): return cart.seed()
        @pytest.mark.parametrize("n", ["a::b", 2])
        def test_total(rows, n): assert cart.total() == 2
        def test_total_refund(): assert cart.refund() == 1
        @pytest.mark.skip
        def test_later(): pass
    """,
}
CART = """\
export function total() {
  return new Cart().sum();
}
export const refund = () => 0;
class Cart {
  items = [1];
  sum() {
    return 2;
  }
  clear() {}
}
"""
CASES = """
describe("cart", () => {
  it("adds up", () => { assert.equal(total(), 2); });
  it("adds up refunds", () => { assert.equal(refund(), 0); });
});
"""


def observe(project, *options):
    done = cli(project, "run", "--observe", "--json", "--no-server", "--no-record", *options)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def ran(record):
    return [
        (each["standing"], [f"{f['file']} {f['function']}" for f in each["ran"]] or each["reason"])
        for each in record["observations"]
    ]


def standings(project):
    found = json.loads(cli(project, "query", "observed", "--json").stdout)["observations"]
    return [(each["standing"], each["reason"]) for each in found]


def scripts(project, runner):
    cart, head = CART, "import { total, refund } from './cart.js';"
    head += f"import {{ describe, it }} from '{runner}'; import assert from 'node:assert';"
    if runner == "jest":
        cart = CART.replace("export ", "") + "module.exports = { total, refund };\n"
        head = "const { total, refund } = require('./cart.js'), assert = require('node:assert');"
    kind = "commonjs" if runner == "jest" else "module"
    files = {"package.json": {"type": kind, "devDependencies": {runner: "*"}}, "cart.js": cart}
    return project.write({**files, "cart.test.js": head + CASES, **oracles("adds up")})


@pytest.mark.parametrize(
    "config",
    [
        {},
        {
            "testJson": "python -m pytest -n 2 --junitxml={out} -k {filter}",
            "testFilterForm": "pytest",
        },
    ],
    ids=["detected", "configured-with-xdist"],
)
def test_pytest_gives_each_oracle_only_what_its_own_test_called(project, monkeypatch, config):
    monkeypatch.setenv("PYTEST_PLUGINS", "xdist.plugin")
    spec = oracles("test_total", "test_total_refund", "test_later")
    project.write({**PYTHON, **spec, "coherence.config.json": config}).commit()

    _, record = observe(project)

    assert [entry["verdict"] for entry in record["invariants"]] == ["pass", "fail", "not run"]
    assert ran(record)[:2] == [
        ("current", ["app/cart.py total", "app/tax.py due"]),
        ("current", ["app/cart.py refund"]),
    ]
    assert ran(record)[2][0] == "not run"
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "runner", ["vitest", pytest.param("jest", marks=pytest.mark.full), "node:test"]
)
def test_a_script_runner_leaves_out_a_test_with_a_longer_title(project, runner):
    scripts(with_node_modules(project), runner).commit()

    status, record = observe(project)

    assert (status, ran(record)) == (0, [("current", ["cart.js total", "cart.js Cart.sum"])])
    assert project.git("status", "--porcelain") == ""


@pytest.mark.full
def test_a_configured_command_is_passed_the_options_for_coverage(project):
    command = "node_modules/.bin/vitest run --reporter=json --outputFile={out} -t {filter}"
    scripts(with_node_modules(project), "vitest").write(
        {
            "coherence.config.json": {"testJson": command},
            "cart.js": None,
            "cart.ts": "interface A {\n  a: 1;\n}\n\n" + CART.replace("total()", "total(): number"),
        }
    )

    assert ran(observe(project)[1]) == [("current", ["cart.ts total", "cart.ts Cart.sum"])]


def test_without_coverage_py_the_verdict_stands_and_the_observation_is_not_run(project):
    project.write({**PYTHON, **oracles("test_total")})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"])
    packages = next(project.root.glob(".venv/lib/*/site-packages"))
    needed = "pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py.py"
    for installed in Path(sysconfig.get_path("purelib")).iterdir():
        if installed.name.partition("-")[0] in needed:
            (packages / installed.name).symlink_to(installed)

    status, record = observe(project)

    [(standing, reason)] = ran(record)
    assert (status, record["invariants"][0]["verdict"], standing) == (1, "pass", "not run")
    assert "coverage.py is not installed" in reason


@pytest.mark.full
def test_without_its_coverage_package_vitest_says_which_is_missing(project):
    # A link would let vitest find the package beside its real self.
    left_out = "coverage-v8", "jest*", "@jest", "@babel"
    copy = shutil.ignore_patterns(*left_out)
    shutil.copytree(RUNNERS, project.root / "node_modules", symlinks=True, ignore=copy)

    _, record = observe(scripts(project, "vitest"))

    [(standing, reason)] = ran(record)
    assert (record["invariants"][0]["verdict"], standing) == ("pass", "not run")
    assert reason.startswith("@vitest/coverage-v8 is not installed")


def test_an_observation_lasts_while_the_files_that_it_loaded_are_the_same(project):
    project.write({**PYTHON, **oracles("test_total")})
    assert standings(project) == [("never", "Never observed.")]
    observe(project)

    project.write({"app/unused.py": "x = 1"}).commit()
    assert standings(project) == [("current", "")]
    for path in ("app/tax.py", "tests/test_cart.py"):
        project.write({path: None})
        assert standings(project) == [("stale", f"«{path}» has changed since.")]
        project.write({path: PYTHON[path]})
    assert standings(project) == [("current", "")]
    assert standings(project.write(oracles("test_later"))) == [("never", "Never observed.")]


def test_a_file_edited_while_the_tests_ran_leaves_it_stale(project):
    edit = "from app import tax\ndef test_edit(): open(tax.__file__, 'a').write('#')"
    project.write({**PYTHON, "tests/test_edit.py": edit, **oracles("test_edit")})

    assert ran(observe(project)[1]) == [("stale", "«app/tax.py» has changed since.")]
