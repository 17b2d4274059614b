"""Times the trust scan beside Bandit."""

import json
from collections import defaultdict

from bench import table
from bench.fetch import python_environment
from bench.sandbox import COHERENCE, Sandbox, require

BANDIT = "bandit==1.9.4"


def trust(box: Sandbox, rounds: int, seed: int) -> str:
    bandit = python_environment(BANDIT) / "bin/bandit"
    samples: dict[str, list[float]] = defaultdict(list)
    for _ in range(max(1, rounds // 4)):
        box.go_cold()
        ours = box.run(COHERENCE, "trust", "--json")
        theirs = box.run(bandit, "-q", "-r", ".", "-f", "json")
        require(ours.out and not ours.err, f"the scan failed: {ours.err}")
        found, reported = json.loads(ours.out), json.loads(theirs.out)
        require(not any(each["failed"] for each in found["unread"]), "a file was not read")
        require(not reported["errors"], "Bandit could not read every file")
        samples["trust"].append(ours.ms)
        samples["peer"].append(theirs.ms)
    row = table.Row("`trust`, no cache", "trust", "peer", "Bandit", 5)
    read = f"Files read: {len(found['files']):,}. By Bandit: {len(reported['metrics']) - 1:,}."
    return f"{read}\n\n{table.compared([row], samples)}"
