"""What a bullet has stopped declaring, whether its past is known from a run or from a commit."""

from collections.abc import Collection, Iterator

from coherence.spec.model import Invariant
from coherence.spec.states import unanswered_shapes


def demotions(
    bullet: Invariant, forms: Collection[str], answered: Collection[str] | None
) -> Iterator[tuple[str, str]]:
    """Each lost part, and a phrase for it. `answered` are its shapes, or None without `kinds:`."""
    lost = [form for form in forms if form not in bullet.forms]
    yield from ((form, f"its {form} is gone") for form in lost)
    if lost or answered is None:
        return
    if bullet.kinds is None:
        yield "kinds", "it lacks its kinds"
    elif shapes := ", ".join(shape for shape in unanswered_shapes(bullet) if shape in answered):
        yield shapes, f"it lacks its checklist answer to {shapes}"
