"""Times a session's start and stop with memory, beside the same with it turned off."""

import json
from collections import defaultdict

from bench import table
from bench.corpora import git
from bench.host import Host
from bench.sandbox import COHERENCE, Sandbox, require


def memory(box: Sandbox, rounds: int, seed: int) -> str:
    host, config = Host(box), box.root / "coherence.config.json"
    settings, hub = json.loads(config.read_text()), box.root / box.corpus.hub
    comment = "#" if box.corpus.suffix == ".py" else "//"
    samples: dict[str, list[float]] = defaultdict(list)
    for level in ("off", "enforce"):
        config.write_text(json.dumps(settings | {"features": {"memory": level}}))
        git(box.root, "commit", "-qam", f"Set memory to {level}")
        for remote in git(box.root, "remote").split():  # Against it, "off" would be a weakening.
            git(box.root, "remote", "remove", remote)
        box.go_cold()
        samples[f"Session start, no cache, no daemon {level}"].append(host.start())
        if level != "off":
            built = box.run(COHERENCE, "memory", "map")
            require(built.out.startswith("Repo map"), f"there is no map: {built.err}")
        box.set_up(COHERENCE, "serve", "--stop")
        samples[f"Session start, no daemon {level}"].append(host.start())
        for _ in range(rounds):
            samples[f"Session start {level}"].append(host.start())
            samples[f"Stop {level}"].append(host.stop())
            hub.write_text(f"{comment}\n{hub.read_text()}")
            box.entries()
            samples[f"Session start after an edit of `{hub.name}` {level}"].append(host.start())
    names = [name.removesuffix(" off") for name in samples if name.endswith(" off")]
    rows = [table.Row(name, f"{name} enforce", f"{name} off", "memory off") for name in names]
    waited = f"The first `memory map` waited {built.ms / 1000:,.1f} s."
    return f"{table.compared(rows, samples)}\n\n{waited}"
