import json
import os
import sysconfig
import venv

import pytest
from support.oracles import cli, entries, oracles, with_node_modules
from support.session import Session

CODE = "def allowed(user):\n    return user == 'ada'\n"
BROKEN = "def allowed(user):\n    return True\n"
TEST = "from app import allowed\ndef test_guard():\n    assert not allowed('eve')\n"
GUTTED = "from app import allowed\ndef test_guard():\n    assert allowed\n"


@pytest.fixture
def app(project):
    return project.write(oracles("test_guard") | {"app.py": CODE, "test_app.py": TEST}).commit()


def patch_of(project, files):
    before = {path: (project.root / path).read_bytes() for path in files}
    file = project.root.parent / "break.patch"
    file.write_text(project.write(files).git("diff", "--", *files))
    project.write(before)
    return file


def refute(project, *arguments):
    done = cli(project, "refute", "--json", *arguments)
    assert done.stdout, done.stderr
    (told,) = json.loads(done.stdout)["refutations"]
    assert done.returncode == (told["result"] not in ("witnessed", "red"))
    return told


def by_patch(project, files, *options):
    return refute(project, "rule 0", "--patch", patch_of(project, files), *options)


def state(project):
    return json.loads(cli(project, "spec", "--json").stdout)["invariants"][0]["state"]


def test_a_staged_break_counts_once_the_test_passes_again(app):
    app.write({"other.py": "A = 1\n"}).commit()
    app.write({"other.py": "A = 2\n", "notes.txt": "Unrelated.\n", "app.py": BROKEN})
    told = refute(app, "rule 0", "--broke", "let everyone in")
    assert (told["result"], told["patch"].count("diff --git")) == ("red", 1)
    assert [(e["verdict"], e["refutation"]) for e in entries(app)] == [("fail", "missing")]

    app.write({"app.py": CODE})
    assert [(e["state"], e["refutation"]) for e in entries(app)] == [("invariant", "witnessed")]
    assert refute(app, "--replay")["result"] == "witnessed"

    app.write({"app.py": BROKEN})
    assert entries(app)[0]["state"] == state(app) == "structural defect"
    assert "«rule 0»: failed on" in Session(app).start()
    assert cli(app, "run", "--status").returncode == cli(app, "query", "status").returncode == 1


def test_a_renamed_or_moved_invariant_keeps_its_refutation(app):
    by_patch(app, {"app.py": BROKEN})
    spec = app.read("App.spec.md").replace("rule 0", "only ada")

    app.write({"App.spec.md": None, "auth/Auth.spec.md": spec})
    assert state(app) == "invariant"
    assert [(e["name"], e["refutation"]) for e in entries(app)] == [("only ada", "witnessed")]

    app.write({"auth/Auth.spec.md": spec.replace("only ada", "not eve"), "test_app.py": GUTTED})
    assert [e.get("lapse") for e in entries(app)] == ["lapsed"]
    assert refute(app, "--replay")["result"] == "vacuous"


def test_an_invariant_that_only_shares_a_refuted_test_is_unrefuted(app):
    by_patch(app, {"app.py": BROKEN})
    app.write(oracles("test_guard", "test_guard"))
    assert [e["refutation"] for e in entries(app, "--invariant", "rule 1")] == ["missing"]
    assert [e["refutation"] for e in entries(app)] == ["witnessed", "missing"]

    app.write({"App.spec.md": oracles("test_guard")["App.spec.md"].replace("rule 0", "rule 1")})
    assert [e["refutation"] for e in entries(app)] == ["missing"]


def test_a_refutation_does_not_record_where_the_copy_was(app):
    told = by_patch(app, {"app.py": "def allowed(user):\n    raise ValueError(__file__)\n"})

    assert told["reason"].endswith("«ValueError: app.py»")


def test_the_search_for_a_break_leaves_the_index_alone(app):
    app.write({f"a{number}.py": "A = 1\n" for number in range(60)}).commit()
    for path in app.root.glob("*.py"):
        os.utime(path, (1, 1))
    index = (app.write({"app.py": BROKEN}).root / ".git/index").read_bytes()

    assert "b/app.py" in refute(app, "rule 0", "--broke", "let everyone in")["patch"]
    assert (app.root / ".git/index").read_bytes() == index


