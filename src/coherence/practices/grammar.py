"""Reads one practice. A fault in one key costs only that key."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.practices.model import SHIPPED, Citation, Practice, Step, Trigger, version_of
from coherence.practices.when import FORMS, read_triggers
from coherence.spec.keys import Keys
from coherence.spec.outline import Line
from coherence.spec.values import bare, comma_list

_RECORD = r"(?:d|rt|c|rs|dm|df|x|xc|u|e|ak|en|w|wm|wo|wc)-[0-9a-f]{8}"
_COMMIT = r"(?=\d*[a-f])[0-9a-f]{7,40}"
_CITATION = re.compile(rf"(?<![\w-])(?:{_RECORD}|{_COMMIT})(?![\w-])", re.IGNORECASE)
_HOW_TO_CITE = (
    "Cite a record's id (see `coherence journal`), or a commit by 7 or more digits "
    "that include a letter."
)
_REQUIRED = {
    "when": f"Add `when:` with {FORMS}.",
    "step": "Add a `step:` line for each thing to do, in order.",
    "because": "Add `because:` with what goes wrong otherwise.",
}
_ANSWERS = {"yes": True, "true": True, "no": False, "false": False}


def read_practice(keys: Keys, invariants: Collection[str], is_shipped: bool = False) -> Practice:
    """`invariants` are the project's, by address."""
    for key, fix in _REQUIRED.items():
        if not keys.is_written(key):
            keys.report(key, f"{quoted(keys.name)} has no `{key}:`.", fix)
    triggers = read_triggers(keys["when"], partial(keys.report, "when")) if keys["when"] else ()
    steps, pitfalls = tuple(_steps(keys)), tuple(line.value for line in keys.all("pitfall"))
    return Practice(
        id=SHIPPED + keys.name if is_shipped else f"{keys.outline.folder}/{keys.name}",
        name=keys.name,
        sentence=keys.sentence,
        file=keys.outline.file,
        line=keys.line,
        version=version_of(triggers, steps, pitfalls),
        triggers=triggers,
        trigger_line=keys.all("when")[0].number if keys["when"] else keys.line,
        steps=steps,
        pitfalls=pitfalls,
        citations=() if is_shipped else tuple(_citations(keys)),
        invariants=tuple(_invariants(keys, invariants)),
        because=keys["because"],
        hold=_hold(keys, triggers),
        reach=_reach(keys, is_shipped),
        is_draft=not steps or any(_is_unfilled_step(keys, line) for line in keys.bullet.lines),
    )


def _is_unfilled_step(keys: Keys, line: Line) -> bool:
    return line.key == "step" and bool(line.value) and line not in keys.all("step")


def _steps(keys: Keys) -> Iterator[Step]:
    leaves: dict[int, Line] = {}
    step: Line | None = None
    for line in keys.bullet.lines:
        if line.key == "step":
            step = line
        elif line not in keys.all("leaves"):
            continue
        elif step is None:
            fix = "Move it below the step that leaves this evidence."
            keys.outline.report(line.number, "`leaves:` comes before any step.", fix)
        elif (first := leaves.setdefault(step.number, line)) is not line:
            message = f"This step already has `leaves:` on line {first.number}."
            keys.outline.report(line.number, message, "Join the two, or split the step.")
    for line in keys.all("step"):
        yield Step(line.value, leaves[line.number].value if line.number in leaves else "")


def _citations(keys: Keys) -> Iterator[Citation]:
    if not keys.is_written("learned") and not keys.is_written("pitfall"):
        message = f"{quoted(keys.name)} does not say where it was learned."
        keys.report("learned", message, f"Add `learned:` or a `pitfall:`. {_HOW_TO_CITE}")
    for line in (*keys.all("pitfall"), *keys.all("learned")):
        found = [id.lower() for id in _CITATION.findall(line.value)]
        if not found:
            keys.outline.report(line.number, f"This `{line.key}:` cites nothing.", _HOW_TO_CITE)
        # Beside a real id, "defaced" is a word.
        for id in [id for id in found if not id.isalpha()] or found:
            yield Citation(id, line.number)


def _invariants(keys: Keys, known: Collection[str]) -> Iterator[str]:
    sibling = f"{keys.outline.folder}/"
    for name in comma_list(keys["invariants"]):
        if address := next((a for a in (sibling + name, name) if a in known), None):
            yield address
        else:
            otherwise = "Name one of this folder's spec, or write `<folder>/<name>`."
            fix = suggest(name, [address.removeprefix(sibling) for address in known], otherwise)
            keys.report("invariants", f"No invariant is named {quoted(name)}.", fix)


def _hold(keys: Keys, triggers: tuple[Trigger, ...]) -> bool:
    hold = _ANSWERS.get(bare(keys["hold"]).lower() or "no")
    if hold is None:
        keys.report("hold", f"`hold:` cannot be {quoted(keys['hold'])}.", "Write `yes` or `no`.")
    elif hold and triggers and not any(t.kind in ("command", "edit") for t in triggers):
        fix = "Add a `command` or `edit` trigger, or remove `hold:`."
        keys.report("hold", "No trigger of this practice names an act to hold.", fix)
    return bool(hold)


def _reach(keys: Keys, is_shipped: bool) -> str:
    if is_shipped and keys["reach"] not in ("kernel", "internal"):
        keys.report("reach", "A shipped practice needs a reach.", "Write `kernel` or `internal`.")
    elif not is_shipped and keys["reach"]:
        keys.report("reach", "`reach:` is for the practices that Coherence ships.", "Remove it.")
    return keys["reach"] if is_shipped else ""
