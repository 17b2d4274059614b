"""Puts the rules to a source file. A word search picks the few places worth parsing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation
from tree_sitter import Node

from coherence.code.document import WORD_BYTES, find_word, is_field, parts
from coherence.code.language import Language
from coherence.trust.bindings import Bindings
from coherence.trust.rules.model import Call, Rule, Setting
from coherence.trust.rules.table import RULES
from coherence.trust.sites import Site
from coherence.trust.values import CALLS, MEMBERS, Values, arguments, callee

_OPENS_CALL = re.compile(rb"\s*(?:\?\.)?[(<]")
_GIVES = r"""["'\]]{0,2}(?:(?:\s*:[^=\n]{1,40})?\s*\+?=(?![=>])|\s*:|(?<=return))[\s(]*"""
_IMPORTED_AS = re.compile(rb"\s+as\s+([\w$]+)")
_TAKEN_AS = re.compile(rb"\s*:\s*([\w$]+)(?=\s*[,}])")
_ALIAS_BEFORE = re.compile(rb"([\w$]+) *= *(?:[\w.]*promisify\()?(?:require\(\S+\)|[\w$.])*\Z")
_ENDS_VALUE = re.compile(rb"\)?[ \t]*(?:[;#\r\n]|//|\Z)")
_KEYED = {  # The fields of the key and of the value.
    "keyword_argument": ("name", "value"),
    "pair": ("key", "value"),
    "assignment": ("left", "right"),
    "assignment_expression": ("left", "right"),
    "augmented_assignment_expression": ("left", "right"),
    "variable_declarator": ("name", "value"),
    "public_field_definition": ("name", "value"),
}
_BETWEEN_SETTING_AND_CALL = ("object", "dictionary", "pair", "keyword_argument")


class Match(NamedTuple):
    rule: Rule
    start: int
    end: int
    statement: int  # Where the statement that holds it starts.
    hidden: tuple[int, int] | None = None  # A credential, never to be shown.


class _Lead(NamedTuple):
    """One name of one pattern of one rule."""

    rank: int
    rule: Rule
    pattern: Call | Setting
    name: str
    needs: frozenset[bytes]


class _Index:
    def __init__(self, language: str) -> None:
        self.leads: dict[bytes, list[_Lead]] = defaultdict(list)
        for rank, rule in enumerate(RULES):
            for pattern in rule.python if language == "python" else rule.script:
                for name in pattern.names.split():
                    owner, _, word = name.lstrip("*").rpartition(".")
                    needs = pattern.needs or re.split(r"\W", owner.lstrip("@"))[0]
                    lead = _Lead(rank, rule, pattern, name, frozenset(needs.encode().split()))
                    self.leads[word.encode()].append(lead)
        self.words = list(self.leads)
        self.search = BytesAhoCorasick(self.words, implementation=Implementation.DFA)


_index = cache(_Index)


def matches(language: Language, path: str, text: bytes) -> Iterator[Match]:
    """At each place, the first rule of the table that fits."""
    if not (places := _places(_index(language.name), text)):
        return
    values = Values(Bindings(language, path, text, places))
    for offset, leads in places.items():
        lineage = values.bindings.document.at(offset)
        call, setting = _call_at(values, lineage), _setting_at(values, lineage)
        for lead in sorted(leads, key=lambda lead: lead.rank):
            site = call if isinstance(lead.pattern, Call) else setting
            if site and _fits(lead, site) and all(test(site) for test in lead.pattern.when):
                statement = next(n for n in lineage if n.parent is None or _is_statement(n))
                secret = site.argument((-1,) if site is setting else (1, "key"))
                hidden = secret.byte_range if secret and lead.rule.cwe in (321, 798) else None
                yield Match(lead.rule, offset, site.node.end_byte, statement.start_byte, hidden)
                break


def _places(index: _Index, text: bytes) -> dict[int, list[_Lead]]:
    places: dict[int, list[_Lead]] = defaultdict(list)
    spelled = cache(text.__contains__)
    possible: dict[int, list[_Lead]] = {}
    aliases: set[tuple[bytes, int]] = set()
    for row, start, end in index.search.find_matches_as_indexes(text, overlapping=True):
        if end < len(text) and text[end] in WORD_BYTES:
            continue
        if row not in possible:
            leads = index.leads[index.words[row]]
            possible[row] = [n for n in leads if not n.needs or any(map(spelled, n.needs))]
        is_whole = not start or text[start - 1] not in WORD_BYTES
        for lead in possible[row]:
            if isinstance(lead.pattern, Setting):
                is_key = is_whole or lead.name.startswith("*")
                if is_key and _compiled(_GIVES + f"(?:{lead.pattern.value})").match(text, end):
                    places[start].append(lead)
            elif is_whole and _OPENS_CALL.match(text, end):
                places[start].append(lead)
            elif is_whole and (alias := _alias(text, start, end, lead)):
                aliases.add((alias, row))
    for alias, row in aliases:
        for start in find_word(text, alias):
            if _OPENS_CALL.match(text, start + len(alias)):
                places[start] += [n for n in possible[row] if isinstance(n.pattern, Call)]
    return places


def _alias(text: bytes, start: int, end: int, lead: _Lead) -> bytes | None:
    if found := _IMPORTED_AS.match(text, end):
        return found[1]
    if lead.name.startswith("*"):  # Methods' names are too common to follow further.
        return None
    line = max(text.rfind(b"\n", 0, start), start - 200, 0)
    is_value = _ENDS_VALUE.match(text, end)
    found = _ALIAS_BEFORE.search(text, line, start) if is_value else _TAKEN_AS.match(text, end)
    return found[1] if found else None


def _fits(lead: _Lead, site: Site) -> bool:
    if isinstance(lead.pattern, Setting):
        return True
    if lead.name.startswith("*"):
        return f".{site.name}".endswith(lead.name[1:])
    module, _, word = lead.name.rpartition(".")
    is_wildcard = site.name == word and f"{module}.*" in site.values.bindings.imports
    return site.name == lead.name or is_wildcard


def _call_at(values: Values, lineage: list[Node]) -> Site | None:
    node, parent, above = lineage[:3]
    if parent.type in MEMBERS and is_field(parent, MEMBERS[parent.type], node):
        node, parent = parent, above
    if parent.type == "await_expression":  # As `await f<T>(x)` is parsed.
        node, parent = parent, parent.parent or parent
    if parent.type not in CALLS or callee(parent) != node:
        return None
    return Site(values, parent, values.name(node), arguments(parent))


def _setting_at(values: Values, lineage: list[Node]) -> Site | None:
    if lineage[0].type == "return":
        return Site(values, lineage[1], "", parts(lineage[1]))
    # The key may be a name, a string, a member or a subscript.
    depth = next((n for n, node in enumerate(lineage[1:5], 1) if node.type in _KEYED), 0)
    if not depth or lineage[0].type == "comment":
        return None
    target, node = lineage[depth - 1 : depth + 1]
    key, value = _KEYED[node.type]
    if not is_field(node, key, target) or not (given := node.child_by_field_name(value)):
        return None
    if node.type not in _BETWEEN_SETTING_AND_CALL:
        return Site(values, node, values.name(target), [given])
    holders = (each for each in lineage[depth:] if each.type not in _BETWEEN_SETTING_AND_CALL)
    is_given = next(holders).type in ("arguments", "argument_list")
    return Site(values, node, values.name(callee(next(holders))) if is_given else "", [given])


def _is_statement(node: Node) -> bool:
    return node.type.endswith(("_statement", "_declaration", "_definition"))


@cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())
