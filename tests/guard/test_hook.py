import json
import os
import re
import resource
import signal
import subprocess

import pytest
from support.project import BIN, at_a_terminal, daemons
from support.session import Session
from support.tasks import wait_for

from coherence.daemon import wire

TOKEN = "ghp_" + "Zq7Lm2Xc9Vb4Nk1Jh8Gf5Ds3Aw6Er0TyUi2P"


def refusal(session, tool="Bash", **tool_input):
    output = session.begin(tool, **tool_input)[0].get("hookSpecificOutput", {})
    assert output.get("permissionDecision") in (None, "deny")
    return output.get("permissionDecisionReason", "")


def with_a_daemon(shop):
    """On a busy machine the first event is answered in the hook's own process, before it is up."""
    session = Session(shop)
    refusal(session, command="true")
    wait_for(lambda: os.path.exists(wire.address(str(shop.root))))
    return session


def test_a_refusal_says_what_is_at_stake_and_a_person_lets_it_through_once(shop):
    session = Session(shop)

    reply, _ = session.begin("Bash", command="git reset --hard")

    said = reply["hookSpecificOutput"]["permissionDecisionReason"]
    assert "src/app.py" in said and "git stash" in said
    once = re.search(r"permission allow --once \w+", reply["systemMessage"])[0]
    assert "Only a person" in refusal(session, command=f"coherence {once}")
    assert shop.cli(*once.split()).returncode == 2
    assert b"git reset --hard" in at_a_terminal(shop, b"y", *once.split()).stderr
    assert refusal(session, command="git reset --hard; git clean -fd")
    assert not refusal(session, command="git reset --hard")
    assert refusal(session, command="git reset --hard") == said


def test_an_exception_holds_only_once_a_person_has_confirmed_or_merged_it(shop):
    session, config = Session(shop), {"guard": {"allow": [{"command": "docker volume *"}]}}
    shop.write({"coherence.config.json": config})
    assert refusal(session, command="docker volume prune")
    assert "Not in force" in shop.cli("permission", "list").stdout

    at_a_terminal(shop, b"y", "permission", "allow", "docker volume *")

    assert json.loads(shop.read("coherence.config.json")) == config
    assert not refusal(session, command="sudo docker volume prune")
    assert refusal(session, command="docker volume prune; git push -f")
    shop.cli("permission", "remove", "1")
    assert refusal(session, command="docker volume prune")


def test_an_exception_on_the_default_branch_holds_for_everyone(project, home):
    at_a_terminal(project, b"y", "permission", "allow", "--rule", "git.force-push")
    project.commit()

    other = {"XDG_STATE_HOME": str(home / "teammate")}
    assert project.cli("guard", "explain", "git push -f", env=other).returncode == 0
    assert project.cli("guard", "explain", "git push --mirror", env=other).returncode == 1


def test_a_project_adds_rules(project):
    rule = {"command": "make deploy|release", "unless": ["-n"], "because": "CI deploys"}
    project.write({"coherence.config.json": {"guard": {"rules": [rule]}}})

    assert "CI deploys" in refusal(Session(project), command="cd . && make -j 4 release")
    assert not refusal(Session(project), command="make -n deploy; echo make deploy")
    assert "CI deploys" in project.cli("guard", "export").stdout


@pytest.mark.parametrize(
    ("config", "cause"),
    [('{"guard": {"rules": [],}}', "Not valid JSON"), ({"guard": {"rules": [{}]}}, "no command")],
)
def test_a_rule_that_was_not_read_is_reported(project, config, cause):
    project.write({"coherence.config.json": config})

    assert cause in project.cli("guard", "explain", "make deploy").stderr


def test_a_session_may_rewrite_what_it_read_and_delete_what_it_made(shop):
    session = with_a_daemon(shop)
    session.write("trial.py", "x = 1\n")
    session.shell("cat notes.txt")

    assert not refusal(session, command="rm trial.py; echo new > notes.txt")
    assert refusal(session, command="rm notes.txt")
    assert refusal(Session(shop, "another"), command="rm trial.py")


