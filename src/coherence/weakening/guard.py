"""Calls that the guard now lets through.

Imaginary commands are put to the project's rules on both sides, so that rules can be split,
joined or reordered freely.
"""

import shlex
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from coherence.guard import permissions
from coherence.guard.judge import own_rules
from coherence.guard.matching import Table
from coherence.guard.model import Rule
from coherence.guard.situation import Situation
from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakening
from coherence.shell.script import parse
from coherence.weakening.comparison import Comparison
from coherence.weakening.settings import in_config
from coherence.workspace.config import Permission, config_problem
from coherence.workspace.root import CONFIG_NAME

_ANY = "\ue000"  # A word that no rule spells.


def guard_weakenings(comparison: Comparison) -> Iterator[Weakening]:
    was, now = comparison.before.config.guard, comparison.after.config.guard
    if comparison.after.registry:  # Only the registry's guard applies.
        return
    for each in now.allow:
        if not any(permissions.includes(old, each) for old in was.allow):
            yield exception(comparison.project.root, each)
    present, root = own_rules(now.rules), str(comparison.project.root)
    excuses = sorted({option for rule in present for option in rule.unless.split()})
    table = Table(present)
    for rule in own_rules(each for each in was.rules if each not in now.rules):
        own = Table([rule])
        tried = (line for line in _commands(rule, excuses) if _refuses(own, line, root))
        lost = sorted(line for line in tried if not _refuses(table, line, root))
        # `make deploy -n` says nothing more once `make deploy` is lost.
        lost = [line for line in dict.fromkeys(lost) if line[:-1] not in lost]
        if lost:
            lines = [" ".join(line).replace(_ANY, "*") for line in lost]
            sentence = f"`guard.rules` no longer refuses {quoted(', '.join(lines))}."
            yield in_config(comparison, "guard rule", ("guard", "rules"), sentence, lines)


def exception(root: Path, permission: Permission) -> Weakening:
    key = "guard", "allow"
    return Weakening(
        id=permissions.id_of(permission),
        kind="exception",
        file=CONFIG_NAME,
        line=config_problem(root, key, "", "").line,
        sentence=f"A new exception lets agents run {permissions.described(permission)}.",
        subject=".".join(key),
    )


def _commands(rule: Rule, excuses: list[str]) -> Iterator[tuple[str, ...]]:
    """One for each way to fit the rule, alone and with each option that may now excuse it."""
    needs = [group.split() for group in rule.needs.split("&") if group.strip()]
    for form in filter(str.strip, rule.when.split(",")):
        choices = (["", "*"] if word == "..." else word.split("|") for word in form.split())
        for words in product(*choices, *needs, ["", *excuses]):
            yield tuple(_fitting(word) for word in words if word)


def _fitting(pattern: str) -> str:
    """A word that the pattern matches. A set in brackets gives its first character."""
    head, _, rest = pattern.partition("[")
    inside, closed, tail = rest.partition("]")
    if closed:
        return _fitting(head + ("?" if inside.startswith("!") else inside[:1]) + tail)
    return pattern.replace("*", _ANY).replace("?", _ANY)


def _refuses(table: Table, words: tuple[str, ...], root: str) -> bool:
    situation = Situation(root, lambda path: None)
    commands = parse(shlex.join(words), root).commands
    return any(any(table.objections(command, situation)) for command in commands)
