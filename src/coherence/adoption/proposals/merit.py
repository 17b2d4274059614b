"""How likely it is that a door was meant as one: 1 for a wrapper that adds a check, 0 for none."""

import math
from collections.abc import Collection

from coherence.adoption.proposals.costs import (
    CREDENTIALS,
    MONEY,
    is_named_as_guard,
    safeguards_in,
    words_of,
)
from coherence.adoption.proposals.stakes import Stake
from coherence.adoption.proposals.usage import Usage, User
from coherence.code.outline import Definition
from coherence.code.targets import Target

_WEAKER = 0.6
_FOCUSED = 50  # Lines. In longer code, one costly call says little about the rest.
_FEW_METHODS = 15
_RAW = frozenset({"raw", "unsafe", "unchecked", "direct", "impl", "internal", "do"})
_SETTING_UP = frozenset({"init", "initialize", "setup", "register", "configure", "main", "start"})
_FILLERS = frozenset({"get", "set", "to", "for", "of", "from", "async", "handle", "init"})


def merit(usage: Usage, thing: Target, stake: Stake, place: Target, users: set[User]) -> float:
    """`users` are the definitions within the door, which lies at `place`."""
    using = [(path, usage.symbols.outline(path).definitions[name]) for path, name in users]
    is_checked = bool(safeguards_of(usage, users))
    found = 1.5 if stake.is_handle else 1.0 if is_checked else _WEAKER
    found *= 1 if stake.shown_by else 0.8
    if place.is_package and place.holds_file(thing.path):
        found *= _WEAKER if stake.is_handle else 0  # Most code is used only by its neighbours.
    if not thing.name:
        if not stake.is_handle and not place.is_package:
            return 0  # Most modules have one importer.
        return found * _focus(stake, len(usage.lines_of(thing.path)) / 2)
    own = usage.symbols.outline(thing.path).definitions[thing.name]
    doors = [each for _, each in using]
    if is_named_as_guard(own.name) or any(_passes_on(door, own) for door in doors):
        return 0
    if own.kind == "function" and all(door.kind == "variable" for door in doors):
        return 0  # What it makes is the thing to protect.
    if own.kind == "function" and not stake.is_handle:
        if _SETTING_UP.intersection(words_of(own.name)[:1]):
            return 0  # It runs once, so it has one caller.
        if not is_checked and safeguards_in(usage.text_of(thing.path, own)):
            return 0  # It is the door itself.
        if not is_checked and stake.cost not in (MONEY, CREDENTIALS) and not is_wrapped(own, doors):
            return 0  # A caller that adds nothing is only its first user.
        if place.path == thing.path and not is_wrapped(own, doors):
            return 0  # One step of its caller, which nobody else would reach for.
        found *= min(share_of_class(usage, user) for user in users)
    return found * _focus(stake, own.end_line - own.line + 1)


def safeguards_of(usage: Usage, users: Collection[User]) -> tuple[str, ...]:
    using = ((path, usage.symbols.outline(path).definitions[name]) for path, name in users if name)
    return safeguards_in("\n".join(usage.text_of(path, each) for path, each in using))


def share_of_class(usage: Usage, user: User) -> float:
    """Those who rely on a large class need not rely on one of its methods."""
    owner, dot, _ = user.name.partition(".")
    definitions = usage.symbols.outline(user.path).definitions.values()
    methods = sum(d.kind == "function" and d.name.startswith(owner + dot) for d in definitions)
    return min(1, _FEW_METHODS / max(methods, 1)) if dot else 1


def _focus(stake: Stake, lines: float) -> float:
    return 1 if stake.is_handle else min(1, math.sqrt(_FOCUSED / lines))


def _passes_on(user: Definition, thing: Definition) -> bool:
    """A subclass, an alias, a decorated function or a registration stands in nobody's way."""
    roles = {use.role for use in user.uses if thing.name in use.chain.split(".")}
    if user.kind == "class":
        return any(base.rpartition(".")[2] == thing.name for base in user.bases)
    is_value = roles == {"value"} and (user.kind == "variable" or thing.kind != "variable")
    return is_value or "decorator" in roles or user.kind == "alias"


def is_wrapped(thing: Definition, doors: Collection[Definition]) -> bool:
    """`_send` by `send`, or `raw_query` by anything."""
    words = set(words_of(thing.name.rpartition(".")[2])) - _FILLERS
    named_alike = (words <= set(words_of(door.name)) for door in doors)
    return bool(words & _RAW) or all(named_alike)
