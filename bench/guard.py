"""Times the guard's hook beside cc-safety-net's. The commands are judged, and never run."""

import json
from collections import defaultdict
from statistics import median

from bench import fetch, table
from bench.corpora import git
from bench.host import Host
from bench.sandbox import Sandbox, require

_PEER = "cc-safety-net"
_TREE = "A refusal that asks git about the tree"
_FRESH = "The one about the tree, in a clone that has not yet run `git status`"
_MEGABYTE = 1_000_000


def guard(box: Sandbox, rounds: int, seed: int) -> str:
    source, host, samples = box.sources()[-1], Host(box), defaultdict(list)
    peer = fetch.node_modules(f"{_PEER}@2.4.5") / ".bin" / _PEER
    (box.root / source).write_text("# Edited.\n")
    folder = source.rpartition("/")[0]
    cases = {  # The command, whether it is refused, and the speed-up to reach.
        "An everyday command": ("pytest -q tests && git diff | head", False, 3),
        "A cleanup": ("rm -rf node_modules .pytest_cache", False, 3),
        "A refusal that needs no git": ("git push --force origin main", True, 3),
        "A refusal that asks git about a folder": (f"rm -rf {folder}", True, 1),
        _TREE: ("git reset --hard", True, 1),
        "A pass that asks git about a file": (f"git checkout -- {box.sources()[0]}", False, 1),
    }

    def take_turns(name: str, command: str, is_refused: bool, _: int) -> None:
        done = host.judge(command)
        require(('"deny"' in done.out) == is_refused, f"{command} got {done.out}")
        samples[name].append(done.ms)
        event = {"session_id": "one", "cwd": str(box.root), "hook_event_name": "PreToolUse"}
        event |= {"tool_name": "Bash", "tool_input": {"command": command}}
        done = box.run(peer, "hook", "--claude-code", stdin=json.dumps(event))
        require(done.status == 0, f"{_PEER} failed: {done.err}")
        samples[f"peer {name}"].append(done.ms)

    host.start()
    # Until its index is next written, git reads each file from the last second of a checkout.
    for _ in range(rounds):
        take_turns(_FRESH, *cases[_TREE])
    git(box.root, "status")
    for _ in range(rounds):
        for name, case in cases.items():
            take_turns(name, *case)
    cases[_FRESH] = cases[_TREE]
    rows = [table.Row(name, name, f"peer {name}", _PEER, case[2]) for name, case in cases.items()]
    return f"{table.compared(rows, samples)}\n\n{_long_commands(host)}"


def _long_commands(host: Host) -> str:
    rows = []
    shapes = {"heredoc": ("cat <<END\n", "Some text.\n", "END\n"), "list": ("", "echo a > f; ", "")}
    for name, (opening, filler, closing) in shapes.items():
        text = opening + filler * (_MEGABYTE // len(filler)) + closing
        calls = [host.judge(f"{text}git push --force origin main{n}") for n in range(3)]
        require(all('"deny"' in done.out for done in calls), f"the end of a long {name} was missed")
        ms = median(done.ms for done in calls)
        rows.append([f"A 1 MB {name}", f"{ms:,.0f} ms", "met" if ms < 1000 else "**missed**"])
    return table.markdown(("Work", "Median", "Under a second"), rows)
