"""Reads entrances: the places where work comes into a component."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.keys import Keys
from coherence.spec.model import Crossing, Entrance, Invariant, Thing
from coherence.spec.trust import declared_level
from coherence.spec.values import bare, comma_list, project_path, read_thing

_NO_CONTROL = re.compile(r"none ?(?:—|\u2013|--|-) ?([^-\s].*)", re.IGNORECASE)


def read_entrance(keys: Keys, levels: Collection[str]) -> Entrance:
    trust = bare(keys["trust"])
    return Entrance(
        component=keys.outline.folder,
        name=keys.name,
        sentence=keys.sentence,
        file=keys.outline.file,
        line=keys.line,
        handler=_read_handler(keys),
        trust=trust if trust and declared_level(keys, "trust", trust, levels) else "",
        guard=_read_guard(keys),
        uncontrolled=_read_control(keys),
    )


def _read_handler(keys: Keys) -> Thing | None:
    fix = "Write `handler: symbol`, `handler: symbol in file`, or a script's path."
    if not keys.is_written("handler"):
        keys.report("handler", f"The entrance {quoted(keys.name)} has no handler.", fix)
    if not keys["handler"]:
        return None
    handler = read_thing(keys["handler"])
    # A handler is top-level, so `Deploy.sh` is a script and not a member.
    if handler.kind in ("symbol", "module") and (handler.path or "." not in handler.name):
        return handler
    if " " not in handler.text and (script := project_path(handler.text)):
        return Thing(handler.text, "module", path=script)  # In any language: `deploy.sh`.
    keys.report("handler", f"{quoted(handler.text)} is not a symbol or a file.", fix)
    return None


def _read_guard(keys: Keys) -> Thing | None:
    if not keys["guard"]:
        return None
    guard = read_thing(keys["guard"])
    if guard.kind != "symbol":
        fix = "Write `guard: symbol` or `guard: symbol in file`."
        keys.report("guard", f"{quoted(guard.text)} is not a symbol.", fix)
        return None
    return guard


def _read_control(keys: Keys) -> str:
    if not keys["control"]:
        return ""
    if keys["guard"]:
        keys.report("control", "A guarded entrance cannot also have no control.", "Keep one line.")
    if waiver := _NO_CONTROL.fullmatch(keys["control"]):
        return waiver[1]
    fix = "Write `control: none - <reason>`, or name the check in `guard:`."
    keys.report("control", "`control:` only says why an entrance needs none.", fix)
    return ""


def with_derived_trust(keys: Keys, entrance: Entrance, crossings: list[Invariant]) -> Entrance:
    """A handler that is the chokepoint of a crossing is entered from that crossing's first side."""
    sides = {
        invariant.crossing.entering
        for invariant in crossings
        if invariant.crossing and _is_door(entrance, invariant)
    }
    if entrance.trust and sides and entrance.trust not in sides:
        keys.report(
            "trust",
            f"The handler is the chokepoint of a crossing entered from {quoted(min(sides))}, "
            f"not {quoted(entrance.trust)}.",
            "Correct the entrance's `trust:` or the invariant's `crossing:`.",
        )
    return (
        replace(entrance, trust=sides.pop()) if len(sides) == 1 and not entrance.trust else entrance
    )


def _is_door(entrance: Entrance, invariant: Invariant) -> bool:
    handler = entrance.handler
    if handler is None or invariant.chokepoint is None:
        return False
    # Without a file on both sides, a shared name proves little across components.
    return any(
        same_thing(handler, door)
        and (entrance.component == invariant.component or bool(handler.path and door.path))
        for door in invariant.chokepoint.doors
    )


def same_thing(one: Thing, other: Thing) -> bool:
    """Whether two spellings can name one thing: a file may be absent, or given by its ending."""
    short, long = sorted((one.path, other.path), key=len)
    return one.name == other.name and (not short or f"/{long}".endswith(f"/{short}"))


def read_controlled(
    keys: Keys, crossing: Crossing | None, by_name: dict[str, list[Entrance]]
) -> tuple[str, ...] | None:
    """An invariant's `entrances:`, as addresses."""
    if not keys["entrances"]:
        return None
    if keys["chokepoint"]:
        fix = "Remove it, and give each entrance a `guard:` that names the chokepoint."
        keys.report("entrances", "`entrances:` is only for invariants checked by a test.", fix)
    if not keys.is_written("crossing"):
        keys.report(
            "entrances", "`entrances:` needs a crossing.", "Add `crossing: level -> level`."
        )
    if bare(keys["entrances"]).lower() == "none":
        return ()
    found = [e for name in comma_list(keys["entrances"]) if (e := _find(keys, name, by_name))]
    for entrance in found:
        if crossing and entrance.trust not in ("", crossing.entering, crossing.reached):
            message = (
                f"{quoted(entrance.name)} has the trust {quoted(entrance.trust)}, "
                "which is on neither side of the crossing."
            )
            keys.report("entrances", message, "Correct the crossing or the entrance's `trust:`.")
    return tuple(entrance.address for entrance in found)


def _find(keys: Keys, text: str, by_name: dict[str, list[Entrance]]) -> Entrance | None:
    if text in by_name:
        found = [e for e in by_name[text] if e.component == keys.outline.folder] or by_name[text]
    else:
        name, _, folder = text.rpartition(" in ")
        found = [e for e in by_name.get(name, ()) if e.component == project_path(folder)]
    if len(found) == 1:
        return found[0]
    if found:
        fix = f"Say which, as in {quoted(f'{text} in {found[0].component}')}."
        keys.report("entrances", f"Several specs declare the entrance {quoted(text)}.", fix)
    else:
        fix = suggest(text, by_name, "Declare it under `## entrances`.")
        keys.report("entrances", f"Unknown entrance {quoted(text)}.", fix)
    return None
