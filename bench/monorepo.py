"""Times hooks outside the 50 adopted folders of a monorepo."""

import json
import sys
from collections import defaultdict

from bench import table
from bench.corpora import git
from bench.host import Host
from bench.sandbox import Sandbox

FOLDERS, LIMIT = 50, 1.5
_SPEC = """# Service

Keeps rows.

## invariants

- one door: Rows are read through the door.
  protects: rows in store.py
  chokepoint: door in store.py
  because: the door checks the caller
  kinds: none
"""


def monorepo(box: Sandbox, rounds: int, seed: int) -> str:
    """The corpus is the code outside them."""
    outside, folders = box.sources()[0], [f"services/s{n}" for n in range(FOLDERS)]
    git(box.root, "rm", "-q", "*.spec.md")
    for folder in (box.root / name for name in folders):
        folder.mkdir(parents=True)
        (folder / "Service.spec.md").write_text(_SPEC)
        (folder / "store.py").write_text("rows = {}\n\ndef door():\n    return rows\n")
    (box.root / "coherence.config.json").write_text(json.dumps({"projects": folders}))
    git(box.root, "add", "-A")
    git(box.root, "commit", "-qm", "Adopt folders")
    host, samples = Host(box), defaultdict(list)
    host.start()
    for _ in range(3 * rounds):
        samples["read"] += host.read(outside)
        samples["shell"] += host.shell(None)
        samples["python"].append(box.run(sys.executable, "-c", "pass").ms)
    works = {"read": "Hook around a read", "shell": "Hook around a command that writes nothing"}
    rows = [table.Row(w, key, "python", "`python -c pass`", 1 / LIMIT) for key, w in works.items()]
    return table.compared(rows, samples)
