"""Which of a file's top-level definitions hold something costly, and the line that shows it."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from coherence.adoption.proposals import costs
from coherence.adoption.proposals.costs import Cost
from coherence.adoption.proposals.usage import Usage, top_of_name
from coherence.code.model import DEFAULT
from coherence.code.outline import Definition, Use

_HOLDS_DATA = re.compile(r"[^=]*=\s*(?:[\[{]|new |dict\(|set\()")
# Calls that make a client or a key, as against those that use one.
_MAKES = re.compile(r"\.(?:[A-Z]\w*|create\w*|\w*(?:connect|client|maker|session|_url|engine))$")
_KEYS = frozenset({"secret", "key", "password", "token", "credentials"})
_TINY = 6
_SHORT = 40  # Lines. A longer function does more than hand out what it makes.


class Stake(Struct, frozen=True):
    cost: Cost
    shown_by: str  # The call or the words. Empty if only the name suggests it.
    file: str
    line: int
    is_handle: bool = False  # A client, a connection or a key, with which anything can be done.


def stakes_in(usage: Usage, path: str) -> dict[str, Stake]:
    """By top-level name, the costliest of each."""
    outline = usage.symbols.outline(path)
    stakes: dict[str, Stake] = {}
    for definition in outline.definitions.values():
        whole = outline.definitions.get(top_of_name(definition.name))
        if whole and whole.is_top_level and whole.kind != "type":
            found = [*_own(usage, path, definition, whole), *filter(None, [stakes.get(whole.name)])]
            if found:
                stakes[whole.name] = max(found, key=lambda s: (bool(s.shown_by), s.cost.weight))
    for variable in (each for each in outline.top_level if each.kind == "variable"):
        made = (stakes.get(use.chain) for use in variable.uses if use.role == "call")
        if (maker := next(filter(None, made), None)) and maker.shown_by:
            stakes.setdefault(variable.name, replace(maker, is_handle=True))
    return stakes


def calls_in(usage: Usage, path: str, definition: Definition) -> Iterator[tuple[Use, Stake]]:
    for use in definition.uses:
        dotted = _library_name(usage, path, use) if use.role == "call" else ""
        if dotted and (cost := costs.cost_of_call(dotted)):
            yield use, Stake(cost, dotted, path, use.line)


def spelled_in(usage: Usage, path: str, definition: Definition) -> Iterator[Stake]:
    text = usage.text_of(path, definition)
    for cost, found in costs.costs_spelled(text):
        yield Stake(cost, found[0], path, definition.line + text.count("\n", 0, found.start()))


def makes_a_client(dotted: str) -> bool:
    return _MAKES.search(f".{dotted}") is not None


def _own(usage: Usage, path: str, definition: Definition, whole: Definition) -> Iterator[Stake]:
    is_variable = definition is whole and whole.kind == "variable"
    is_short = whole.kind == "function" and whole.end_line - whole.line < _SHORT
    for use, stake in calls_in(usage, path, definition):
        is_handed_out = is_short and _is_returned(usage, path, use, usage.text_of(path, whole))
        is_handle = is_variable or (is_handed_out and makes_a_client(stake.shown_by))
        yield replace(stake, is_handle=is_handle)
    if definition is not whole:
        return
    yield from spelled_in(usage, path, whole)
    text = usage.text_of(path, whole)
    if secret := costs.SECRET_READ.search(text):
        line = whole.line + text.count("\n", 0, secret.start())
        # Code that only uses a secret is what others should call.
        is_handed_out = whole.end_line - whole.line < _TINY and whole.kind != "class"
        if is_handed_out and _KEYS.intersection(costs.words_of(whole.name)):
            yield Stake(costs.CREDENTIALS, secret[1], path, line, is_handle=True)
    holds_data = is_variable and bool(_HOLDS_DATA.match(text))
    if cost := costs.cost_by_name(whole.name, path, text, holds_data):
        yield Stake(cost, "", path, whole.line)


def _library_name(usage: Usage, path: str, use: Use) -> str:
    """`sa.create_engine` is `sqlalchemy.create_engine`. Empty for the project's own."""
    if use.chain.startswith("."):
        return ""
    if taken := usage.symbols.taken(path, use.chain, use.line):
        module = taken.imported.module.removeprefix("node:").replace("/", ".").lstrip(".")
        members = use.chain.removeprefix(taken.imported.bound).split(".")
        names = (name for name in (module, taken.imported.name, *members) if name != DEFAULT)
        return "" if taken.target else ".".join(filter(None, names))
    chain = use.chain.removeprefix("window.").removeprefix("globalThis.")
    is_own = top_of_name(chain) in usage.symbols.outline(path).definitions
    is_global = top_of_name(chain) in costs.GLOBALS and not path.endswith(".py")
    return chain if is_global and not is_own else ""


def _is_returned(usage: Usage, path: str, use: Use, text: str) -> bool:
    line = usage.lines_of(path)[use.line - 1]
    kept = re.match(r"\s*(?:(?:const|let|var) )?(\w+)[^=(]*=", line)
    pattern = rf"\b(?:return|yield) (?:[\w, ]*, )?{kept[1]}\b(?!\.)" if kept else None
    if pattern:
        return re.search(pattern, text) is not None
    return (
        re.search(rf"(?:return|=>) (?:await |new )?{re.escape(use.chain)}(?!.*\)\.)", line)
        is not None
    )
