"""Pairs each earlier invariant with what became of it, and says what it lost."""

from collections.abc import Iterator

from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakening, weakening_id
from coherence.spec.demotion import demotions
from coherence.spec.model import Invariant
from coherence.weakening.chokepoints import Loss, chokepoint_losses, meaning, spelled
from coherence.weakening.comparison import Comparison
from coherence.weakening.oracles import oracle_losses
from coherence.workspace.listing import Exclusions


def successors(comparison: Comparison) -> dict[Invariant, Invariant | None]:
    """For each one that was enforced. A sibling that was always there succeeds no other."""
    present = {invariant.address: invariant for invariant in comparison.after.invariants}
    known = {invariant.address for invariant in comparison.before.invariants}
    fresh = [invariant for address, invariant in present.items() if address not in known]

    def renamed(old: Invariant) -> Invariant | None:
        def distance(new: Invariant) -> tuple[int, int]:
            return len(list(_losses(comparison, old, new))), -len(_traits(old) & _traits(new))

        def is_rewritten(new: Invariant) -> bool:
            """Every word of it may have changed, as long as it asks the same of the code."""
            if not (old.chokepoint and new.chokepoint):
                return False
            is_real = comparison.locate(new.chokepoint.protects, new.component)
            return bool(is_real) and not any(_losses(comparison, old, new))

        alike = [new for new in fresh if _traits(old) & _traits(new)]
        return min(alike or filter(is_rewritten, fresh), key=distance, default=None)

    enforced = (invariant for invariant in comparison.before.invariants if invariant.forms)
    return {old: present.get(old.address) or renamed(old) for old in enforced}


def invariant_weakenings(
    comparison: Comparison, pairs: dict[Invariant, Invariant | None]
) -> Iterator[Weakening]:
    ignored = Exclusions(comparison.project.root, comparison.after.config.ignore)
    for old, new in pairs.items():
        if old.boundary:  # Compared with all the others, since each is a border of theirs.
            continue
        asked = old.chokepoint and meaning(old.chokepoint), old.via
        what = "is in a spec that is now ignored" if ignored.covers(old.file) else "was removed"
        removed = Loss("removed", what, asked, None, comparison.configs)
        for loss in _losses(comparison, old, new) if new else [removed]:
            is_default = new and new.chokepoint and new.chokepoint.origin_by == "config"
            yield Weakening(
                id=weakening_id(loss.kind, asked, loss.before, loss.after),
                kind=loss.kind,
                file=(new or old).file,
                line=new.line if new else 1,
                sentence=f"The invariant {quoted(old.name)} {loss.what}.",
                subject=old.address,
                causes=(old.file, *loss.causes, *comparison.configs * bool(is_default)),
            )


def _losses(comparison: Comparison, old: Invariant, new: Invariant) -> Iterator[Loss]:
    answered = None if old.kinds is None else {answer.shape for answer in old.checklist}
    for part, phrase in demotions(new, old.forms, answered):
        yield Loss("demoted", f"was demoted: {phrase}", part, None)
    yield from chokepoint_losses(comparison, old, new)
    yield from oracle_losses(comparison, old, new)


def _traits(invariant: Invariant) -> set[tuple[str, object]]:
    form = invariant.chokepoint
    traits = {
        "name": invariant.name,
        "sentence": invariant.sentence,
        "because": invariant.because,
        "via": invariant.via,
        "protects": form and (form.protects.name or form.protects.path),
        "doors": form and frozenset(door.name or spelled(door) for door in form.doors),
    }
    return {(key, value) for key, value in traits.items() if value}
