"""Picks the invariants that a person named."""

from collections.abc import Collection, Sequence

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.model import Invariant


def select(invariants: Sequence[Invariant], names: Collection[str]) -> list[Invariant]:
    """By name or by address. No names means all."""
    known = {name for invariant in invariants for name in (invariant.name, invariant.address)}
    for name in names:
        if name not in known:
            hint = suggest(name, sorted(known), "`coherence run --status` lists them.")
            raise InputError(f"No invariant is named {quoted(name)}. {hint}")
    return [i for i in invariants if not names or i.name in names or i.address in names]
