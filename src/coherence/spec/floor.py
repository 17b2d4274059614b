"""Once a bullet has been graded an invariant, it is weakened only by a recorded decision."""

import re
from collections.abc import Iterator

from coherence.journal.records import Decision
from coherence.journal.store import History, Recorded
from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.spec.model import Invariant, Specs
from coherence.spec.states import INVARIANT, STRUCTURAL_DEFECT, lacks


def floor_problems(specs: Specs, history: History, decisions: list[Decision]) -> Iterator[Problem]:
    bullets = {(bullet.component, bullet.name): bullet for bullet in specs.invariants}
    spec_files = {component.folder: component.file for component in specs.components}
    graded = {r.key: r for r in history.entries if r.entry.state in (INVARIANT, STRUCTURAL_DEFECT)}
    told: set[str] = set()
    for (component, name, form), recorded in graded.items():
        address, bullet = f"{component}/{name}", bullets.get((component, name))
        loss = _loss(bullet, form)
        if not loss or address in told or any(_retires(d, address, recorded) for d in decisions):
            continue
        if bullet is None and _is_renamed(recorded, specs, history):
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


def _retires(decision: Decision, address: str, graded: Recorded) -> bool:
    named = re.compile(rf"(?<![\w/-]){re.escape(address)}(?![\w-])")
    return decision.at >= graded.at and any(map(named.search, (decision.chose, *decision.over)))


def _is_renamed(graded: Recorded, specs: Specs, history: History) -> bool:
    """The successor must be new: a sibling that always shared the chokepoint is not a rename."""
    siblings = {recorded.key[:2] for recorded in history.entries if recorded.at == graded.at}
    return any(
        mark in (graded.entry.enforces or ())
        for bullet in specs.invariants
        if (bullet.component, bullet.name) not in siblings and graded.entry.form in bullet.forms
        for mark in bullet.enforces
    )
