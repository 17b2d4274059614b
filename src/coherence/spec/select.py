"""Picks the invariants that a person named."""

from collections.abc import Collection, Sequence

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.model import Invariant, Thing


def select(invariants: Sequence[Invariant], names: Collection[str]) -> list[Invariant]:
    """By name or by address. No names means all."""
    known = {name for invariant in invariants for name in (invariant.name, invariant.address)}
    for name in names:
        if name not in known:
            hint = suggest(name, sorted(known), "`coherence run --status` lists them.")
            raise InputError(f"No invariant is named {quoted(name)}. {hint}")
    return [i for i in invariants if not names or i.name in names or i.address in names]


def select_doors(invariants: Sequence[Invariant], name: str) -> list[tuple[Invariant, Thing]]:
    """By the door's text, symbol or path, or by its invariant's name or address."""
    spellings = {
        (invariant, door): _spellings(invariant, door)
        for invariant in invariants
        for door in (invariant.chokepoint.doors if invariant.chokepoint else ())
    }
    if found := [pair for pair, names in spellings.items() if name.strip().rstrip("/") in names]:
        return found
    otherwise = "`coherence query invariants .` lists them."
    hint = suggest(name, sorted(set().union(*spellings.values())), otherwise)
    raise InputError(f"No chokepoint is named {quoted(name)}. {hint}")


def _spellings(invariant: Invariant, door: Thing) -> set[str]:
    paths = {door.path, f"{invariant.component}/{door.path}"} if door.path else set()
    symbols = {door.name, door.name.rpartition(".")[2]} if door.name else set()
    both = {f"{door.name} in {path}" for path in paths if door.name}
    return {invariant.name, invariant.address, door.text, *paths, *symbols, *both}
