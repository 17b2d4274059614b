"""The ways in which a lexicon changes. Each works on the file's own JSON, and keeps the rest."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Literal

import msgspec
from msgspec import Struct

from coherence.lexicon.model import Concept, Rejected
from coherence.lexicon.words import words_of
from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest

Action = Literal["declare", "define", "alias", "reject", "rename", "retire", "lift"]
Json = dict[str, Any]


class Change(Struct, frozen=True, omit_defaults=True):
    action: Action
    name: str
    value: str = ""
    because: str = ""
    definition: str = ""
    entry: Json = {}
    qualify: bool = False  # A rename that leaves the old name allowed.
    drop: tuple[str, ...] = ()


def amended(document: Json, change: Change) -> Json:
    document = deepcopy(document)
    document = {
        "concepts" if k == _key(document, "concepts") else k: v for k, v in document.items()
    }
    document.setdefault("concepts", [])
    if not words_of(change.name):
        raise InputError("The concept's name holds no word. Give one.")
    if change.action in ("alias", "reject", "rename") and not words_of(change.value):
        raise InputError(f"Give the name to {change.action} after the concept's.")
    _ACTIONS[change.action](document, change)
    return document


def needs_a_person(document: Json, change: Change) -> bool:
    """For what takes a name away from those who use it, or gives a rejected one back."""
    if change.action in ("rename", "retire", "lift") or change.drop or change.entry:
        return change.action != "declare"
    return change.action == "reject" and _holder(document, change.value) is not None


def _declare(document: Json, change: Change) -> None:
    _require_free(document, change.name)
    concept = {"definition": change.definition or change.value} | change.entry
    if not str(concept["definition"]).strip():
        raise InputError("A concept needs a definition. Give --definition.")
    document["concepts"].append(_checked({"name": change.name} | concept | {"name": change.name}))


def _define(document: Json, change: Change) -> None:
    concept, definition = _concept(document, change.name), change.definition or change.value
    if {"name", "provenance"} & change.entry.keys():
        raise InputError("--entry cannot change `name` or `provenance`. Use `rename` for the name.")
    concept |= change.entry | ({_key(concept, "definition"): definition} if definition else {})
    for field, _, key in (path.partition(".") for path in change.drop):
        held = concept.get(field) if field in ("properties", "detail") else None
        if not isinstance(held, dict) or key not in held:
            raise InputError(f"{quoted(change.name)} has no {quoted(f'{field}.{key}')} to drop.")
        del held[key]
    _checked(concept)


def _alias(document: Json, change: Change) -> None:
    _require_free(document, change.value)
    _list(_concept(document, change.name), "aliases").append(change.value)


def _reject(document: Json, change: Change) -> None:
    concept, words = _concept(document, change.name), words_of(change.value)
    if not change.because:
        raise InputError("Agents are told why a name was rejected. Give --because.")
    if words == words_of(change.name):
        raise InputError("That is the concept's own name. Use `rename`.")
    if any(words_of(_text(each)) == words for each in _list(concept, "rejected")):
        raise InputError(f"{quoted(change.name)} rejects {quoted(change.value)} already.")
    _remove(concept, "aliases", change.value)
    _list(concept, "rejected").append({"alternative": change.value, "because": change.because})


def _rename(document: Json, change: Change) -> None:
    concept = _concept(document, change.name)
    _remove(concept, "aliases", change.value)
    _remove(concept, "rejected", change.value)
    _require_free(document, change.value)
    old, concept[_key(concept, "name")] = concept[_key(concept, "name")], change.value
    for other in document["concepts"]:
        for field in ("related", "not_to_be_confused_with"):
            if _remove(other, field, old):
                _list(other, field).append(change.value)
    if not change.qualify:
        because = change.because or f"renamed to {change.value}"
        _list(concept, "rejected").append({"alternative": old, "because": because})


def _retire(document: Json, change: Change) -> None:
    """Its name, and those that it rejected, stay rejected."""
    concept = _concept(document, change.name)
    document["concepts"].remove(concept)
    for other in document["concepts"]:
        _remove(other, "related", change.name)
        _remove(other, "not_to_be_confused_with", change.name)
    retired = {"alternative": change.name, "because": change.because or "the concept was retired"}
    _list(document, "rejected").extend([retired, *_list(concept, "rejected")])


def _lift(document: Json, change: Change) -> None:
    """With one name, lifts a rejection that belongs to no concept."""
    holder = _concept(document, change.name) if change.value else document
    if not _remove(holder, "rejected", change.value or change.name):
        raise InputError(f"{quoted(change.value or change.name)} is not rejected there.")


_ACTIONS: dict[Action, Callable[[Json, Change], None]] = {
    "declare": _declare,
    "define": _define,
    "alias": _alias,
    "reject": _reject,
    "rename": _rename,
    "retire": _retire,
    "lift": _lift,
}


def _key(holder: Json, field: str) -> str:
    """As the file spells it."""
    return next((key for key in holder if key.strip().lower() == field), field)


def _list(holder: Json, field: str) -> list[Any]:
    found: list[Any] = holder.setdefault(_key(holder, field), [])
    return found


def _text(entry: str | Json) -> str:
    if isinstance(entry, str):
        return entry
    return msgspec.convert({key.strip().lower(): v for key, v in entry.items()}, Rejected).text


def _remove(holder: Json, field: str, name: str) -> bool:
    before = holder.get(_key(holder, field), [])
    kept = [each for each in before if words_of(_text(each)) != words_of(name)]
    if was_there := len(kept) < len(before):
        before[:] = kept
    return was_there


def _names(concept: Json) -> list[str]:
    return [concept[_key(concept, "name")], *concept.get(_key(concept, "aliases"), [])]


def _holder(document: Json, name: str) -> Json | None:
    concepts = document.get(_key(document, "concepts"), [])
    return next((c for c in concepts if words_of(name) in map(words_of, _names(c))), None)


def _concept(document: Json, name: str) -> Json:
    concepts: list[Json] = document["concepts"]
    for concept in concepts:
        if words_of(_names(concept)[0]) == words_of(name):
            return concept
    hint = suggest(name, [_names(c)[0] for c in document["concepts"]], "Declare it first.")
    raise InputError(f"No concept is named {quoted(name)}. {hint}")


def _require_free(document: Json, name: str) -> None:
    if holder := _holder(document, name):
        raise InputError(f"{quoted(name)} already names the concept {quoted(_names(holder)[0])}.")
    for each in (document, *document["concepts"]):
        if words_of(name) in (words_of(_text(r)) for r in each.get(_key(each, "rejected"), [])):
            raise InputError(f"{quoted(name)} is a rejected name. A person can `lift` that first.")


def _checked(concept: Json) -> Json:
    try:
        msgspec.convert(concept, Concept)
    except msgspec.ValidationError as error:
        raise InputError(f"--entry does not describe a concept: {error}.") from error
    return concept
