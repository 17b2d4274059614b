"""The weakenings of a working tree. Start here."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from coherence.enforcement.project import Project
from coherence.journal.index import Index
from coherence.journal.records import PERSON, Approval
from coherence.model.weakenings import Weakening
from coherence.weakening import hiding, records
from coherence.weakening.comparison import Comparison
from coherence.weakening.hooks import hooks_lost
from coherence.weakening.invariants import invariant_weakenings, successors
from coherence.weakening.rules import Rules, rules_at, rules_on_disk
from coherence.weakening.settings import setting_weakenings
from coherence.workspace.base import Base
from coherence.workspace.roots import daemon_and_folder


def find_weakenings(project: Project, base: Base) -> list[Weakening]:
    """Approved or not. It uses no local state, so every clone gives the same answer."""
    project.refresh(thorough=True)
    before, after = rules_at(project.root, base.commit), present_rules(project)
    if before.config.features.weakening == after.config.features.weakening == "off":
        return []
    comparison = Comparison(project, before, after)
    with closing(Index(project.root)) as journal:
        found = [*compare(comparison, journal), *rewritten(comparison)]
        return judged(project.root, found, journal)


def present_rules(project: Project) -> Rules:
    return rules_on_disk(project.root, project.config, project.specs)


def compare(comparison: Comparison, journal: Index) -> Iterator[Weakening]:
    """All but rewritten records, which cost a call to git."""
    if not comparison.before.is_adopted:
        return
    pairs = successors(comparison)
    kept = [new for old, new in pairs.items() if new and new.chokepoint and old.chokepoint]
    yield from invariant_weakenings(comparison, pairs)
    yield from setting_weakenings(comparison)
    yield from hooks_lost(comparison.before.hooks, comparison.after.hooks)
    yield from hiding.excused_as_tests(comparison, kept)
    yield from hiding.hidden_by_git(comparison, kept)
    yield from records.grown_baselines(comparison, pairs, journal)


def rewritten(comparison: Comparison) -> Iterable[Weakening]:
    return records.rewritten(comparison.commit) if comparison.commit else ()


def judged(
    root: Path, found: Iterable[Weakening], journal: Index, forged: Collection[str] = ()
) -> list[Weakening]:
    """Each once, with whether it is approved. `forged` are approvals seen to be an agent's."""
    approvals = journal.standing(Approval)
    false = [a for a in approvals if a.agent != PERSON or a.session != PERSON or a.id in forged]
    unique: dict[str, Weakening] = {}
    for weakening in (*found, *records.false_approvals(root, false)):
        unique.setdefault(weakening.id, weakening)
    if unique and (top := daemon_and_folder(root)[0]) != root:
        with closing(Index(top)) as outer:  # A registry's approval covers what is inherited.
            approvals += [a for a in outer.standing(Approval) if a.agent == a.session == PERSON]
    approved = {approval.weakening for approval in approvals if approval not in false}
    return sorted(
        (replace(weakening, approved=weakening.id in approved) for weakening in unique.values()),
        key=lambda weakening: (weakening.file, weakening.line, weakening.id),
    )
