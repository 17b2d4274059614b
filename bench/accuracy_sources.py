"""The three answers to "where is this thing used?": Coherence's, the peer's and grep's."""

import hashlib
import json
import re
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass

from bench import fetch
from bench.corpora import git
from bench.peers.choice import SERVERS
from bench.sandbox import Sandbox
from bench.spec import Point, Rule, read_rules
from bench.words import whole_word

Line = tuple[str, int]  # A path from the root, and a 1-based line.


def peer_references(box: Sandbox, rules: Collection[Rule]) -> dict[str, set[Point]]:
    """Kept until the corpus, its rules or the peer's version change: asking takes minutes."""
    inputs = f"{git(box.root, 'rev-parse', 'HEAD^{tree}')}{fetch.NODE_PEERS}"
    key = hashlib.sha256(inputs.encode()).hexdigest()[:12]
    kept = fetch.STORE / "references" / f"{box.corpus.name}-{key}.json"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(_ask(box, rules)))
    answers = json.loads(kept.read_text())
    return {name: {Point(*point) for point in points} for name, points in answers.items()}


def _ask(box: Sandbox, rules: Collection[Rule]) -> dict[str, list[Point]]:
    with closing(SERVERS[box.corpus.suffix](box)) as server:
        fetch.say(f"Asking {server.title} about {box.corpus.name}")
        server.load()
        return {rule.name: sorted(server.stable_references(rule)) for rule in rules}


@dataclass(frozen=True, slots=True)
class Evidence:
    """Who names which lines, for one rule."""

    rule: Rule
    refusal: str  # Why Coherence did not check the rule, if it did not.
    confirmed: dict[Line, str]  # With the form: "import", "re-export" or "".
    possible: set[Line]
    peer: set[Line]
    grep: set[Line]

    @property
    def lines(self) -> list[Line]:
        return sorted({*self.confirmed, *self.possible, *self.peer, *self.grep})


def gather(box: Sandbox) -> list[Evidence]:
    rules = read_rules(box.root)
    references = peer_references(box, rules.values())
    _empty_the_chokepoints(box)
    found = []
    for entry in box.entries():
        rule = rules[entry["name"]]
        sites = (site for site in entry["sites"] if site["of"] == "protected")
        found.append(
            Evidence(
                rule,
                refusal="" if entry["sites"] else entry["reason"],
                confirmed={(site["file"], site["line"]): site.get("form", "") for site in sites},
                possible={(site["file"], site["line"]) for site in entry["possible"]},
                peer={point[:2] for point in references[rule.name]},
                grep={point[:2] for point in whole_word(box, rule.word)},
            )
        )
    return found


def _empty_the_chokepoints(box: Sandbox) -> None:
    """A run leaves out the possible sites inside a chokepoint, and they count here."""
    door, spec = f"empty_door{box.corpus.suffix}", box.root / "Project.spec.md"
    (box.root / door).touch()
    spec.write_text(re.sub(r"(?m)^(  chokepoint: ).*", rf"\1{door}", spec.read_text()))
