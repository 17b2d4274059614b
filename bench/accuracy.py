"""Compares Coherence's sites with a peer's `references` and with grep, for docs/accuracy.md."""

import argparse
import sys
from collections import defaultdict

from bench.accuracy_classes import CLASSES, UNEXPLAINED, Site, classify
from bench.accuracy_sources import gather
from bench.corpora import CORPORA, Corpus
from bench.fetch import say
from bench.sandbox import WrongAnswerError, sandbox

Sorted = dict[str, list[str]]  # By class, a description of each line.


def main() -> None:
    corpora = {name: corpus for name, corpus in CORPORA.items() if not corpus.is_extreme}
    parser = argparse.ArgumentParser(prog="python -m bench.accuracy", description=__doc__)
    parser.add_argument("--only", nargs="+", action="extend", choices=corpora)
    parser.add_argument("--show", metavar="TEXT", help="list the lines of classes with this text")
    options = parser.parse_args()
    try:
        results = {corpora[name].title: _sort(corpora[name]) for name in options.only or corpora}
    except WrongAnswerError as error:
        sys.exit(str(error))
    print(_table(results))
    for title, classes in results.items():
        for name, lines in classes.items():
            if name == UNEXPLAINED or (options.show and options.show.lower() in name.lower()):
                print(f"\n{title}. {name}:", *lines, sep="\n  ")
    sys.exit(any(UNEXPLAINED in classes for classes in results.values()))


def _sort(corpus: Corpus) -> Sorted:
    say(f"Comparing {corpus.name}")
    classes: Sorted = defaultdict(list)
    with sandbox(corpus) as box:
        for evidence in gather(box):
            rule = evidence.rule.name
            if evidence.refusal:
                say(f"{rule} was not run: {evidence.refusal}")
            for path, line in evidence.lines:
                site = Site(box.root, evidence, path, line)
                description = f"{rule} ({site.found_by}) {path}:{line}: {site.text.strip()[:100]}"
                classes[classify(site)].append(description)
    return dict(classes)


def _table(results: dict[str, Sorted]) -> str:
    rows = [["Lines", *results], ["---", *["--:"] * len(results)]]
    for name in (*(name for _, name, _ in CLASSES), UNEXPLAINED):
        counts = [len(classes.get(name, ())) for classes in results.values()]
        if any(counts) or name == UNEXPLAINED:
            rows.append([name, *(f"{count:,}" for count in counts)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    main()
