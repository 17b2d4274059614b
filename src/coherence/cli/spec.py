"""`coherence spec`: what the specs declare, and what is wrong with them."""

from collections import Counter
from collections.abc import Iterator

import click
from msgspec.structs import asdict, replace

from coherence.cli.common import json_option, print_json, project_root, root_argument
from coherence.cli.each_project import in_each_project
from coherence.model.quoting import counted, one_line, quoted
from coherence.oracles.renames import history_of, key_of
from coherence.oracles.standing import entries_now
from coherence.practices.review import States, review_project
from coherence.practices.wording import described
from coherence.spec.checklist import KINDS
from coherence.spec.model import Invariant
from coherence.spec.review import Review
from coherence.spec.states import (
    Latest,
    is_failing,
    lacks,
    refutation_note,
    state_of,
    unanswered_shapes,
    was_not_run,
)


@click.command()
@root_argument
@click.option("--check", is_flag=True, help="List each bullet's state and each problem (default).")
@json_option
@in_each_project
def spec(root: str | None, check: bool, as_json: bool) -> None:
    """Read the specs, the practices and the config. Exit 1 if they have problems."""
    review, practices = review_project(project_root(root), _declared_names)
    if oracles := [invariant for invariant in review.specs.invariants if invariant.via]:
        folder = project_root(root)
        review = replace(review, latest=entries_now(folder, oracles, history_of(folder, oracles)))
    if as_json:
        print_json(_as_json(review, practices))
    else:
        click.echo("\n".join(_as_lines(review, practices)))
    if review.problems:
        raise SystemExit(1)


def _declared_names(path: str, text: bytes) -> set[str]:
    from coherence.code.languages import declared_names  # Only entrances need the parsers.

    return declared_names(path, text)


def _as_json(review: Review, practices: States) -> dict[str, object]:
    specs = review.specs
    return {
        "name": review.name,
        "components": specs.components,
        "trustLevels": specs.trust_levels,
        "entrances": specs.entrances,
        "invariants": [_invariant_as_json(each, review.latest) for each in specs.invariants],
        "practices": [described(each, state) for each, state in practices.items()],
        "unfilled": specs.unfilled,
        "problems": review.problems,
        "damage": review.damage,
        "withoutEffect": review.without_effect,
    }


def _invariant_as_json(invariant: Invariant, latest: Latest) -> dict[str, object]:
    return {
        **asdict(invariant),
        "state": state_of(invariant, latest),
        "lacks": lacks(invariant, latest),
        "unanswered": unanswered_shapes(invariant),
    }


def _as_lines(review: Review, practices: States) -> Iterator[str]:
    file = None
    for invariant in review.specs.invariants:
        if invariant.file != file:
            yield one_line(file := invariant.file)
        yield f"  {one_line(invariant.name)}: {_standing(invariant, review.latest)}"
    for practice, state in practices.items():
        if practice.file != file:
            yield one_line(file := practice.file)
        yield f"  {one_line(practice.id)}: {state}"
    for value in review.specs.unfilled:
        yield one_line(f"{value.file}:{value.line}: {value.key} still holds a <placeholder>.")
    yield from map(str, (*review.damage, *review.problems))
    if review.without_effect:
        yield f"Read, but not acted on by this version: {', '.join(review.without_effect)}"
    if any("kinds" in lacks(each, review.latest) for each in review.specs.invariants):
        yield f"`kinds:` is what the guarded code does: `none`, or some of {', '.join(KINDS)}."
    yield _summary(review, len(practices))


def _standing(invariant: Invariant, latest: Latest) -> str:
    obstacle = _obstacle(invariant, latest)
    is_supplied = invariant.is_searched and not invariant.via and not obstacle
    note = refutation_note(latest.get(key_of(invariant))) if invariant.via else ""
    hints = {
        "refutation": " (`coherence run` supplies it)" if is_supplied else note and f" ({note})",
        "checklist": f" ({', '.join(unanswered_shapes(invariant))})",
    }
    owed = [part + hints.get(part, "") for part in lacks(invariant, latest)]
    notes = [
        state_of(invariant, latest),
        obstacle,
        f"lacks {', '.join(owed)}" if owed else "",
        "" if invariant.because or invariant.boundary else "has no `because:`",
    ]
    return "; ".join(note for note in notes if note)


def _obstacle(invariant: Invariant, latest: Latest) -> str:
    form = invariant.chokepoint
    for thing in (form.protects, *form.doors) if form else ():
        if thing.kind == "prose":
            return f"{quoted(thing.text)} names no code"
    if is_failing(invariant, latest):
        return "its last check failed"
    return "its last check could not run" if was_not_run(invariant, latest) else ""


def _summary(review: Review, practices: int) -> str:
    specs = review.specs
    if not specs.components and not review.problems:
        return 'No specs yet. Begin with: coherence scaffold component . "<what it is for>"'
    states = Counter(state_of(invariant, review.latest) for invariant in specs.invariants)
    counts = [
        counted(len(specs.components), "component"),
        *(counted(number, state) for state, number in sorted(states.items())),
        *([counted(practices, "practice")] if practices else []),
        counted(len(review.problems), "problem") if review.problems else "no problems",
    ]
    return ", ".join(counts) + "."
