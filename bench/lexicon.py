"""Times the check of 200 concepts beside `tach check`, and the edit hook with them."""

import json
import random
from contextlib import closing

from bench import table
from bench.corpora import git
from bench.peers.choice import CHECKERS
from bench.sandbox import COHERENCE, Sandbox, require
from bench.scenarios import Scenarios

CONCEPTS = 200
_RARE_FROM = 600  # A team rejects the words that it seldom uses.


def lexicon(box: Sandbox, rounds: int, seed: int) -> str:
    write_lexicon(box, seed)
    scenarios = Scenarios(box, max(1, rounds // 3), seed)
    samples, checker = scenarios.samples, CHECKERS[box.corpus.suffix]
    with closing(checker(box)) as peer:
        for _ in range(max(1, rounds // 3)):
            box.go_cold()
            cold, warm = (box.run(COHERENCE, "lexicon", "--check") for _ in range(2))
            require(cold.status == 1 and cold.out == warm.out, f"the check failed: {cold.err}")
            samples["cold"].append(cold.ms)
            samples["warm"].append(warm.ms)
            samples["peer"].append(peer.warm())
    scenarios.hooks()
    rows = [
        table.Row("`lexicon --check`, no cache", "cold", "peer", checker.title, 1 / 3),
        table.Row("`lexicon --check`, warm", "warm", "peer", checker.title, 2),
        table.Row("Hook before an edit", "before edit", "peer edit", "agent-coherence"),
        table.Row("Hook after an edit", "edit", "peer edit", "agent-coherence", 4),
    ]
    return f"{cold.out.splitlines()[-1]}\n\n{table.compared(rows, samples)}"


def write_lexicon(box: Sandbox, seed: int) -> None:
    """The project's leading terms. Each rejects a rarer one, and a name that is absent."""
    listed = box.run(COHERENCE, "lexicon", "coverage", "--json", "--limit", "100000").out
    terms = [each["term"] for each in json.loads(listed)["terms"]]
    rare = random.Random(seed).choices(terms[min(_RARE_FROM, len(terms) // 2) :], k=CONCEPTS)
    concepts = [
        {
            "name": term,
            "definition": f"What the project calls a {term}.",
            "rejected": [other, f"{term} thing"],
        }
        for term, other in zip(terms, rare, strict=False)
    ]
    (box.root / "lexicon.json").write_text(json.dumps({"concepts": concepts}, indent=2))
    git(box.root, "add", "lexicon.json")
    git(box.root, "commit", "-qm", "Add a lexicon")
