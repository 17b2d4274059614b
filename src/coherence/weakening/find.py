"""The weakenings of a working tree. Start here."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing

from msgspec.structs import replace

from coherence.enforcement.project import Project
from coherence.journal.index import Index
from coherence.journal.records import PERSON, Approval
from coherence.model.weakenings import Weakening
from coherence.weakening import hiding, lexicon, records
from coherence.weakening.artifacts import artifact_weakenings
from coherence.weakening.boundaries import boundary_weakenings
from coherence.weakening.comparison import Comparison
from coherence.weakening.entrances import entrance_weakenings
from coherence.weakening.gaps import grown_gaps
from coherence.weakening.hooks import hooks_lost
from coherence.weakening.invariants import invariant_weakenings, successors
from coherence.weakening.rules import Rules, rules_at, rules_on_disk
from coherence.weakening.settings import features_turned_down, setting_weakenings
from coherence.weakening.ui import ui_weakenings
from coherence.workspace.base import Base, at_commit

OWN_FEATURE = "features.weakening"


def find_weakenings(project: Project, base: Base) -> list[Weakening]:
    """Approved or not. It uses no local state, so every clone gives the same answer."""
    project.refresh(thorough=True)
    root = project.root
    comparison = Comparison(project, rules_at(root, base.commit), present_rules(project))
    with closing(Index(root)) as journal:
        found = [*compare(comparison, journal), *records.rewritten(at_commit(root, base.commit))]
        return judged(project, found, journal)


def present_rules(project: Project) -> Rules:
    return rules_on_disk(project.root, project.config, project.specs)


def compare(comparison: Comparison, journal: Index) -> Iterator[Weakening]:
    """All but rewritten records, which cost a call to git."""
    # These need no rule to have been declared.
    yield from features_turned_down(comparison)
    yield from grown_gaps(comparison, journal)
    yield from ui_weakenings(comparison)
    if comparison.before.config.guard != comparison.after.config.guard:
        from coherence.weakening.guard import guard_weakenings  # Most runs need no shell parser.

        yield from guard_weakenings(comparison)
    if not comparison.before.is_adopted:
        return
    pairs = successors(comparison)
    kept = [new for old, new in pairs.items() if new and new.chokepoint and old.chokepoint]
    yield from invariant_weakenings(comparison, pairs)
    yield from boundary_weakenings(comparison)
    yield from setting_weakenings(comparison)
    yield from artifact_weakenings(comparison)
    yield from entrance_weakenings(comparison)
    yield from lexicon.lifted_names(comparison, journal)
    yield from lexicon.grown_names(comparison, journal)
    yield from hooks_lost(comparison.before.hooks, comparison.after.hooks)
    yield from hiding.excused_as_tests(comparison, kept)
    yield from hiding.hidden_by_git(comparison, kept)
    yield from records.grown_baselines(comparison, pairs, journal)


def judged(
    project: Project, found: Iterable[Weakening], journal: Index, forged: Collection[str] = ()
) -> list[Weakening]:
    """Each once, with whether it is approved. `forged` are approvals seen to be an agent's."""
    root, approvals = project.root, journal.standing(Approval)
    false = [a for a in approvals if a.agent != PERSON or a.session != PERSON or a.id in forged]
    unique: dict[str, Weakening] = {}
    for weakening in (*found, *records.false_approvals(root, false)):
        unique.setdefault(weakening.id, weakening)
    approved = {approval.weakening for approval in approvals if approval not in false}
    is_turned_down = any(w.subject == OWN_FEATURE and w.id not in approved for w in unique.values())
    if project.config.features.weakening == "off" and not is_turned_down:
        unique = {id: weakening for id, weakening in unique.items() if id in approved}
    return sorted(
        (replace(weakening, approved=weakening.id in approved) for weakening in unique.values()),
        key=lambda weakening: (weakening.file, weakening.line, weakening.id),
    )
