"""Entrances that have stopped asking for a control."""

from collections.abc import Iterator

from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakening, weakening_id
from coherence.spec.model import Entrance
from coherence.weakening.comparison import Comparison
from coherence.weakening.rules import Rules


def entrance_weakenings(comparison: Comparison) -> Iterator[Weakening]:
    before, after = comparison.before, comparison.after
    if (before.entrances, before.trust_levels) == (after.entrances, after.trust_levels):
        return
    known = {each.address: each for each in before.entrances}
    present = {each.address for each in after.entrances}
    gone = [each for each in before.entrances if each.address not in present]
    for new in after.entrances:
        old = known.get(new.address) or _take_predecessor(comparison, new, gone)
        if new.uncontrolled and not (old and old.uncontrolled):
            yield _weakening("control", new, "now has `control: none`", ())
        elif old and not old.uncontrolled and _is_outside(old, before) and _is_inside(new, after):
            levels = tuple(sorted({each.file for each in comparison.project.specs.components}))
            what = "no longer counts as reached from outside, so it needs no control"
            yield _weakening("trust", new, what, levels)


def _take_predecessor(
    comparison: Comparison, new: Entrance, gone: list[Entrance]
) -> Entrance | None:
    """Each is taken once, so that a copy of a bullet is new."""

    def has_same_handler(old: Entrance) -> bool:
        was, now = old.handler, new.handler
        return bool(was and now and (was.name or was.path) == (now.name or now.path))

    def was_renamed_whole(old: Entrance) -> bool:
        is_alike = (old.sentence, old.uncontrolled) == (new.sentence, new.uncontrolled)
        return bool(is_alike and old.handler and not comparison.locate(old.handler, old.component))

    for is_it in (lambda old: old.name == new.name, has_same_handler, was_renamed_whole):
        if found := next(filter(is_it, gone), None):
            gone.remove(found)
            return found
    return None


def _is_outside(entrance: Entrance, rules: Rules) -> bool:
    return any(level.outside and level.name == entrance.trust for level in rules.trust_levels)


def _is_inside(entrance: Entrance, rules: Rules) -> bool:
    return any(not level.outside and level.name == entrance.trust for level in rules.trust_levels)


def _weakening(kind: str, entrance: Entrance, what: str, causes: tuple[str, ...]) -> Weakening:
    return Weakening(
        id=weakening_id(kind, entrance.name, entrance.handler and entrance.handler.name),
        kind=kind,
        file=entrance.file,
        line=entrance.line,
        sentence=f"The entrance {quoted(entrance.name)} {what}.",
        subject=entrance.address,
        causes=causes,
    )
