"""Names, trusts, groups and orders entrances, so that hundreds read as a few dozen lines."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from coherence.code.import_model import is_aside
from coherence.structure.detect.model import Before, Detected

_LARGEST_GROUP = 24
_SMALLEST_GROUP = 3
_TRUST_OF_KIND = {"tool": "agent", "task": "worker", "command": "operator"}
_WEIGHT_OF_TRUST = {"public": 8, "agent": 6, "user": 4, "worker": 2, "operator": 1}
_READING = ("GET", "HEAD", "OPTIONS")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
# Matched against the words of a name.
_CHECKS = re.compile(
    r"\b(?:auth(?:enticated?|ori[sz]ed?|n|z)?|\w*jwt|bearer|permissions?|superuser|protect(?:ed)?"
    r"|(?:login|staff|member|admin|role|token|key|user|session) required|(?:logged|signed) in"
    r"|(?:admin|staff|member|user|authed)s? only"
    r"|(?:current|active|admin|with) (?:\w+ )?user|passes test|is admin|api key"
    r"|(?:requires?|verify|ensure|check|validate) (?:\w+ )?"
    r"(?:user|admin|role|login|token|session|sudo|scope))\b"
)
_LENIENT = re.compile(
    r"\b(?:optional\w*|csrf|try|maybe|not|no|skip|exempt|limit\w*"
    r"|allow any|read only|or none|form|soft|set|remove|clear|provider)\b"
)


def arranged(found: Iterable[Detected]) -> tuple[Detected, ...]:
    distinct: dict[object, Detected] = {}
    for entrance in found:
        distinct.setdefault((entrance.name, entrance.handler), entrance)
    entrances = [replace(e, trust=_trust(e)) for e in _named_apart(list(distinct.values()))]
    groups: dict[str, list[Detected]] = defaultdict(list)
    for group, members in _grouped(entrances):
        groups[group] += (replace(member, group=group) for member in members)
    for members in groups.values():
        members.sort(key=lambda e: (-weight(e), e.url, e.name))
    order = sorted(groups, key=lambda g: (-weight(groups[g][0]), -sum(map(weight, groups[g])), g))
    return tuple(entrance for group in order for entrance in groups[group])


def weight(entrance: Detected) -> float:
    """How much it is worth a look: more if strangers can call it, and if it changes things."""
    changes = not all(method in _READING for method in entrance.method.split("|"))
    is_marginal = is_aside(entrance.file) or not entrance.handler.file
    return _WEIGHT_OF_TRUST[entrance.trust] * (1.5 if changes else 1) / (16 if is_marginal else 1)


def is_check(before: Before) -> bool:
    """Whether its name says that it turns strangers away. A guess, for suggestions only."""
    name = before.symbol.name if before.symbol.file else before.symbol.name.rpartition(".")[2]
    return before.via != "layout" and names_a_check(name)


def names_a_check(name: str) -> bool:
    words = " ".join(_WORD.findall(name)).lower()
    return bool(_CHECKS.search(words)) and not _LENIENT.search(words)


def _trust(entrance: Detected) -> str:
    if entrance.kind in _TRUST_OF_KIND:
        return _TRUST_OF_KIND[entrance.kind]
    return "user" if any(map(is_check, entrance.before)) else "public"


def _named_apart(entrances: list[Detected]) -> Iterator[Detected]:
    """Without the colon that ends a bullet's name, or the comma that ends an item of a list."""
    names = [re.sub(r"[:,\s]+", " ", entrance.name).strip() for entrance in entrances]
    marks = [(e.handler.name or e.file, e.file, f"line {e.line}") for e in entrances]
    for details in zip(*marks, strict=True):
        counts = Counter(names)
        alike = Counter(zip(names, details, strict=True))
        names = [
            f"{name} ({re.sub('[:,]', ' ', told)})" if alike[name, told] < counts[name] else name
            for name, told in zip(names, details, strict=True)
        ]
    return (replace(e, name=name) for e, name in zip(entrances, names, strict=True))


def _grouped(entrances: list[Detected]) -> Iterator[tuple[str, list[Detected]]]:
    for kind, suffix in (("route", ""), ("page", " pages")):
        served = [entrance for entrance in entrances if entrance.kind == kind]
        yield from ((name + suffix, members) for name, members in _by_path(served, []))
    words = Counter(e.name.split()[0] for e in entrances if e.kind == "command")
    for entrance in entrances:
        if entrance.kind == "command":
            program = entrance.name.split()[0]
            yield f"{program} commands" if words[program] > 1 else "commands", [entrance]
        elif not entrance.url:
            yield f"{entrance.kind}s in {posixpath.dirname(entrance.file) or '.'}", [entrance]


def _by_path(entrances: list[Detected], shared: list[str]) -> Iterator[tuple[str, list[Detected]]]:
    """Splits at the next word of the path, where several share it, until each group is short."""
    below: dict[str, list[Detected]] = defaultdict(list)
    for entrance in entrances:
        below["".join(_words(entrance)[len(shared) :][:1])].append(entrance)
    is_stem = len(below) == 1 or not shared or bool(re.fullmatch(r"api|v\d+", shared[-1]))
    rest = []
    for word, members in below.items():
        is_worth_it = len(members) >= _SMALLEST_GROUP
        if word and is_worth_it and (is_stem or len(entrances) > _LARGEST_GROUP):
            yield from _by_path(members, [*shared, word])
        else:
            rest += members
    if rest:
        yield "/" + "/".join(shared), rest


def _words(entrance: Detected) -> list[str]:
    return [segment for segment in entrance.url.split("/") if segment and "{" not in segment]
