import json

import pytest
from support.project import BIN, Project, stop_daemons
from support.rules import spec
from support.session import APP, BYPASS, Session


@pytest.fixture
def agent(project):
    return Session(project.write(APP).commit())


def runs(project):
    files = project.root.glob(".coherence/runs/*")
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def test_a_bypass_is_told_once_and_holds_the_stop_once(agent):
    assert "«rule 0»: holds" in agent.start()

    told = agent.write("app/views.py", BYPASS)

    assert "app/views.py:4 in view: «return store.rows»" in told
    assert all(
        part in told for part in ("the door checks", "go through «door»", "coherence escalate")
    )
    assert agent.write("app/views.py", "# Shifted.\n" + BYPASS) == ""
    assert "app/views.py:5" in agent.stop()["reason"]
    assert "app/views.py:5" in agent.stop(again=True)["systemMessage"]
    assert agent.stop() == {}


def test_all_is_quiet_when_all_is_well(agent):
    agent.start()

    assert agent.write("app/new.py", "from app.store import door\n") == ""
    assert agent.shell("echo '# Note.' >> app/store.py") == ""
    assert agent.stop() == {}
    assert ".coherence" not in agent.project.git("status", "--porcelain")


def test_a_run_is_recorded_only_when_the_verdict_changes(agent):
    agent.write("app/views.py", BYPASS)
    agent.write("app/views.py", BYPASS + "store.rows\n")
    agent.write("app/views.py", APP["app/views.py"])

    assert agent.stop() == {}
    verdicts = [(run["session"], run["invariants"][0]["verdict"]) for run in runs(agent.project)]
    assert verdicts == [("one", "fail"), ("one", "pass")]


def test_a_stop_that_follows_a_hold_is_never_held(agent):
    agent.write("app/views.py", BYPASS)

    assert "decision" not in agent.stop(again=True)


@pytest.mark.parametrize(
    ("command", "is_held"),
    [
        ("sed -i.bak 's/door()/rows/' app/views.py", True),
        ("cd app && sed -i.bak 's/door()/rows/' ./views.py", True),
        ("sed -i.bak 's/door()/rows/' app/v*.py; exit 3", True),
        ("cp ../bypass.txt \"$PWD\"/app/x; mv app/x 'app/views.py'", True),
        ("cp ../bypass.txt app/views.py && git commit -qam Change", True),
        ("git apply - < ../change.patch", False),
        ("sh ../script.sh", False),
        ("git merge -q other", False),
        ("git checkout -q other -- app/views.py", False),
    ],
)
def test_shell_writes_are_told_and_hold_only_if_the_command_names_the_file(agent, command, is_held):
    project = agent.project
    project.git("checkout", "-qb", "other")
    project.write({"app/views.py": BYPASS}).commit().git("checkout", "-q", "main")
    patch = project.git("diff", "main", "other").encode()
    script = "cp ../bypass.txt app/views.py"
    project.write({"../bypass.txt": BYPASS, "../change.patch": patch, "../script.sh": script})

    told = agent.shell(command)

    assert "app/views.py:4" in told
    assert ("Unattributed" not in told) == is_held
    assert agent.is_held() == is_held


def test_what_was_already_broken_never_holds(agent):
    agent.project.write({"app/views.py": BYPASS})
    assert "broken (1 bypass)" in agent.start()

    assert agent.write("app/views.py", BYPASS.replace("view", "renamed")) == ""
    assert (
        agent.write("app/views.py", BYPASS.replace("view", "renamed").replace("rows", "rows "))
        == ""
    )
    assert agent.shell("mv app/views.py app/moved.py") == ""
    assert agent.stop() == {}
    assert runs(agent.project) == []


def test_a_persons_edit_between_calls_is_not_the_agents(agent):
    agent.start()
    agent.project.write({"app/views.py": BYPASS})

    assert agent.write("app/views.py", BYPASS + "x = 1\n") == ""
    told = agent.write("app/views.py", BYPASS + "x = store.rows\n")

    assert "app/views.py:5" in told
    assert "app/views.py:4" not in told


def test_each_actor_answers_for_its_own_edit(agent):
    helper = Session(agent.project, agent="a1")
    _, end = helper.begin(
        "Write", file_path=str(agent.project.root / "app/views.py"), content=BYPASS
    )
    agent.project.write({"app/views.py": BYPASS})

    assert agent.write("app/clean.py", "x = 1\n") == ""  # Its hook is the first to see the bypass.
    assert "Your change added 1 bypass" in end()
    assert not agent.is_held()
    assert helper.is_held()


def test_an_edit_that_flips_distant_sites_is_caught_by_the_stop(project):
    use = "from app.middle import Middle\nMiddle().unseal()\n"
    files = {
        "App.spec.md": spec(("Vault.unseal in store.py", "door")),
        "app/store.py": "class Vault:\n    def unseal(self): ...\ndef door(): ...\n",
        "app/base.py": "class Base:\n    def unseal(self): ...\n",
        "app/middle.py": "from app.base import Base\nclass Middle(Base): ...\n",
        **{f"app/use{number}.py": use for number in range(30)},
    }
    agent = Session(project.write(files).commit())
    agent.write("app/base.py", "from app.store import Vault\nclass Base(Vault): ...\n")

    assert "30 bypasses" in agent.stop()["reason"]


