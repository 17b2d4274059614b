"""Each runner, detected and configured, on tests that pass, fail, skip and cannot run."""

import json

import pytest
from support.oracles import assert_verdicts, cli, entries, oracles, with_node_modules

PASS, SKIP, NONE = ("pass", "passed"), ("not run", "skipped"), ("fail", "No test is titled")
RED, UNLOADED = ("fail", "failed"), ("not run", "could not")
HOSTILE = """-x a|b (c) [d] $(touch made) `touch made` "q" 'r'; touch made"""
PYTHON = {
    "conftest.py": "open('invocations', 'a').write('x')",
    "tests/test_a.py": """
        import pytest
        def test_sum(): pass
        def test_sum_wrong(): assert "ImportError" == ""
        @pytest.mark.skip
        def test_later(): pass
        @pytest.mark.xfail
        def test_known(): assert False
        @pytest.mark.parametrize("n", [1, 0])
        def test_each(n): assert n
        def test_lazy(): import absent
        @pytest.fixture
        def database(): raise OSError("down")
        def test_rows(database): pass
        class TestCart:
            def test_total(self): pass
    """,
    "tests/test_b.py": "import absent\ndef test_unloaded(): pass",
}
SCRIPT = f"""
describe("cart", () => {{
  it("adds up", () => {{}});
  it("adds up wrongly", () => {{ assert.equal(1, 2); }});
}});
describe("tax", () => {{ it("is due", () => {{}}); it("is round", () => {{}}); }});
describe.skip("off", () => {{ it("inner", () => {{}}); }});
it.skip("later", () => {{}});
it.todo("some day");
it("lazy", async () => {{ await LOAD("./absent.js"); }});
it({json.dumps(HOSTILE)}, () => {{}});
for (const n of [1]) it(`case ${{n}}`, () => {{}});
"""
SLOW = "() => new Promise((done) => setTimeout(done, 2000))"
HEADS = {
    "vitest": "import { describe, it } from 'vitest'; import assert from 'node:assert';",
    "jest": "const assert = require('node:assert');",
    "node:test": "import { describe, it } from 'node:test'; import assert from 'node:assert';",
}
OWN = {
    "vitest": f"it('slow', {SLOW}, 20); it.fails('inverted', () => {{ throw 1 }});",
    "jest": f"it('slow', {SLOW}, 20); it.failing('inverted', () => {{ throw 1 }});",
    "node:test": f"it('slow', {{ timeout: 20 }}, {SLOW});"
    "it('inverted', { todo: true }, () => { throw 1 });",
}


def script_project(project, runner):
    load, kind = ("require", "commonjs") if runner == "jest" else ("import", "module")
    absent = "require('./absent.js');" if runner == "jest" else "import './absent.js';"
    return with_node_modules(project).write(
        {
            "package.json": {"type": kind, "devDependencies": {runner: "*"}},
            "a.test.js": HEADS[runner] + SCRIPT.replace("LOAD", load) + OWN[runner],
            "b.test.js": HEADS[runner] + absent + "it('unloaded', () => {})",
        }
    )


def test_pytest_is_detected_and_run_once(project):
    expected = {
        "test_sum": PASS,
        "test_sum_wrong": RED,
        "test_su": NONE,
        HOSTILE: NONE,
        "test_later": SKIP,
        "test_known": SKIP,
        "test_each": RED,
        "test_each[1]": PASS,
        "test_each[9]": NONE,
        "test_lazy": UNLOADED,
        "test_rows": UNLOADED,
        "TestCart": PASS,
        "tests/test_a.py::TestCart::test_total": PASS,
    }
    found = assert_verdicts(project.write(PYTHON), expected)
    assert project.read("invocations") == "x"
    assert {entry["mode"] for entry in found} == {"batched"}
    assert not (project.root / "made").exists()


def test_each_runs_them_apart(project):
    expected = {"test_sum": PASS, "test_later": SKIP}
    found = assert_verdicts(project.write(PYTHON), expected, "--each")
    assert project.read("invocations") == "xx"
    assert {entry["mode"] for entry in found} == {"one-at-a-time"}


def test_a_file_that_does_not_load_costs_only_its_own_tests(project):
    project.write(
        PYTHON
        | {
            "tests/base.py": "class Shared:\n    def test_shared(self): pass",
            "tests/test_c.py": "from base import Shared\nclass TestC(Shared): pass",
        }
    )
    expected = {"test_sum": PASS, "test_unloaded": ("not run", "absent"), "test_shared": PASS}
    assert_verdicts(project, expected)


@pytest.mark.parametrize("runner", HEADS)
def test_a_script_runner_is_detected(project, runner):
    expected = {
        "adds up": PASS,
        "cart adds up": PASS,
        "cart > adds up wrongly": RED,
        "cart": RED,
        "tax": ("pass", "2 tests passed"),
        "adds": NONE,
        "Adds up": NONE,
        "later": SKIP,
        "inner": ("not run", ""),
        "some day": SKIP,
        "lazy": UNLOADED,
        "unloaded": UNLOADED,
        "slow": ("not run", "timed out"),
        "inverted": ("not run", "Remove the"),
        "case 1": PASS,
        HOSTILE: PASS,
    }
    assert_verdicts(script_project(project, runner), expected)
    assert not (project.root / "made").exists()


