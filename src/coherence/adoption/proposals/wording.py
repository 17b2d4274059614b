"""A candidate as a spec's bullet."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from coherence.adoption.proposals.candidates import Candidate
from coherence.adoption.proposals.usage import is_barrel
from coherence.code.targets import Target
from coherence.model.quoting import one_line
from coherence.spec.values import has_placeholder


class Wording(NamedTuple):
    name: str
    protects: str
    chokepoint: str
    bullet: str


def identity(thing: Target) -> str:
    return f"{thing.path}:{thing.name}" if thing.name else thing.path + "/" * thing.is_package


def worded(candidate: Candidate, states_origin: bool) -> Wording | None:
    """None if a spec cannot spell it. `states_origin` is for a config with another default."""
    thing, doors, harm = candidate.protected, candidate.doors, candidate.stake.cost.harm
    protects, chokepoint = _spelled(thing), ", ".join(map(_spelled, doors))
    labels = [f"`{_label(door)}`" for door in doors]
    subject = f"{_label(thing)} in {_label(Target(thing.path))}" if thing.name else _label(thing)
    name = f"door to {subject}"
    added = _listed(candidate.safeguards, "and")
    loss = f"without the door's {added}" if added else "without what the door adds, now or later"
    lines = [
        f"- {name}: `{_label(thing)}` is used only through {_listed(labels, 'or')}.",
        f"protects: {protects}",
        f"chokepoint: {chokepoint}",
        *["from: anywhere"] * states_origin,
        f"because: a direct use {harm} {loss}",
    ]
    is_plain = all(one_line(line, 2000) == line and not has_placeholder(line) for line in lines)
    if not is_plain or ":" in thing.path:
        return None
    return Wording(name, protects, chokepoint, "\n  ".join(lines) + "\n")


def _listed(items: Sequence[str], last: str) -> str:
    return f" {last} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _spelled(thing: Target) -> str:
    return f"{thing.name} in {thing.path}" if thing.name else identity(thing)


def _label(thing: Target) -> str:
    if thing.name:
        return thing.name
    *_, folder, name = f"/{thing.path}".split("/")
    is_vague = thing.is_package or is_barrel(name)
    return posixpath.join(folder * is_vague, name) + "/" * thing.is_package