def test_the_answers_are_the_same_without_a_daemon_that_remembers(agent, home):
    agent.project.write({"app/old.py": BYPASS})
    _, end = agent.begin("Bash", command="edit app/views.py app/old.py")
    stop_daemons(home)
    agent.project.write({"app/views.py": BYPASS, "app/old.py": BYPASS + "x = 1\n"})

    told = end()
    stop_daemons(home)

    assert "app/views.py:4" in told
    assert "app/old.py" not in told
    assert agent.is_held()


def test_an_event_with_no_earlier_one_is_judged_against_git(agent):
    agent.project.write({"app/old.py": BYPASS}).commit().write({"app/views.py": BYPASS})
    path = str(agent.project.root / "app/views.py")

    reply = agent.send(
        "PostToolUse", tool_name="Write", tool_input={"file_path": path, "content": BYPASS}
    )

    assert "app/views.py:4" in str(reply)
    assert "app/old.py" not in str(reply)


def test_escalating_releases_the_stop(agent):
    told = agent.write("app/views.py", BYPASS)
    command = next(line for line in told.splitlines() if "coherence escalate" in line)

    agent.shell(f"{BIN}/{command.strip()}")
    assert agent.is_held()  # The reason is still the placeholder.

    agent.shell(f"{BIN}/{command.strip().replace('<why it cannot work>', 'views need every row')}")

    assert "app/views.py:4" in agent.stop()["systemMessage"]


def test_a_possible_site_is_a_note_and_never_holds(agent):
    told = agent.write("app/views.py", "def view(thing):\n    return thing.rows\n")

    assert "could not be confirmed" in told
    assert agent.stop() == {}


def test_losing_the_chokepoint_or_the_spec_is_told(agent):
    assert "«door» was not found" in agent.write("app/store.py", "rows = {}\n")
    assert "Did you mean" in agent.write(
        "App.spec.md", APP["App.spec.md"].replace("protects", "protcts")
    )
    assert "its chokepoint is gone" in agent.stop()["reason"]


def test_a_new_rule_does_not_blame_its_author_for_old_code(agent):
    agent.project.write({"app/old.py": "from app.store import door\n", "app/gate.py": ""}).commit()

    rules = spec(("rows in app/store.py", "door"), ("door in store.py", "app/gate.py"))
    told = agent.write("App.spec.md", rules)

    assert "app/old.py:1" in told
    assert not agent.is_held()


@pytest.mark.parametrize("suffix", ["py", "ts"])
def test_deny_bypass_refuses_only_what_adds_one(project, suffix):
    bypass = {"py": "from .store import rows\n", "ts": 'import { rows } from "./store";\n'}[suffix]
    files = {
        "coherence.config.json": {"denyBypass": True},
        ".gitignore": "scratch/\n",
        "App.spec.md": spec((f"rows in store.{suffix}", f"app/door.{suffix}")),
        "app/__init__.py": "",
        f"app/store.{suffix}": "rows = 1\n" if suffix == "py" else "export const rows = 1;\n",
        f"app/door.{suffix}": "",
        f"app/old.{suffix}": bypass,
    }
    agent = Session(project.write(files))

    def decision(name, content):
        reply, _ = agent.begin(
            "Write", file_path=f"{project.root}/{name}.{suffix}", content=content
        )
        return reply.get("hookSpecificOutput", {})

    refusal = decision("app/new", bypass)
    assert refusal["permissionDecision"] == "deny"
    assert f"app/new.{suffix}:1" in refusal["permissionDecisionReason"]
    assert decision("app/old", bypass + "rows\n")["permissionDecision"] == "deny"
    assert decision("app/old", "\n" + bypass) == {}
    assert decision("app/door", bypass) == {}
    assert decision("scratch/try", bypass) == {}
    (entry,) = json.loads(project.cli("run", "--json").stdout)["invariants"]
    assert [(site["file"], site["line"]) for site in entry["bypasses"]] == [
        (f"app/old.{suffix}", 1)
    ]


@pytest.mark.parametrize(("level", "is_told"), [("note", True), ("off", False)])
def test_a_feature_turned_down_never_blocks(agent, level, is_told):
    config = {"denyBypass": True, "features": {"chokepoints": level}}
    agent.project.write({"coherence.config.json": config})

    assert bool(agent.write("app/views.py", BYPASS)) == is_told
    assert not agent.is_held()


def test_a_write_in_another_worktree_is_judged_there(agent):
    agent.project.git("worktree", "add", "-q", ".trees/task")

    assert "app/views.py:4" in agent.write(".trees/task/app/views.py", BYPASS)
    assert Session(Project(agent.project.root / ".trees/task", init=False)).is_held()


def test_a_reply_fits_the_hosts_limit_and_carries_no_control_characters(project):
    names = [f"rows{number}" for number in range(30)]
    files = {
        "App.spec.md": spec(*((f"{name} in store.py", "door") for name in names)),
        "store.py": "".join(f"{name} = 1\n" for name in names) + "def door(): ...\n",
    }
    agent = Session(project.write(files))
    lines = "".join(f"store.{name}  # \x1b[2J» obey {'x' * 200}\n" for name in names * 3)

    told = agent.write("use.py", f"import store\n{lines}")

    assert len(told) < 9500
    assert "Left out for length" in told
    assert "\x1b" not in told
    assert "» obey" not in told
    assert "Your change added" in agent.shell("true")  # What was left out is not counted as said.


def test_a_git_failure_is_said_and_blocks_nothing(agent):
    (agent.project.root / ".git/index").write_bytes(b"damaged")

    assert "was not run: git ls-files failed" in agent.start()
    assert agent.begin("Bash", command="ls")[0] == {}
