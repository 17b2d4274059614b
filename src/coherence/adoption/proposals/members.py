"""Members that a class keeps to itself: a client in a field, or the raw half of a method."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from coherence.adoption.proposals.merit import is_wrapped
from coherence.adoption.proposals.stakes import Stake, calls_in, makes_a_client, spelled_in
from coherence.adoption.proposals.usage import Usage, User
from coherence.code.outline import Definition

_FIELD = re.compile(r"\s*(?:self|this)\.(\w+)[^=(]*=\s*(?:await |new )?([\w.]+)")


class Kept(NamedTuple):
    name: str  # `Class.member`.
    stake: Stake
    doors: set[User]


def kept_members(usage: Usage, path: str) -> Iterator[Kept]:
    """Whether other code reaches them takes types to tell, so it is left to the check."""
    definitions = usage.symbols.outline(path).definitions
    for method in (each for each in definitions.values() if each.kind == "function"):
        owner, _, word = method.name.rpartition(".")
        whole = definitions.get(owner)
        if not whole or whole.kind != "class" or not whole.is_top_level or owner[0] == "_":
            continue
        calls = list(calls_in(usage, path, method))
        for use, stake in calls:
            field = _FIELD.match(usage.lines_of(path)[use.line - 1])
            is_kept = field and field[2] == use.chain and makes_a_client(stake.shown_by)
            if field and is_kept and not _is_sealed(usage, path, whole, field[1]):
                handle = replace(stake, is_handle=True)
                yield Kept(f"{owner}.{field[1]}", handle, {User(path, owner)})
        stakes = [*(stake for _, stake in calls), *spelled_in(usage, path, method)]
        if stakes and re.match("_[^_]", word) and not _is_sealed(usage, path, whole, word):
            users = [
                each
                for each in definitions.values()
                if each is not method and any(use.chain == method.name for use in each.uses)
            ]
            if users and is_wrapped(method, users):
                yield Kept(method.name, stakes[0], {User(path, each.name) for each in users})


def _is_sealed(usage: Usage, path: str, owner: Definition, word: str) -> bool:
    """The compiler already keeps others out."""
    form = rf"\b(?:private|protected) (?:\w+ )*{word}\b"
    return not path.endswith(".py") and bool(re.search(form, usage.text_of(path, owner)))
