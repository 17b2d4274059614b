"""Reads trust levels, and the keys that name them."""

from collections.abc import Collection

from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.keys import Keys
from coherence.spec.model import Crossing, TrustLevel
from coherence.spec.outline import Outline
from coherence.spec.values import ARROW, bare


def read_trust_levels(outlines: Collection[Outline], entry_folder: str) -> dict[str, TrustLevel]:
    levels: dict[str, TrustLevel] = {}
    for outline in outlines:
        for bullet in outline.bullets("trust levels"):
            level = _read_level(Keys(outline, bullet, ()), levels)
            levels.setdefault(level.name, level)
        if outline.bullets("trust levels") and outline.folder != entry_folder:
            outline.report(
                outline.bullets("trust levels")[0].head.number,
                "Trust levels belong in the entry spec.",
                f"Move them to the spec in {quoted(entry_folder)}, or set `entryDir`.",
            )
    return levels


def _read_level(keys: Keys, earlier: Collection[str]) -> TrustLevel:
    head, has_marker, marker = keys.name.partition("(")
    name, outside = bare(head), marker.lower() == "outside)"
    if has_marker and not outside:
        keys.report("", f"Unknown marker {quoted('(' + marker)}.", "Write `(outside)` or nothing.")
    if not name or not keys.sentence:
        keys.report("", "This trust level lacks a name or a meaning.", "Write `- name: meaning`.")
    if name in earlier:
        keys.report("", f"The trust level {quoted(name)} is declared twice.", "Keep one of them.")
    return TrustLevel(name, keys.sentence, outside)


def declared_level(keys: Keys, key: str, name: str, levels: Collection[str]) -> bool:
    if name not in levels:
        fix = suggest(name, levels, "Declare it under `## trust levels` in the entry spec.")
        keys.report(key, f"Unknown trust level {quoted(name)}.", fix)
    return name in levels


def split_crossing(value: str) -> Crossing | None:
    sides = [bare(side) for side in ARROW.split(value)]
    return Crossing(*sides) if len(sides) == 2 and all(sides) else None


def read_crossing(keys: Keys, levels: Collection[str]) -> Crossing | None:
    if not keys["crossing"]:
        return None
    crossing = split_crossing(keys["crossing"])
    if crossing is None:
        keys.report("crossing", "A crossing joins two trust levels.", "Write `level -> level`.")
        return None
    for side in dict.fromkeys((crossing.entering, crossing.reached)):
        declared_level(keys, "crossing", side, levels)
    return crossing
