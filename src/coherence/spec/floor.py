"""Once a run has graded a bullet an invariant, it goes only with a decision or an approval.

This needs no git. That a person accepts the loss is what `weakening` asks.
"""

import re
from collections.abc import Iterator

from coherence.journal.baselines import baseline_topic
from coherence.journal.index import Index
from coherence.journal.records import Approval, Decision
from coherence.journal.store import Graded, History
from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.spec.demotion import demotions
from coherence.spec.model import Invariant, Specs
from coherence.spec.states import INVARIANT, STRUCTURAL_DEFECT, unanswered_shapes


def floor_problems(specs: Specs, history: History, journal: Index) -> Iterator[Problem]:
    bullets = {(bullet.component, bullet.name): bullet for bullet in specs.invariants}
    spec_files = {component.folder: component.file for component in specs.components}
    in_order = sorted(history.graded.values(), key=lambda recorded: recorded.at)
    graded = {r.key: r for r in in_order if r.entry.state in (INVARIANT, STRUCTURAL_DEFECT)}
    told: set[str] = set()
    for (component, name, form), recorded in graded.items():
        address, bullet = f"{component}/{name}", bullets.get((component, name))
        loss = _loss(bullet, form)
        if not loss or address in told or (bullet is None and _is_renamed(recorded, specs)):
            continue
        if any(_retires(each, address) for each in journal.standing(Decision, recorded.at)):
            continue
        if any(each.subject == address for each in journal.standing(Approval, recorded.at)):
            continue
        told.add(address)
        yield Problem(
            bullet.file if bullet else spec_files.get(component, component),
            bullet.line if bullet else 1,
            f"{quoted(address)} was graded an invariant on {recorded.at[:10]}, and now {loss}.",
            "Restore it, and see that no inserted bullet took its keys. "
            "If it should go, ask a person with `coherence escalate`.",
        )


def _loss(bullet: Invariant | None, form: str) -> str:
    if bullet is None:
        return "it is gone"
    # To be graded so, it had answered all that was asked.
    return next((phrase for _, phrase in demotions(bullet, [form], unanswered_shapes(bullet))), "")


def _retires(decision: Decision, address: str) -> bool:
    named = re.compile(rf"(?<![\w/-]){re.escape(address)}(?![\w-])")
    texts = () if baseline_topic(decision) else (decision.chose, *decision.over)
    return any(map(named.search, texts))


def _is_renamed(graded: Graded, specs: Specs) -> bool:
    """The successor must be new: a sibling that always shared the chokepoint is not a rename."""
    entry = graded.entry
    return any(
        bullet.name == entry.name or set(bullet.enforces) & set(entry.enforces or ())
        for bullet in specs.invariants
        if (bullet.component, bullet.name) not in graded.beside and entry.form in bullet.forms
    )