def test_adopted_folders_are_refuted_from_the_top(project):
    for folder, titles in (("a", ["test_guard"]), ("b", ["test_guard"] * 2)):
        files = oracles(*titles) | {"app.py": CODE, "test_app.py": TEST}
        project.write({f"{folder}/{path}": text for path, text in files.items()})
    project.write({"coherence.config.json": {"projects": ["a", "b"]}}).commit()
    patch = patch_of(project, {"a/app.py": BROKEN})

    assert "«a/rule 0», «b/rule 0»" in cli(project, "refute", "rule 0", "--patch", patch).stderr
    assert refute(project, "a/rule 0", "--patch", patch)["result"] == "witnessed"
    assert refute(project, "--replay")["invariant"] == "a/rule 0"
    assert not (project.root / ".coherence").exists()
    done = cli(project, "run", "--json", "--invariant", "a/rule 0", "--invariant", "rule 1")
    projects = json.loads(done.stdout)["projects"]
    assert [[e["name"] for e in p["invariants"]] for p in projects] == [["rule 0"], ["rule 1"]]


def test_a_passing_test_refutes_nothing(app):
    assert refute(app, "rule 0", "--broke", "nothing")["result"] == "green"
    assert not (app.root / ".coherence/runs").exists()


def test_a_break_with_a_secret_is_witnessed_but_not_kept(app):
    secret = "ghp_" + "k3Jd9sLq0Zx7Vb2Nm5Tr8Wy1Pc4Hf6Ga0EuQ"
    app.write({"app.py": f"{BROKEN}TOKEN = '{secret}'\n"})
    done = cli(app, "refute", "rule 0", "--broke", "let everyone in")
    assert (done.returncode, "No patch was kept" in done.stdout) == (0, True)
    (record,) = app.root.glob(".coherence/runs/*")
    assert secret not in record.read_text()


def test_a_patch_is_tried_in_a_copy_despite_an_editable_install(project):
    project.write(oracles("test_guard") | {"src/app.py": CODE, "tests/test_app.py": TEST})
    project.write({".gitignore": ".venv/\n"}).commit()
    venv.create(project.root / ".venv")
    site = next(project.root.glob(".venv/lib/*/site-packages"))
    (site / "app.pth").write_text(f"{project.root}/src\n{sysconfig.get_path('purelib')}\n")
    patch = patch_of(project, {"src/app.py": BROKEN})
    written = (project.root / "src/app.py").stat().st_mtime_ns

    assert refute(project, "rule 0", "--patch", patch)["result"] == "witnessed"

    assert (project.root / "src/app.py").stat().st_mtime_ns == written
    assert project.git("status", "--porcelain", "--ignored") == "?? .coherence/\n!! .venv/\n"
    assert state(project) == "invariant"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"app.py": "import absent\n" + BROKEN}, "could not be loaded"),
        ({"app.py": "def allowed(:\n"}, "could not be loaded"),
        ({"app.py": "def allowed(user):\n    import absent\n"}, "could not load"),
        ({"app.py": "def allowed(user):\n    __import__('time').sleep(600)\n"}, "timed out"),
        ({"test_app.py": TEST.replace("not ", "")}, "changes the test"),
    ],
)
def test_a_red_with_another_cause_refutes_nothing(app, files, words):
    told = by_patch(app, files, "--timeout", "10" if words == "timed out" else "100")
    assert told["result"] == "not run"
    assert words in told["reason"]
    assert not (app.root / ".coherence/runs").exists()


def test_a_test_that_only_passes_once_refutes_nothing(app):
    app.write({"test_app.py": "def test_guard():\n    open('used', 'x')\n"})
    assert "did not pass again" in by_patch(app, {"app.py": BROKEN})["reason"]


def test_a_changed_test_lapses_and_a_gutted_one_is_vacuous(app):
    by_patch(app, {"app.py": BROKEN})
    app.write({"test_app.py": "# Who may enter.\n" + TEST.replace("'", '"')})
    assert state(app) == "invariant"

    app.write({"test_app.py": GUTTED})
    assert state(app) == "requirement"
    for command in (["spec", "--check"], ["run", "--status"], ["query", "status"], ["run"]):
        assert "refutation lapsed" in cli(app, *command).stdout
    for command in (["run"], ["run", "--status"], ["query", "status"], ["status"]):
        assert cli(app, *command).returncode == 1
    assert "refutation lapsed" in Session(app).start()

    assert refute(app, "--replay")["result"] == "vacuous"
    assert [(e["verdict"], e["lapse"]) for e in entries(app)] == [("not run", "vacuous")]

    app.write({"test_app.py": None, "test_moved.py": TEST + "    assert allowed('ada')\n"})
    assert refute(app, "--replay")["result"] == "witnessed"
    assert (state(app), cli(app, "run").returncode) == ("invariant", 0)

    app.write({"app.py": CODE.replace("user", "name")})
    assert refute(app, "--replay")["result"] == "stale"


