"""`coherence init` on a project that has never used Coherence, beside `tach check`."""

import json
from statistics import median

from bench import table
from bench.corpora import git
from bench.peers.tach import Tach
from bench.sandbox import COHERENCE, Sandbox, require

_TARGET = 15
_HEADINGS = ["Work", "Runs", "Median", "Peer", "Its median", "Ratio", "Target", "Result"]


def init(box: Sandbox, rounds: int, seed: int) -> str:
    git(box.root, "rm", "-q", "Project.spec.md", "coherence.config.json")
    tach = Tach(box)
    # Kept away from `init`, which would otherwise turn it into specs that the next round finds.
    settings = (box.root / "tach.toml").read_text()
    ours, theirs = [], []
    for _ in range(max(1, rounds // 4)):
        (box.root / "tach.toml").write_text(settings)
        theirs.append(tach.cold())
        box.go_cold()
        git(box.root, "clean", "-fdxq")
        done = box.run(COHERENCE, "init", "--yes", "--host", "claude", "--json")
        require(done.status == 0, f"coherence init failed: {done.err}")
        found = json.loads(done.out)
        require(found["proposals"] and found["changes"], "coherence init proposed nothing")
        ours.append(done.ms)
    ratio = median(ours) / median(theirs)
    times = [f"{median(ours):,.0f} ms", tach.title, f"{median(theirs):,.0f} ms"]
    verdict = [f"{ratio:.1f}x", f"within {_TARGET}x", "met" if ratio <= _TARGET else "**missed**"]
    return table.markdown(_HEADINGS, [["`coherence init`, no cache", len(ours), *times, *verdict]])
