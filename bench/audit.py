"""Times the hooks with the audit log on and off, and through user-level hooks."""

import json
from collections import defaultdict
from pathlib import Path

from bench import table
from bench.host import Host
from bench.sandbox import COHERENCE, Sandbox, require

_CALLS = 5  # Of each kind, in a round.


def audit(box: Sandbox, rounds: int, seed: int) -> str:
    host, source, samples = Host(box), box.sources()[-1], defaultdict(list)
    config = box.root / "coherence.config.json"
    settings = json.loads(config.read_text()) if config.exists() else {}
    host.start()
    for _ in range(rounds):
        for level in ("off", "enforce"):
            config.write_text(json.dumps(settings | {"features": {"audit": level}}))
            host.judge("true")  # It takes in the new config.
            for _ in range(_CALLS):
                samples[f"read {level}"].append(sum(host.read(source)) / 2)
                samples[f"shell {level}"].append(host.judge("git status --short").ms)
    samples["stranger"] = _through_user_hooks(box, rounds * _CALLS)
    logged = json.loads(box.run(COHERENCE, "audit", "verify", "--json").out)
    require(logged["ok"] and logged["entries"] >= 3 * rounds * _CALLS, f"the log is {logged}")
    rows = [
        table.Row("Hook around a read", "read enforce", "read off", "No log"),
        table.Row("Hook at a shell command's start", "shell enforce", "shell off", "No log"),
        table.Row("The same, user-level, in a stranger's", "stranger", "shell off", "No log"),
    ]
    return table.compared(rows, samples)


def _through_user_hooks(box: Sandbox, calls: int) -> list[float]:
    box.set_up(COHERENCE, "hooks", "uninstall")
    box.set_up(COHERENCE, "hooks", "install", "--user", "--host", "claude")
    hooks = json.loads(Path(box.home, ".claude/settings.json").read_text())["hooks"]
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    event = {"session_id": "user", "cwd": str(box.root), "hook_event_name": "PreToolUse"}
    event |= {"tool_name": "Bash", "tool_input": {"command": "git status --short"}}
    return [box.run("sh", "-c", command, stdin=json.dumps(event)).ms for _ in range(calls + 1)][1:]
