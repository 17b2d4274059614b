"""With file events, a long-lived process finds the same stale views as one without."""

import random
import shutil
from contextlib import closing

import pytest

from coherence.freshness import store
from coherence.freshness.lookout import FEW
from coherence.freshness.repository import Repository
from coherence.freshness.sight import Sight
from coherence.library import Workspace
from coherence.model.events import Actor
from coherence.workspace.state import State


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.full) for n in (1, 2))])
def test_after_any_changes_the_answer_is_that_of_a_fresh_look(plans, seed, monkeypatch):
    monkeypatch.setattr(store, "_CLOCK_TICK", 0)  # Or new files stay doubtful without any event.
    chance, root = random.Random(seed), plans.root
    names = [f"docs/plans/{number % 3}/{number}.md" for number in range(FEW + 9)]
    plans.write({name: f"{name}\n" for name in names})
    with (
        Workspace(root) as workspace,
        closing(State(root)) as state,
        closing(Repository(root, stays=True)) as watching,
    ):
        session = workspace.session("one")
        seen = {name: session.read(name) for name in names}
        for step in range(60):
            name, move = chance.choice(names), chance.choice("wwwwrrrdnmD")
            file = root / name
            if move == "w":
                plans.write({name: "x" * chance.randrange(1, 3) * step})
            elif move == "r" and file.exists():
                seen[name] = session.read(name)
            elif move == "d":
                file.unlink(missing_ok=True)
            elif move == "n":
                names.append(name := f"docs/plans/new/{step}.md")
                plans.write({name: "new"})
                seen[name] = session.read(name)
            elif move == "m" and (root / "docs").exists():
                shutil.move(root / "docs", root / f"docs-{step}")
                shutil.copytree(root / f"docs-{step}", root / "docs")
            elif move == "D" and step > 40:
                shutil.rmtree(file.parent, ignore_errors=True)

            behind = Sight(watching, state, Actor("one")).behind()

            now = {n: (root / n).read_text() if (root / n).exists() else None for n in names}
            assert {s.view.label for s in behind} == {n for n in names if now[n] != seen[n]}