@pytest.mark.parametrize(
    ("runner", "head"),
    [
        ("vitest", "import { test } from 'vitest'; import allowed from './app.js';"),
        pytest.param("jest", "const allowed = require('./app.js');", marks=pytest.mark.full),
        ("node", "const test = require('node:test'), allowed = require('./app.js');"),
    ],
)
def test_a_round_with_each_script_runner(project, runner, head):
    export = "export default" if runner == "vitest" else "module.exports ="
    with_node_modules(project).write(
        {
            **oracles("keeps eve out"),
            "package.json": {"devDependencies": {runner: "*"}},
            "app.js": f"{export} (user) => user === 'ada';\n",
            "app.test.js": head + "test('keeps eve out', () => { if (allowed('eve')) throw 1 })",
        }
    ).commit()
    assert by_patch(project, {"app.js": f"{export} () => true;\n"})["result"] == "witnessed"
    assert "could not be loaded" in by_patch(project, {"app.js": f"{export} (;\n"})["reason"]


def test_a_nested_project_takes_a_patch_as_windows_saves_it(project):
    files = oracles("test_guard") | {"app.py": CODE, "test_app.py": TEST}
    project.write({f"api/{path}": text for path, text in files.items()})
    project.write({"api/coherence.config.json": {}}).commit()
    patch = patch_of(project, {"api/app.py": BROKEN})
    patch.write_bytes(patch.read_text().replace("\n", "\r\n").encode("utf-16"))
    project.root /= "api"
    assert refute(project, "rule 0", "--patch", patch)["result"] == "witnessed"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rule 0"], "--broke"),
        (["rule 0", "--replay", "--broke", "x"], "--broke"),
        (["rule 9", "--broke", "x"], "No invariant is named"),
        (["rule 0", "--patch", "app.py"], "is not a patch"),
    ],
)
def test_bad_input_is_explained(app, arguments, words):
    done = cli(app, "refute", *arguments)
    assert (done.returncode, words in done.stderr) == (2, True)


def test_a_record_without_a_fingerprint_lapses_too(app):
    record = {"kind": "refutation", "at": "2020-01-01T00:00:00.000Z", "session": "s", "agent": "a"}
    record |= {"component": ".", "name": "rule 0", "form": "totality oracle", "broke": "the check"}
    record |= {"verdict": "fail", "reason": "failed", "commit": None, "dirty": True}
    app.write({".coherence/runs/s.jsonl": json.dumps(record) + "\n"})
    assert entries(app)[0]["refutation"] == "witnessed"
    assert entries(app.write({"test_app.py": GUTTED}))[0]["lapse"] == "lapsed"
    assert "no kept break" in refute(app, "--replay")["reason"]


def test_a_patch_cannot_write_through_a_shared_folder(app):
    app.write({"node_modules/lib/a.js": "old\n"})
    file = app.root.parent / "break.patch"
    file.write_text(
        "--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-old\n+new\n".format("node_modules/lib/a.js")
    )
    assert refute(app, "rule 0", "--patch", file)["result"] == "stale"
    assert app.read("node_modules/lib/a.js") == "old\n"


def test_an_agent_that_guts_a_test_hears_at_once_and_the_person_at_the_stop(app):
    by_patch(app, {"app.py": BROKEN})
    entries(app)
    agent = Session(app)
    assert agent.write("test_app.py", TEST + "def test_other(): ...\n") == ""
    assert agent.shell("mv test_app.py test_moved.py") == ""
    assert state(app) == "invariant"

    told = agent.write("test_moved.py", GUTTED)
    assert "«test_guard» in test_moved.py enforces the invariant «rule 0»" in told
    assert "coherence refute --replay" in told
    assert agent.write("test_moved.py", GUTTED + "    assert True\n") == ""
    assert "changed the test «test_guard»" in agent.stop()["systemMessage"]
    assert Session(app, "another").stop() == {}

    app.write({"test_moved.py": None})
    assert agent.write("test_app.py", TEST) == ""
    assert "is no longer found" in agent.write("test_app.py", "def test_other(): ...\n")


def test_status_says_why_a_test_did_not_pass(app):
    entries(app.write({"app.py": BROKEN}))

    assert "«test_guard» failed" in cli(app, "status").stdout
