"""Reads one invariant. A fault in one key costs only that key."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import Literal

from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.checklist import KINDS, SHAPES
from coherence.spec.entrances import read_controlled
from coherence.spec.keys import Keys
from coherence.spec.model import Answer, ChokepointForm, Entrance, Invariant, Refuted
from coherence.spec.origin import OWN_COMPONENT, exempt_folders
from coherence.spec.trust import read_crossing
from coherence.spec.values import ARROW, bare, comma_list, read_thing

_ANSWER = re.compile(r"(\S+?):? (?:declared as:? (.+)|dismissed ?: ?(.+))", re.IGNORECASE)
_DATE_AT_END = re.compile(r"\((\d{4}-\d\d-\d\d)\)\.?$")


@dataclass(frozen=True, slots=True)
class Origin:
    text: str
    by: Literal["bullet", "config", "default"]
    exempt: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Declared:
    """What an invariant's keys may refer to."""

    root: Path
    files: Collection[str]
    default_origin: Origin
    levels: Collection[str]
    entrances: dict[str, list[Entrance]]  # By name.
    invariants: Collection[str]  # Names and addresses.


def read_invariant(keys: Keys, declared: Declared) -> Invariant:
    crossing = read_crossing(keys, declared.levels)
    return Invariant(
        component=keys.outline.folder,
        name=keys.name,
        sentence=keys.sentence,
        file=keys.outline.file,
        line=keys.line,
        because=keys["because"],
        chokepoint=_read_chokepoint(keys, declared),
        over=keys["over"],
        via=_test_title(keys) if keys.has_pair("over", "via") else "",
        crossing=crossing,
        entrances=read_controlled(keys, crossing, declared.entrances),
        refuted=tuple(_read_refuted(keys)),
        kinds=_read_kinds(keys),
        checklist=tuple(_read_checklist(keys, declared.invariants)),
        unless=bare(keys["unless"]),
        peer=keys["peer"],
    )


def _read_chokepoint(keys: Keys, declared: Declared) -> ChokepointForm | None:
    if keys["from"] and not (keys.is_written("protects") or keys.is_written("chokepoint")):
        fix = "Add `protects:` and `chokepoint:`, or remove `from:`."
        keys.report("from", "`from:` applies only to a chokepoint.", fix)
    if not keys.has_pair("protects", "chokepoint"):
        return None
    origin = declared.default_origin
    if keys["from"]:
        report = partial(keys.report, "from")
        exempt = exempt_folders(keys["from"], declared.root, declared.files, report)
        origin = Origin(bare(keys["from"]), "bullet", exempt)
    folders = (keys.outline.folder if f == OWN_COMPONENT else f for f in origin.exempt)
    doors = comma_list(keys["chokepoint"]) or [keys["chokepoint"]]
    return ChokepointForm(
        protects=read_thing(keys["protects"]),
        doors=tuple(map(read_thing, doors)),
        origin=origin.text,
        origin_by=origin.by,
        exempt=tuple(dict.fromkeys(folders)),
    )


def _test_title(keys: Keys) -> str:
    """Titles are matched exactly, so their spaces and punctuation stay."""
    title = keys.all("via")[0].verbatim
    is_code_span = title.count("`") == 2 and title[0] == title[-1] == "`"
    return title.strip("`") if is_code_span else title


def _read_kinds(keys: Keys) -> tuple[str, ...] | None:
    kinds = comma_list(keys["kinds"].lower())
    if kinds == ["none"]:
        return ()
    for kind in kinds:
        if kind == "none":
            keys.report("kinds", "`none` cannot stand beside other kinds.", "Remove `none`.")
        elif kind not in KINDS:
            keys.report("kinds", f"Unknown kind {quoted(kind)}.", suggest(kind, [*KINDS, "none"]))
    return tuple(kind for kind in kinds if kind in KINDS) or None


def _read_checklist(keys: Keys, invariants: Collection[str]) -> Iterator[Answer]:
    for line in keys.all("checklist"):
        report = partial(keys.outline.report, line.number)
        answer = _ANSWER.fullmatch(line.value)
        if answer is None:
            fix = "Write `<shape> declared as <invariant>` or `<shape> dismissed: <reason>`."
            report("This checklist line gives no answer.", fix)
            continue
        shape, target = bare(answer[1]).lower(), answer[2] or ""
        target = target if target in invariants else bare(target)
        if shape not in SHAPES:
            report(f"Unknown shape {quoted(shape)}.", suggest(shape, SHAPES))
        elif answer[2] and target not in invariants:
            fix = suggest(target, invariants, "Declare that invariant, or dismiss the shape.")
            report(f"No invariant is named {quoted(target)}.", fix)
        else:
            yield Answer(shape, target, answer[3] or "")


def _read_refuted(keys: Keys) -> Iterator[Refuted]:
    for line in keys.all("refuted"):
        dated = _DATE_AT_END.search(line.value)
        parts = [p.strip() for p in ARROW.split(line.value[: dated.start()], 1)] if dated else []
        if dated and _is_date(dated[1]) and len(parts) == 2 and all(parts):
            yield Refuted(parts[0], parts[1], dated[1])
        else:
            keys.outline.report(
                line.number,
                "`refuted:` needs a break, an arrow, a result and a real date.",
                "Write `refuted: <what was broken> -> <what failed> (YYYY-MM-DD)`.",
            )


def _is_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True
