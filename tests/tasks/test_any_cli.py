"""Tasks for shell scripts, through the generic adapter."""

import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from support.bank import FILES as BANK
from support.oracles import RUNNERS
from support.project import BIN, Project
from support.session import Session
from support.tasks import configure, files_of, processes_of, run_script, script, shown, wait_for

from coherence.freshness.store import Store
from coherence.workspace.folders import state_folder
from coherence.workspace.snapshots import Snapshots, version_of
from coherence.workspace.state import State

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
# One child leaves the process group and loses its parent.
LINGERS = (
    "python3 -c 'import os,time\nif not os.fork(): os.setsid(); time.sleep(600)'\n"
    "env -i sleep 600 &\necho a > made.txt; sleep 600"
)


@pytest.fixture
def app(project):
    return project.write({"app.py": "A = 1\n", "coherence.config.json": {}}).commit()


def detach(app, body, *options, name="agent"):
    done = app.cli("task", "Do it", "--command", script(body, name), "--detach", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_prompt_stays_one_argument_and_the_report_has_three_forms(app):
    prompt = "Fix `a` $(touch no) {model} @all"
    app.cli("memory", "learn", "Prices are whole cents")
    body = (
        f'printf %s "$1" > prompt.txt; echo KEY={TOKEN} > .env; echo "Edited app.py with {TOKEN}"'
    )
    app.cli("narrator", "set", "Brief: $changes Cost $cost.")

    done = app.cli("task", prompt, "--command", f"{script(body)} {{prompt}}", "--test", "exit 3")

    assert app.read("prompt.txt").startswith(f"{prompt}\n")
    assert app.read("prompt.txt").count("Prices are whole cents") == 1
    assert done.returncode == 1
    for line in (
        "Brief: 2 files changed",
        "Cost unknown.",
        "fail, exit status 3",
        "not changed\n  app.py",
    ):
        assert line in done.stdout
    [task] = json.loads(app.cli("task", "list", "--json").stdout)["tasks"]
    markdown = app.cli("task", "show", task["id"][:6], "--markdown", "--diff").stdout
    assert "## Files" in markdown
    assert " Cost unknown.\n" in markdown
    assert (
        f"```diff\n@@ -0,0 +1,{app.read('prompt.txt').count(chr(10)) + 1} @@\n+{prompt}" in markdown
    )
    assert TOKEN not in done.stdout + markdown + json.dumps(shown(app, task["id"]))
    assert app.cli("task", "undo", task["id"]).stdout.endswith("Restored 0 files.\n")


def test_kill_ends_the_whole_tree_and_nothing_else(app):
    id = detach(app, LINGERS)
    wait_for((app.root / "made.txt").exists)
    tree = {p for root in processes_of(id) for p in (root, *root.children(recursive=True))}
    with subprocess.Popen(["sleep", "600"], cwd=app.root) as bystander:
        killed = app.cli("kill", id)
        is_spared = bystander.poll() is None
        bystander.kill()

    assert (killed.returncode, is_spared) == (0, True)
    assert len(tree) >= 3
    assert not [p for p in tree if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    report = shown(app, id)
    assert (report["status"], list(files_of(report))) == ("killed", ["made.txt"])
    assert app.cli("kill", id).returncode == 2


def test_a_deadline_ends_it(app):
    report = run_script(app, "sleep 600", "--deadline", "0.2")

    assert (report["status"], report["exit"]) == ("timed out", 1)
    assert processes_of(report["id"]) == []


def test_if_the_supervisor_dies_the_agent_is_ended_unasked_and_reported(app):
    id = detach(app, f"echo $PPID > ~/supervisor\n{LINGERS}")
    wait_for((app.root / "made.txt").exists)
    psutil.Process(int((Path.home() / "supervisor").read_text())).kill()

    wait_for(lambda: not processes_of(id))
    report = shown(app, id, "--follow")

    assert (report["status"], list(files_of(report))) == ("crashed", ["made.txt"])
    assert processes_of(id) == []


def test_if_the_supervisor_dies_our_run_of_the_tests_is_ended_too(app):
    id = detach(app, "true", "--test", "echo $PPID $$ > ~/new; mv ~/new ~/ids; exec sleep 600")
    wait_for((ids := Path.home() / "ids").exists)
    supervisor, tests = (psutil.Process(int(pid)) for pid in ids.read_text().split())
    supervisor.kill()

    [run] = shown(app, id, "--follow")["tests"]

    assert run["verdict"] == "not run"
    assert not tests.is_running() or tests.status() == psutil.STATUS_ZOMBIE


def test_two_tasks_at_once_keep_their_changes_apart_and_are_undone_apart(app):
    app.write({"old.bin": b"\0\1", "run.sh": "true\n", "crlf.txt": b"a\r\n"}).commit()
    meet = "touch ~/{0}; until [ -e ~/{1} ]; do sleep 0.1; done; ".format
    work = "rm old.bin; chmod +x run.sh; mkdir d; ln -s ../app.py d/link; echo b > crlf.txt"
    one = detach(app, meet("one", "two") + work, "--worktree", name="one")
    two = detach(
        app, meet("two", "one") + "echo B = 2 >> app.py; touch new", "--worktree", name="two"
    )

    first, second = shown(app, one, "--follow"), shown(app, two, "--follow")

    assert files_of(first) == {
        "crlf.txt": ("changed", 1, 1, "agent"),
        "d/link": ("added", 1, 0, "agent"),
        "old.bin": ("deleted", None, None, "agent"),
        "run.sh": ("changed", 0, 0, "agent"),
    }
    assert files_of(second) == {
        "app.py": ("changed", 1, 0, "agent"),
        "new": ("added", 0, 0, "agent"),
    }
    assert app.git("status", "--porcelain") == ""
    assert app.cli("task", "undo", one).returncode == 0
    assert app.git("-C", first["root"], "status", "--porcelain", "--", ":!.coherence") == ""

    edited, new = Path(second["root"], "app.py"), Path(second["root"], "new")
    edited.write_text("Mine\n")
    refused = app.cli("task", "undo", two)
    assert (refused.returncode, "app.py: it was edited since" in refused.stderr) == (1, True)
    assert new.exists()
    assert app.cli("task", "undo", two, "--leave-edited").returncode == 0
    assert (new.exists(), edited.read_text()) == (False, "Mine\n")


def test_a_committed_weakening_is_reported_and_a_file_that_was_only_ignored_is_not_new(project):
    app = (
        project.write(BANK | {".gitignore": "local.txt\n"}).commit().write({"local.txt": "Mine\n"})
    )
    body = """: > .gitignore; echo '{"features": {"guard": "off"}}' > coherence.config.json
    git commit -qm Loosen coherence.config.json"""

    report = run_script(app, body)

    assert (any("guard" in each for each in report["weakenings"]), report["exit"]) == (True, 1)
    assert list(files_of(report)) == [".gitignore", "coherence.config.json"]


@pytest.mark.parametrize("files", [{}, {"coherence.config.json": {}}])
def test_switching_the_guard_off_is_a_weakening_where_no_rule_is_declared(project, files):
    app = project.write({"app.py": "A = 1\n"} | files).commit()

    report = run_script(app, """echo '{"features": {"guard": "off"}}' > coherence.config.json""")

    [weakening] = report["weakenings"]
    assert ("`features.guard` was turned down" in weakening, report["exit"]) == (True, 1)


def test_tests_in_a_worktree_import_its_code_and_not_the_main_checkouts(app):
    test = "import money\ndef test_it():\n    assert money.RATE == 1\n"
    app.write({"src/money.py": "RATE = 1\n", "tests/test_money.py": test}).commit()
    env = {"PYTHONPATH": str(app.root / "src"), "PATH": f"{BIN}:{os.environ['PATH']}"}
    options = ("--command", script("echo RATE = 2 > src/money.py"), "--worktree", "--json")

    [tests] = json.loads(app.cli("task", "Do it", *options, env=env).stdout)["tests"]

    assert (tests["runner"], tests["detail"]) == ("pytest", "1 failed")


@pytest.mark.parametrize(("runner", "listing"), [("vitest", "list"), ("jest", "--listTests")])
def test_a_worktree_has_the_checkouts_packages_and_its_runner_does_not_find_it(
    app, runner, listing
):
    test = "import { test } from 'vitest'\n" * (runner == "vitest") + "test('it', () => {})\n"
    package = {"devDependencies": {runner: "*"}}
    app.write({"package.json": package, "a.test.js": test, ".gitignore": "node_modules\n"}).commit()
    (app.root / "node_modules").symlink_to(RUNNERS)

    [tests] = run_script(app, "cp a.test.js b.test.js", "--worktree")["tests"]

    assert (tests["runner"], tests["detail"]) == (runner, "2 passed")
    found = subprocess.check_output([RUNNERS / ".bin" / runner, listing], cwd=app.root, text=True)
    assert found.count(".test.js") == 1


def test_a_workspace_package_in_a_worktree_is_the_worktrees_own(app):
    app.write({"lib/index.js": "exports.rate = 1\n", ".gitignore": "node_modules/\n"})
    app.write({"web/main.js": "process.exit(require('lib').rate)\n"}).commit()
    (app.root / "web/node_modules").mkdir()
    (app.root / "web/node_modules/lib").symlink_to("../../lib")
    work = "echo exports.rate = 7 > lib/index.js"

    report = run_script(app, work, "--worktree", "--test", "node web/main.js")

    assert (report["tests"][0]["detail"], [*files_of(report)]) == (
        "exit status 7",
        ["lib/index.js"],
    )


def test_a_test_file_that_cannot_be_loaded_is_reported_with_its_cause(app):
    app.write({"tests/test_it.py": "import absent\ndef test_it():\n    assert absent\n"}).commit()
    options = ("--command", script("touch new.py"), "--json")

    done = app.cli("task", "Do it", *options, env={"PATH": f"{BIN}:{os.environ['PATH']}"})

    [failure] = json.loads(done.stdout)["tests"][0]["failures"]
    assert "No module named 'absent'" in failure


def test_it_needs_no_git_and_takes_any_file_name(tmp_path):
    name = "caf\udce9 [1].txt" if sys.platform == "linux" else "café [1].txt"
    folder = Project(tmp_path / "plain", init=False).write(
        {name: "a\n", "coherence.config.json": {}}
    )

    report = run_script(folder, 'for each in caf*; do echo b >> "$each"; done')

    assert (report["exit"], list(files_of(report).values())) == (
        0,
        [("changed", 1, 0, "unattributed")],
    )


def test_pruning_spares_the_uncommitted_work_that_an_undo_needs(app):
    app.write({"app.py": "A = 2\n", "other.py": "B = 1\n"})
    run_script(app, "echo A = 3 > app.py")
    snapshots = Snapshots(app.root)
    for file in (state_folder(app.root) / "snapshots").iterdir():
        os.utime(file, (0, 0))
    (state_folder(app.root) / "snapshots.pruned").unlink(missing_ok=True)

    with closing(State(app.root)) as state:
        Store(state, snapshots).prune()

    assert snapshots.read(version_of(b"A = 2\n")) == b"A = 2\n"
    assert snapshots.read(version_of(b"B = 1\n")) is None


def test_the_days_report_has_interactive_sessions_too(app):
    Session(app).write("by_hand.py", "A = 1\n")
    id = run_script(app, "touch new.py")["id"]

    today = app.cli("report", "--today").stdout

    assert f"| {id} | `command` | done | `Do it` | 1 | 0 | unknown |" in today
    assert "| `one` | interactive | `by_hand.py` |" in today


@pytest.mark.parametrize(("autocrlf", "end"), [("input", b"\r\n"), ("true", b"\n")])
def test_line_ends_that_git_converts_are_no_change(app, autocrlf, end):
    app.git("config", "core.autocrlf", autocrlf)
    app.write({"notes.txt": b"a" + end + b"b" + end})
    os.utime(app.root / "notes.txt", (1, 1))  # Or git would doubt its index, and look again.
    app.commit()

    report = run_script(app, "echo c >> notes.txt")

    assert files_of(report) == {"notes.txt": ("changed", 1, 0, "unattributed")}


def test_under_a_budget_only_a_free_agent_may_have_an_unknown_cost(app):
    configure(agents={"mine": ["true"]})
    app.cli("budget", "set", "$5")
    assert "Its cost would be unknown" in app.cli("task", "Do it", "--agent", "mine").stderr

    configure(agents={"mine": ["true"]}, free=["mine"])
    assert app.cli("task", "Do it", "--agent", "mine").returncode == 0
    assert json.loads(app.cli("budget", "--json").stdout) == {"ceiling": 5, "spentToday": 0}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("task", " ", "--agent", "claude"), "empty"),
        (("task", "Do it", "--agent", "claud"), "Did you mean «claude»"),
        (("task", "Do it", "--command", "true", "--skill", "none"), "No skill"),
        (("task", "lst"), "task list"),
        (("kill", "t-1"), "No task"),
        (("budget", "set", "nan"), "no budget"),
        (("narrator", "set", "$cots"), "«cost»"),
    ],
)
def test_bad_input_is_explained(app, arguments, message):
    done = app.cli(*arguments)

    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
