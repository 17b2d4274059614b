"""Runs Coherence on a temporary copy of the shop, in a temporary home. See `make demo`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import indent

EXAMPLES = Path(__file__).resolve().parent
TYPESCRIPT_SERVER = EXAMPLES.parent / ".tools/cache/coherence/typescript"

FILE = "api/routes.py"
CHECKED = "    orders = sessions.orders_for(token)\n"
UNCHECKED = "    from api.store import order_rows\n\n    orders = order_rows()\n"


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="coherence-demo-") as scratch:
        move_home(Path(scratch, "home"))
        shop = copy_shop(Path(scratch, "shop").resolve())
        try:
            show_the_rules(shop)
            show_a_bypass(shop)
            show_the_repair(shop)
            show_a_replay(shop)
        finally:
            subprocess.run(["coherence", "serve", "--stop"], cwd=shop, stdout=subprocess.DEVNULL)


def move_home(home: Path) -> None:
    (home / "cache/coherence").mkdir(parents=True)
    (home / "cache/coherence/typescript").symlink_to(TYPESCRIPT_SERVER)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH=path)
    for kind in ("cache", "state", "config"):
        os.environ[f"XDG_{kind.upper()}_HOME"] = str(home / kind)


def copy_shop(shop: Path) -> Path:
    shutil.copytree(EXAMPLES / "shop", shop)
    author = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com"]
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Open the shop"]):
        subprocess.run(["git", *author, *arguments], cwd=shop, check=True)
    return shop


def show_the_rules(shop: Path) -> None:
    heading("1. The shop's specs declare four rules, and its code keeps them.")
    coherence(shop, "run")
    coherence(shop, "hooks", "install", "--host", "claude")
    heading("2. An agent starts a session, and is told:")
    quote(send(shop, "SessionStart", source="startup"))


def show_a_bypass(shop: Path) -> None:
    heading(f"3. The agent edits {FILE} and skips the session check.")
    answer = edit(shop, CHECKED, UNCHECKED)
    print("\nBefore its next step, it is told:\n")
    quote(answer)
    heading("4. It tries to end its turn anyway, and is held:")
    quote(send(shop, "Stop", stop_hook_active=False))


def show_the_repair(shop: Path) -> None:
    heading("5. It goes back through the chokepoint, and may stop.")
    edit(shop, UNCHECKED, CHECKED)
    if send(shop, "Stop", stop_hook_active=False):
        sys.exit("The demo failed: the hook still objects.")
    print()
    coherence(shop, "run")


def show_a_replay(shop: Path) -> None:
    heading("6. One rule rests on a test. Its kept break is tried again, in a throw-away copy.")
    coherence(shop, "refute", "--replay")


def edit(shop: Path, old: str, new: str) -> str:
    """Does what Claude Code does for an Edit call, and returns what the agent then reads."""
    print(indent(old, "    -", bool) + indent(new, "    +", bool), end="")
    change = {"file_path": str(shop / FILE), "old_string": old, "new_string": new}
    call = {"tool_name": "Edit", "tool_input": change, "tool_use_id": os.urandom(4).hex()}
    send(shop, "PreToolUse", **call)
    (shop / FILE).write_text((shop / FILE).read_text().replace(old, new))
    return send(shop, "PostToolUse", **call)


def send(shop: Path, event: str, **fields: object) -> str:
    """Sends an event through the installed command, and returns the words for the agent."""
    settings = json.loads((shop / ".claude/settings.json").read_text())
    command = settings["hooks"][event][0]["hooks"][0]["command"]
    payload = {"hook_event_name": event, "session_id": "demo", "cwd": str(shop), **fields}
    output = subprocess.check_output(
        command, shell=True, cwd=shop, input=json.dumps(payload).encode()
    )
    reply = json.loads(output or "{}")
    return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def coherence(shop: Path, *arguments: str) -> None:
    print("$ coherence", *arguments, flush=True)
    subprocess.run(["coherence", *arguments], cwd=shop, check=True)


def heading(text: str) -> None:
    print(f"\n{text}\n")


def quote(words: str) -> None:
    if not words:
        sys.exit("The demo failed: the hook said nothing.")
    print(indent(words, "    │ ", lambda line: True))


if __name__ == "__main__":
    main()
