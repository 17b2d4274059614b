"""Once a bullet has been graded an invariant, it is weakened only by a recorded decision."""

import re
from collections.abc import Callable, Iterator

from coherence.journal.baselines import baseline_topic
from coherence.journal.records import Decision
from coherence.journal.store import Graded, History
from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.spec.model import Invariant, Specs
from coherence.spec.states import INVARIANT, STRUCTURAL_DEFECT, lacks


def floor_problems(
    specs: Specs, history: History, decisions_since: Callable[[str], list[Decision]]
) -> Iterator[Problem]:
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
        if any(_retires(decision, address) for decision in decisions_since(recorded.at)):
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
    if form not in bullet.forms:
        return f"its {form} is gone"
    # A missing refutation may only mean that a check could not run.
    unanswered = [part for part in lacks(bullet, {}) if part in ("kinds", "checklist")]
    return f"it lacks its {unanswered[0]}" if unanswered else ""


def _retires(decision: Decision, address: str) -> bool:
    named = re.compile(rf"(?<![\w/-]){re.escape(address)}(?![\w-])")
    texts = () if baseline_topic(decision) else (decision.chose, *decision.over)
    return any(map(named.search, texts))


def _is_renamed(graded: Graded, specs: Specs) -> bool:
    """The successor must be new: a sibling that always shared the chokepoint is not a rename."""
    return any(
        mark in (graded.entry.enforces or ())
        for bullet in specs.invariants
        if (bullet.component, bullet.name) not in graded.beside
        and graded.entry.form in bullet.forms
        for mark in bullet.enforces
    )
