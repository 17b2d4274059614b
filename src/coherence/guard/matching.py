"""Fits a command to the rules that name its program."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from coherence.guard.model import Call, Objection, Rule, objection
from coherence.guard.situation import Situation
from coherence.shell.git import read_git
from coherence.shell.model import Command, Word
from coherence.shell.options import Arguments, read_options
from coherence.shell.wrappers import PYTHON

# They run the script or package that follows.
_LAUNCHERS = frozenset({"php", "node", "yarn", "pnpm", "bun", "ruby"})
_REHEARSALS = ("--dry-run", "--dryrun", "--help", "--what-if", "--pretend")
_MOST_WORDS = 200

Verbs = tuple[tuple[str, ...], ...]


class Table:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._exact: dict[str, list[tuple[Verbs, Rule]]] = defaultdict(list)
        for rule in rules:
            for form in filter(str.strip, rule.when.split(",")):
                programs, *verbs = (tuple(word.split("|")) for word in form.split())
                for program in programs:
                    self._exact[program].append((tuple(verbs), rule))

    def objections(self, command: Command, situation: Situation) -> Iterator[Objection]:
        for program, words, cwd in _readings(command):
            # `mkfs.ext4` is `mkfs`.
            rows = self._exact.get(program) or self._exact.get(program.partition(".")[0] + ".*")
            for verbs, rule in rows if rows and not is_rehearsal(command) else ():
                given = _after(verbs, words, rule)
                if given is not None and _has_options(given, rule, program == "git"):
                    call = Call(command, given, cwd, situation)
                    if stake := rule.probe(call) if rule.probe else True:
                        yield objection(rule, command, "" if stake is True else stake)


def is_rehearsal(command: Command) -> bool:
    said = command.argv[1:]
    options = said[: said.index("--")] if "--" in said else said
    return "help" in (*said[:1], *said[-1:] * (command.program == "aws")) or any(
        name in _REHEARSALS and value not in ("none", "false")
        for name, _, value in (text.partition("=") for text in options)
    )


def _readings(command: Command) -> Iterator[tuple[str, Sequence[Word], str | None]]:
    program, words = command.program, command.words[1:]
    if program == "git":
        verb, arguments, cwd = read_git(command)
        yield program, [Word(verb), *arguments], cwd
        return
    yield program, words, command.cwd
    if program in _LAUNCHERS or PYTHON.fullmatch(program):
        rest = read_options(words, "-W -X -F --filter --cwd -C", in_order=True).operands
        rest = rest[1:] if rest and rest[0].text == "run" else rest
        if rest:
            yield rest[0].text.rpartition("/")[2], rest[1:], command.cwd


def _after(verbs: Verbs, words: Sequence[Word], rule: Rule) -> Arguments | None:
    """The options, and the operands that follow the verbs."""
    options, operands = read_options(words, rule.valued)
    # Nobody lists every option of kubectl, so the word after one may be its value.
    values = {id(b) for a, b in pairwise(words[:_MOST_WORDS]) if _may_take(a)}
    at, skips_any = 0, False
    for choices in verbs:
        if choices == ("...",):
            skips_any = True
            continue
        while at < len(operands) and not any(fnmatchcase(operands[at].text, c) for c in choices):
            if at > _MOST_WORDS or not (skips_any or id(operands[at]) in values):
                return None
            at += 1
        if at == len(operands):
            return None
        at, skips_any = at + 1, False
    whole = [(word.text, Word("")) for word in words if _is_long_with_one_dash(word.text)]
    return Arguments([*options, *whole], operands[at:])


def _may_take(word: Word) -> bool:
    return word.text.startswith("-") and "=" not in word.text


def _is_long_with_one_dash(text: str) -> bool:
    return len(text) > 3 and text[0] == "-" and text[1] != "-"


def _has_options(given: Arguments, rule: Rule, may_abbreviate: bool) -> bool:
    def is_given(wanted: str) -> bool:
        short = (name for name, _ in given.options if may_abbreviate and len(name) > 4)
        return given.has(wanted) or any(w.startswith(s) for s in short for w in wanted.split())

    return all(map(is_given, filter(None, rule.needs.split("&")))) and not given.has(rule.unless)
