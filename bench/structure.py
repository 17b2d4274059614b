"""Times the first map beside `tach check`, and the hooks while a map is being refined.

Run as a module, it refines the map of the current folder as Scope does, over and over.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

from bench import table
from bench.fetch import CHECKOUT
from bench.peers.choice import CHECKERS
from bench.sandbox import COHERENCE, Sandbox, require
from bench.scenarios import Scenarios
from coherence.structure.atlas import Atlas

COLD, WARM, EDITED = "First map, no cache, no daemon", "First map, warm", "… after an edit"
CONFIRMED = "… with every reference confirmed"
LIMITS = {COLD: 6, WARM: 1, EDITED: 1, CONFIRMED: 1}  # Times the peer's.


def first_map(box: Sandbox, rounds: int, seed: int) -> str:
    """`query structure --json`, which also checks the corpus's rules."""
    samples = defaultdict(list)
    sources = box.sources()
    with closing(CHECKERS[box.corpus.suffix](box)) as peer:
        for number in range(max(1, rounds // 4)):
            box.go_cold()
            samples[COLD].append(_query(box, "--no-confirm"))
            samples["peer"].append(peer.cold())
            samples[WARM].append(_query(box, "--no-confirm"))
            with (box.root / sources[(seed + number) * 997 % len(sources)]).open("a") as file:
                file.write("\n")
            samples[EDITED].append(_query(box, "--no-confirm"))
        confirming = _query(box, "--interface-seconds", "3600", is_resolved=True)
        for _ in range(max(1, rounds // 4)):
            samples[CONFIRMED].append(_query(box, "--no-confirm", is_resolved=True))
            samples["peer"].append(peer.warm())
    theirs = median(samples["peer"])
    rows: list[list[object]] = []
    for work, limit in LIMITS.items():
        ours = median(samples[work])
        times = f"{ours:,.0f} ms", peer.title, f"{theirs:,.0f} ms", f"{ours / theirs:.2f}x"
        result = "met" if ours <= limit * theirs else "**missed**"
        rows.append([work, len(samples[work]), *times, f"within {limit}x", result])
    rows.append(["Confirming every reference, once", 1, f"{confirming:,.0f} ms", *[""] * 5])
    headings = ("Work", "n", "Median", "Peer", "Its median", "Ratio", "Target", "Result")
    return table.markdown(headings, rows)


def hooks_while_refining(box: Sandbox, rounds: int, seed: int) -> str:
    scenarios = Scenarios(box, max(1, rounds // 2), seed)
    environment = box.environment | {"PYTHONPATH": str(CHECKOUT)}
    command = [sys.executable, "-m", "bench.structure"]
    pipes = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=box.root, env=environment, stdin=pipes, stdout=pipes
    ) as page:
        assert page.stdout
        require(page.stdout.readline(), "the map was not drawn")
        scenarios.hooks()
        require(page.poll() is None, "the map was not being refined throughout")
    return table.timings(box.corpus, scenarios.samples)


def _query(box: Sandbox, *options: str, is_resolved: bool = False) -> float:
    done = box.run(COHERENCE, "query", "structure", "--json", *options)
    require(done.status == 0 and not done.err, f"query structure failed: {done.err}")
    found = json.loads(done.out)
    require(found["interfaces"] and found["invariants"], "the map is empty")
    require(not is_resolved or not found["progress"]["doing"], "references were left unconfirmed")
    return done.ms


def _keep_refining() -> None:
    """Until stdin closes."""
    os.set_blocking(sys.stdin.fileno(), False)
    while True:
        with tempfile.TemporaryDirectory() as cache:
            (Path(cache) / "coherence").mkdir()
            server = CHECKOUT / ".tools/cache/coherence/typescript"
            (Path(cache) / "coherence/typescript").symlink_to(server)
            os.environ["XDG_CACHE_HOME"] = cache
            with closing(Atlas(Path.cwd(), watch=True)) as atlas:
                drawn = 0.0
                while atlas.refine(0.05):
                    changed = atlas.refresh()
                    if sys.stdin.buffer.read() is not None:
                        return
                    if changed or time.monotonic() > drawn + 1.5:
                        atlas.map()
                        os.write(sys.stdout.fileno(), b"" if drawn else b"\n")
                        drawn = time.monotonic()


if __name__ == "__main__":
    _keep_refining()
