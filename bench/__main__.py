"""Times Coherence beside its peers and prints the tables for docs/performance.md."""

import argparse
import sys
from collections.abc import Collection

from bench import table
from bench.audit import audit
from bench.corpora import CORPORA, Corpus
from bench.cost import cost
from bench.endurance import endurance
from bench.fetch import say
from bench.freshness import freshness
from bench.guard import guard
from bench.init import init
from bench.journal import journal
from bench.lexicon import lexicon
from bench.memory import memory
from bench.monorepo import monorepo
from bench.sandbox import WrongAnswerError, sandbox
from bench.scale import scale
from bench.scenarios import Scenarios
from bench.scope import edit_to_page
from bench.structure import first_map, hooks_while_refining
from bench.tour.report import TOUR, USUAL_CORPORA, tour
from bench.trust import trust
from bench.ui import ui

PARTS = {"runs": Scenarios.runs, "hooks": Scenarios.hooks, "references": Scenarios.references}
# Parts that need only one corpus: each one's heading, and what gives its table.
FEATURES = {
    "map": ("The map", first_map),
    "refining": ("Hooks while the map is refined", hooks_while_refining),
    "scope": ("From an edit to Scope's page", edit_to_page),
    "init": ("Adoption", init),
    "cost": ("The cost of change", cost),
    "memory": ("Memory", memory),
    "journal": ("100,000 records", journal),
    "monorepo": ("Outside 50 adopted folders", monorepo),
    "audit": ("The audit log", audit),
    "guard": ("The guard", guard),
    "freshness": ("500 tracked files and 16 sessions", freshness),
    "trust": ("The trust scan", trust),
    "lexicon": ("200 concepts", lexicon),
    "endurance": ("20,000 events", endurance),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    every_part = [*PARTS, *FEATURES, *TOUR, "scale", "ui"]
    parser.add_argument(
        "--only", nargs="+", action="extend", default=[], choices=[*CORPORA, *every_part]
    )
    parser.add_argument("--times", type=int, default=10, help="the larger size of `scale`")
    parser.add_argument(
        "--rounds", type=int, default=12, help="a round holds one edit of each kind"
    )
    parser.add_argument("--seed", type=int, default=1, help="chooses the files to edit")
    options = parser.parse_args()
    print(table.machine())
    names, parts = _chosen(CORPORA, options.only), _chosen(every_part, options.only)
    for name in names:
        try:
            if scenarios := [part for part in parts if part in PARTS]:
                _bench(CORPORA[name], scenarios, options.rounds, options.seed)
            for part in (part for part in parts if part in FEATURES and name == names[0]):
                _bench_feature(CORPORA[name], part, options.rounds, options.seed)
        except WrongAnswerError as error:
            sys.exit(f"{name}: {error}")
    try:
        if "scale" in parts:
            print(f"\n### Growth\n\n{scale(options.times, options.seed)}", flush=True)
        for text in ui(options.rounds) if "ui" in parts else ():
            print(text, flush=True)
        if toured := [part for part in parts if part in TOUR]:
            corpora = [CORPORA[n] for n in options.only if n in CORPORA]
            corpora = corpora or [CORPORA[name] for name in USUAL_CORPORA]
            for text in tour(corpora, toured, options.rounds, options.seed):
                print(text, flush=True)
    except WrongAnswerError as error:
        sys.exit(str(error))


def _chosen(names: Collection[str], only: list[str]) -> list[str]:
    return [name for name in names if name in only] or list(names)


def _bench(corpus: Corpus, parts: list[str], rounds: int, seed: int) -> None:
    if corpus.is_extreme:
        rounds, parts = max(1, rounds // 3), [part for part in parts if part != "references"]
    with sandbox(corpus) as box:
        files = len(box.sources())
        scenarios = Scenarios(box, rounds, seed)
        for part in parts:
            say(f"{corpus.name}: {part}")
            PARTS[part](scenarios)
    entries = scenarios.entries
    sites = sum(site["of"] == "protected" for entry in entries for site in entry["sites"])
    print(f"\n### {corpus.title}\n")
    print(f"Source files: {files:,}. Rules: {len(entries)}. Confirmed sites: {sites:,}.\n")
    if skipped := [entry["name"] for entry in entries if not entry["sites"]]:
        print(f"**Not checked, so these times are too good: {', '.join(skipped)}.**\n")
    print(table.timings(corpus, scenarios.samples), flush=True)


def _bench_feature(corpus: Corpus, part: str, rounds: int, seed: int) -> None:
    say(f"{corpus.name}: {part}")
    heading, measure = FEATURES[part]
    with sandbox(corpus) as box:
        print(f"\n### {heading} in {corpus.title}\n\n{measure(box, rounds, seed)}", flush=True)


if __name__ == "__main__":
    main()