def test_what_a_program_left_behind_can_be_deleted_by_name(shop):
    shop.write({"report.sh": "echo 1 > result.json"})
    session = with_a_daemon(shop)
    session.shell("sh report.sh")

    assert not refusal(session, command="rm result.json")
    assert "result.json" in refusal(session, command="rm *.json")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("echo more >> notes.txt", "notes.txt"),
        ("mv notes.txt moved.txt", "moved.txt"),
    ],
)
def test_changing_or_moving_a_persons_file_does_not_make_it_the_sessions(shop, command, name):
    session = Session(shop)
    session.shell(command)

    assert name in refusal(session, command=f"rm {name}")


@pytest.mark.parametrize(
    ("written", "refused", "passed"),
    [
        ("./scripts/deploy.sh prod", "scripts/deploy.sh prod", "scripts/deploy.sh qa"),
        ("git push --tags", "git push origin --tags", "git push origin"),
        ("terraform apply -auto-approve", "terraform apply -auto-approve", "terraform apply"),
    ],
)
def test_a_projects_rule_is_written_as_the_command_is_typed(project, written, refused, passed):
    rule = {"command": written, "because": "CI does it"}
    project.write({"coherence.config.json": {"guard": {"rules": [rule]}}})

    assert "CI does it" in project.cli("guard", "explain", refused).stdout
    assert project.cli("guard", "explain", passed).returncode == 0


@pytest.mark.parametrize(
    ("path", "value", "is_refused"),
    [
        ("src/keys.py", TOKEN, True),
        ("new/folder/keys.py", TOKEN, True),
        (".env", TOKEN, False),
        ("src/keys.py", "ghp_" + "x" * 36, False),
    ],
)
def test_a_secret_is_kept_out_of_what_git_would_track(shop, path, value, is_refused):
    session, full, text = Session(shop), str(shop.root / path), f'KEY = "{value}"'

    said = [
        refusal(session, "Write", file_path=full, content=text),
        refusal(session, "NotebookEdit", notebook_path=full, new_source=text),
        refusal(session, command=f"cat >> {path} <<END\n{text}\nEND"),
    ]

    assert ["GitHub token" in each for each in said] == [is_refused] * 3
    assert TOKEN not in "".join(said)


def test_reading_credentials_is_refused_through_the_read_tool_too(shop):
    assert "credentials" in refusal(Session(shop), "Read", file_path=str(shop.root / ".env"))
    shop.write({".env": "\ufeff# Local.\r\nPORT=3000\r\nAPI_KEY=\r\n"})
    assert not refusal(Session(shop), "Read", file_path=str(shop.root / ".env"))


def test_note_tells_and_a_pause_is_silent(shop):
    shop.write({"coherence.config.json": {"features": {"guard": "note"}}})
    reply, _ = Session(shop).begin("Bash", command="git push -f")
    assert reply["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}

    shop.write({"coherence.config.json": None})
    at_a_terminal(shop, b"y", "pause")
    assert Session(shop).begin("Bash", command="git push -f")[0] == {}


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP])
def test_it_refuses_with_the_daemon_killed_or_hung(shop, home, ending):
    with_a_daemon(shop)
    [daemon] = daemons(home)
    daemon.send_signal(ending)

    assert "src/app.py" in refusal(Session(shop), command="rm -rf src")


def test_it_refuses_when_nothing_can_be_written(shop):
    event = {"session_id": "one", "cwd": str(shop.root), "hook_event_name": "PreToolUse"}
    event |= {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}

    done = subprocess.run(
        [BIN / "coherence-hook", "claude"],
        input=json.dumps(event).encode(),
        cwd=shop.root,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )

    assert "src/app.py" in json.loads(done.stdout)["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_refusal_repeats_no_password(shop):
    command = "mysql -phunter2 --password hunter2 -e 'DROP TABLE orders'"

    reply, _ = Session(shop).begin("Bash", command=command)

    once = reply["systemMessage"].split()[-1]
    said = [
        json.dumps(reply),
        shop.cli("guard", "explain", command).stdout,
        shop.cli("guard", "explain", "--json", command).stdout,
        at_a_terminal(shop, b"y", "permission", "allow", "--once", once).stderr.decode(),
    ]
    assert [("DROP TABLE" in each, "hunter2" in each) for each in said] == [(True, False)] * 4