def test_a_subtest_of_node_is_found(project):
    text = "test('outer', (t) => t.test('inner', () => {}))"
    project.write({"a.test.mjs": "import test from 'node:test';" + text})
    assert_verdicts(project, {"inner": PASS})


@pytest.mark.parametrize(
    ("runner", "command"),
    [
        (
            "vitest",
            "node_modules/.bin/vitest run --reporter=junit --outputFile={out} -t '{filter}'",
        ),
        pytest.param(
            "jest",
            'node_modules/.bin/jest --json --outputFile="{out}" -t "{filter}"',
            marks=pytest.mark.full,
        ),
        ("node:test", "node --test --test-reporter=junit --test-name-pattern={filter} a.test.js"),
    ],
)
def test_a_shell_command_gets_titles_as_data(project, runner, command):
    script_project(project, runner).write({"coherence.config.json": {"testJson": command}})
    expected = {HOSTILE: PASS, "adds up wrongly": RED, "later": SKIP, "adds": NONE}
    assert_verdicts(project, expected | {"slow": ("not run", "timed out")})
    assert not (project.root / "made").exists()


def test_a_command_without_a_report_is_judged_by_its_exit(project):
    config = {"test": ["pytest", "tests/test_a.py", "-k"], "testFilterForm": "pytest"}
    project.write(PYTHON | {"coherence.config.json": config})
    expected = {"test_total": PASS, "test_tot": NONE, "test_sum_wrong": RED, "test_later": SKIP}
    assert_verdicts(project, expected | {"test_lazy": UNLOADED})


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"testMatch": "^ok sums$"}, PASS),
        ({"testMatch": "^fine"}, ("fail", "testMatch")),
        ({"testSkip": "^ok"}, SKIP),
        ({"testSkip": "("}, ("not run", "no regular expression")),
        ({"test": "no-such-runner"}, ("not run", "not found")),
        ({"test": ["no-such-runner"]}, ("not run", "could not start")),
        ({"testJson": "echo"}, ("not run", "no report")),
        ({"cwd": "gone"}, ("not run", "no folder")),
    ],
)
def test_the_other_keys(project, keys, expected):
    config = {"test": "sh tests/check.sh"} | keys
    project.write(
        {"tests/check.sh": '[ "$1" = sums ] && echo ok $1', "coherence.config.json": config}
    )
    assert_verdicts(project, {"sums": expected})


def test_each_title_goes_to_the_setup_whose_files_hold_it(project):
    batch = {"testJson": ["pytest", "--junitxml={out}", "-k"], "testFilterForm": "pytest"}
    setups = [
        {"files": ["api/**"], "cwd": "api", **batch},
        {"language": "typescript", "cwd": "web"},
    ]
    project.write({f"api/{path}": text for path, text in PYTHON.items() if "_b" not in path})
    project.write(
        {
            "coherence.config.json": {"tests": setups},
            "web/a.test.mjs": HEADS["node:test"]
            + "it('here', () => assert(/web$/.test(process.cwd())))",
        }
    )
    expected = {"test_sum": PASS, "here": PASS, "TestCart::test_total": PASS, "test_su": NONE}
    assert_verdicts(project, expected)
    assert project.read("api/invocations") == "x"


def test_a_missing_environment_is_not_run(project):
    project.write(
        {
            "a.test.js": HEADS["vitest"] + "it('sums', () => {})",
            "test_a.py": "def test_sum(): pass",
            "coherence.config.json": {"pythonEnvironment": "gone"},
        }
    )
    missing = ("not run", "is not installed")
    assert_verdicts(project, {"sums": missing, "test_sum": missing})


def test_a_hang_is_not_run(project):
    project.write({"test_a.py": "import time\ndef test_hang(): time.sleep(600)"})
    assert_verdicts(project, {"test_hang": ("not run", "timed out")}, "--timeout", "1")


def test_form_chooses_what_is_checked(project):
    spec = oracles("test_sum")["App.spec.md"] + "  protects: rows in app.py\n  chokepoint: door\n"
    project.write(PYTHON | {"App.spec.md": spec, "app.py": "rows = []\ndef door(): return rows"})
    assert [e["form"] for e in entries(project, "--form", "chokepoint")] == ["chokepoint"]
    assert not (project.root / "invocations").exists()
    assert [e["form"] for e in entries(project, "--form", "totality-oracle")] == ["totality oracle"]
    assert "1 passing but unrefuted, 1 verified." in cli(project, "run").stdout


def test_a_plugins_form_is_not_run(project):
    project.write(PYTHON | {"coherence.config.json": {"plugins": {"quint": "bundled"}}})
    assert_verdicts(project, {"[quint] safe": ("not run", "plugin"), "test_sum": PASS})
    assert json.loads(cli(project, "spec", "--json").stdout)["withoutEffect"] == ["plugins"]
