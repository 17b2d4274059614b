"""What the hooks put into the log."""

import json
import re
import resource
import subprocess

from support.project import BIN, at_a_terminal
from support.session import APP, BYPASS, Session

TOKEN = "ghp_" + "Zq7Lm2Xc9Vb4Nk1Jh8Gf5Ds3Aw6Er0TyUi2P"


def logged(project, *fields):
    found = json.loads(project.cli("audit", "--json").stdout)["entries"]
    return [tuple(entry[name] for name in fields) for entry in found]


def test_each_decision_is_logged_with_its_rule_and_score(project, home):
    project.write(APP | {"coherence.config.json": {"denyBypass": True}}).commit()
    session, helper = Session(project), Session(project, agent="sub-1")
    session.start()

    helper.begin("Read", file_path=str(project.root / "app/store.py"))
    session.begin("Write", file_path="app/views.py", content=BYPASS)
    session.begin("Edit", file_path="app/store.py", old_string="{}", new_string="eval(input())")
    session.begin("Bash", command="coherence pause")
    session.begin("mcp__demo__echo", text=TOKEN)
    push = f"GH={TOKEN} git push --force origin main"
    reply, _ = session.begin("Bash", command=push)
    once = re.search(r"--once (\w+)", reply["systemMessage"])[1]
    at_a_terminal(project, b"y", "permission", "allow", "--once", once)
    session.begin("Bash", command=push)

    found = logged(project, "decision", "tool", "rule", "waiver")
    assert found[1][2].startswith("chokepoints.") and found[5][2].startswith("git.")
    assert found == [
        ("allowed", "read", "", ""),
        ("denied", "write", found[1][2], ""),
        ("allowed", "write", "", ""),
        ("denied", "shell", "reserved.pause", ""),
        ("allowed", "other", "", ""),
        ("denied", "shell", found[5][2], ""),
        ("granted", "permission", "", f"pass {once}"),
        ("allowed", "shell", found[5][2], f"pass {once}"),
    ]
    read, clean, risky, *_, granted, _ = logged(project, "host", "actor", "subject", "score")
    assert read == ("claude", "sub-1", "app/store.py", None)
    assert (clean[3], risky[3] < 100, granted[1]) == (100, True, "person")
    assert granted[2] == "GH=[masked GitHub token] git push --force origin main"
    state = [path for path in (home / ".state").rglob("*") if path.is_file()]
    assert not any(TOKEN.encode() in path.read_bytes() for path in state)
    assert project.cli("audit", "verify").returncode == 0


def test_what_lets_a_call_through_is_named(project):
    session = Session(project)
    at_a_terminal(project, b"y", "permission", "allow", "git push *")
    session.begin("Bash", command="git push --force origin main")
    project.cli("permission", "remove", "1")
    project.write({"coherence.config.json": {"features": {"guard": "note"}}})
    session.begin("Bash", command="git push --force origin main")
    project.write({"coherence.config.json": {"features": {"audit": "off"}}})
    session.begin("Bash", command="git push --force origin main")

    assert logged(project, "decision", "waiver") == [
        ("granted", "exception"),
        ("allowed", "exception"),
        ("revoked", "exception"),
        ("allowed", "note"),
    ]


def test_a_full_disk_still_denies_and_the_log_says_what_it_lacks(project):
    event = {"session_id": "one", "cwd": str(project.root), "hook_event_name": "PreToolUse"}
    event |= {"tool_name": "Bash", "tool_input": {"command": "git push --force origin main"}}

    done = subprocess.run(
        [BIN / "coherence-hook", "claude"],
        input=json.dumps(event).encode(),
        cwd=project.root,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )

    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert logged(project, "decision", "rule") == [("lost", "audit.unwritten")]
    assert "could not be written 1 time" in project.cli("audit", "verify").stdout
