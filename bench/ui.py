"""`coherence edit` on the sample applications, beside Coherent's recipe and the type check."""

import json
import os
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from bench import table
from bench.corpora import Corpus, git
from bench.fetch import CHECKOUT, say
from bench.peers import coherent
from bench.sandbox import COHERENCE, Sandbox, require, sandbox

_APPS = {  # Each one's title, its card, and the pattern of its dynamic route.
    "next": ("Next.js", "components/ui/card.tsx", "/plants/[slug]"),
    "vite": ("Vite", "src/components/ui/card.tsx", "/plants/:slug"),
}
_EXAMPLE = "/plants/fern"
_AFFECTED = ["/orders", "/plants", "/pricing"]
_CONTROLS = ["/", "/about"]
_COMPARED = (
    table.Row("`edit verify`", "final", "recipe", coherent.TITLE, 3),
    table.Row("`edit verify --level fast`", "fast", "types", "`tsc --incremental`", 1 / 1.3),
)
_ALONE = {
    "inventory": "`edit inventory`",
    "begin cold": "`edit begin`, no cache",
    "begin": "`edit begin`, after a verified edit",
    "rollback": "`edit rollback`",
    "ds-sync": "`edit ds-sync`, the first",
}


def ui(rounds: int) -> Iterator[str]:
    for framework, (title, card, _) in _APPS.items():
        say(f"{framework}: ui")
        source = CHECKOUT / "tests/cases/ui" / framework
        corpus = Corpus(framework, title, source.resolve, ".tsx", card, rule="", bypass="")
        with sandbox(corpus, _lay_out) as box:
            samples = _Session(box).measure(max(1, rounds // 4))
        alone = [[w, len(samples[n]), f"{median(samples[n]):,.0f} ms"] for n, w in _ALONE.items()]
        yield (
            f"\n### One component's edit in the {title} sample\n\n"
            "Coherence renders all eight routes. The recipe renders the three affected ones and "
            f"two controls.\n\n{table.compared(_COMPARED, samples)}\n\n"
            + table.markdown(["Work", "n", "Median"], alone)
        )


def _lay_out(corpus: Corpus, root: Path) -> None:
    shutil.copytree(corpus.source(), root)
    settings = {"ui": {"examples": {_APPS[corpus.name][2]: _EXAMPLE}}}
    (root / "coherence.config.json").write_text(json.dumps(settings))
    git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Import the sample")
    packages = CHECKOUT / ".tools/ui" / corpus.name / "node_modules"
    link = os.link if packages.stat().st_dev == root.stat().st_dev else shutil.copy2
    shutil.copytree(packages, root / "node_modules", symlinks=True, copy_function=link)


class _Session:
    """The peer works in a twin of the application, and gets each edit that Coherence gets."""

    def __init__(self, box: Sandbox) -> None:
        self._box, self._twin = box, box.folder / "twin"
        self._samples: dict[str, list[float]] = defaultdict(list)
        self._paddings = count(7)
        _lay_out(box.corpus, self._twin)
        box.environment |= {"NEXT_TELEMETRY_DISABLED": "1", "TZ": "UTC"}
        box.environment["CHROMIUM"] = str(coherent.need_browser())

    def measure(self, rounds: int) -> dict[str, list[float]]:
        if self._box.corpus.name == "next":  # As in a project that has been run before.
            self._box.set_up("node_modules/.bin/next", "typegen", cwd=self._twin)
        self._recipe()  # Its baseline.
        self._begin("begin cold")
        for _ in range(rounds):
            self._fast()
            self._final()
            self._edit("inventory", "inventory")
            self._begin("begin")
        self._change_card()
        restored = self._edit("rollback", "rollback")["restored"]
        require(restored == [self._box.corpus.hub], f"Rollback restored {restored}")
        report = self._edit("ds-sync", "ds-sync")["report"]
        require(report["verdict"] == "verified", f"ds-sync gave {report}")
        return self._samples

    def _begin(self, name: str) -> None:
        self._edit(name, "begin", "Roomier cards", "--scope", "component", "--target", "Card")

    def _fast(self) -> None:
        tsc = [*coherent.TYPE_CHECKS[self._box.corpus.name], "--incremental"]
        self._box.set_up(*tsc, cwd=self._twin)  # Ours is warm too.
        for _ in range(3):  # It is short, and so it is noisier.
            self._change_card()
            done = self._box.run(*tsc, cwd=self._twin)
            require(done.status == 0, f"tsc failed: {done.out}")
            self._samples["types"].append(done.ms)
            self._edit("fast", "verify", "--level", "fast")

    def _final(self) -> None:
        self._change_card()
        theirs, ms = self._recipe()
        self._samples["recipe"].append(ms)
        report = self._edit("final", "verify")
        ours = sorted(route["url"] for route in report["routes"] if route["outcome"] == "changed")
        require(report["verdict"] == "verified", f"The edit gave {report}")
        require(ours == theirs == _AFFECTED, f"We saw {ours} change, and the recipe {theirs}")

    def _recipe(self) -> tuple[list[str], float]:
        box = self._box
        peer = ["env", f"PYTHONPATH={CHECKOUT}", sys.executable, "-m", coherent.__name__]
        arguments = [box.corpus.name, box.folder / "pictures", *_AFFECTED, *_CONTROLS]
        done = box.run(*peer, *arguments, cwd=self._twin)
        require(done.status == 0, f"The recipe failed: {done.err}")
        return json.loads(done.out), done.ms

    def _change_card(self) -> None:
        """To a padding that it has never had, so that no answer is in a cache."""
        padding = f" p-{next(self._paddings) / 2 + 3:g}"
        for root in (self._box.root, self._twin):
            card = root / self._box.corpus.hub
            card.write_text(re.sub(r" p-[\d.]+", padding, card.read_text()))

    def _edit(self, name: str, *arguments: str) -> Any:
        done = self._box.run(COHERENCE, "edit", *arguments, "--json")
        require(done.status == 0, f"coherence edit {arguments[0]} failed: {done.out}{done.err}")
        self._samples[name].append(done.ms)
        return json.loads(done.out)
