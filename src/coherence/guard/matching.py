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
_REHEARSALS = ("--dry-run", "--dry_run", "--dryrun", "--help", "--what-if", "--pretend")
# Elsewhere these options mean other things.
_SHORT_REHEARSALS = {
    **dict.fromkeys(("zfs", "rclone", "s3cmd"), "-n"),
    **dict.fromkeys(("lvremove", "vgremove", "pvremove"), "-t --test"),
    "sgdisk": "-P",
    "sfdisk": "-n --no-act",
}
_MOST_WORDS = 200

Verbs = tuple[tuple[str, ...], ...]


class Table:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rows: dict[str, list[tuple[Verbs, Rule]]] = defaultdict(list)
        for rule in rules:
            for form in filter(str.strip, rule.when.split(",")):
                programs, *verbs = (tuple(word.split("|")) for word in form.split())
                for program in programs:
                    self._rows[program].append((tuple(verbs), rule))

    def objections(self, command: Command, situation: Situation) -> Iterator[Objection]:
        for program, words, cwd in _readings(command):
            # `mkfs.ext4` is `mkfs`.
            rows = self._rows.get(program) or self._rows.get(program.partition(".")[0] + ".*")
            if not rows or is_rehearsal(command):
                continue
            for verbs, rule in rows:
                given = _after(verbs, words, rule)
                if given is None or not _has_options(given, rule, may_abbreviate=program == "git"):
                    continue
                call = Call(command, given, cwd, situation)
                if not _stays_in_scratch(call, rule) and (stake := _stake(call, rule)):
                    yield objection(rule, command, "" if stake is True else stake)


def _stake(call: Call, rule: Rule) -> bool | str:
    return rule.probe(call) if rule.probe else True


def _stays_in_scratch(call: Call, rule: Rule) -> bool:
    """A clone in the temporary folder could be deleted whole. Only a push reaches out of it."""
    is_local = rule.id.startswith("git.") and rule.when != "git push"
    return is_local and (_is_in_a_new_folder(call) or call.situation.is_a_scratch_clone(call.cwd))


def _is_in_a_new_folder(call: Call) -> bool:
    """Led there by `mktemp`, through `git -C` or the last `cd`."""
    if call.cwd or call.situation.ran_git("worktree"):
        return False
    folders = [b for a, b in pairwise(call.command.words[:_MOST_WORDS]) if a.text == "-C"]
    folders = folders or [move.words[-1] for move in call.situation.ran("cd", "pushd")[-1:]]
    return any(origin.program == "mktemp" for word in folders for origin in word.origins)


def is_rehearsal(command: Command) -> bool:
    said = command.argv[1:]
    options = said[: said.index("--")] if "--" in said else said
    # `aws` takes its `help` last.
    is_inert = said[:1] == ("help",) or (command.program == "aws" and said[-1:] == ("help",))
    if short := _SHORT_REHEARSALS.get(command.program):
        is_inert |= read_options(command.words[1:_MOST_WORDS]).has(short)
    return is_inert or any(
        name in _REHEARSALS and value not in ("none", "false")
        for name, _, value in (text.lower().partition("=") for text in options)
    )


def _readings(command: Command) -> Iterator[tuple[str, Sequence[Word], str | None]]:
    """Each program that it can be taken for, with its arguments and its folder."""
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
    values = {id(b) for a, b in pairwise(words) if _may_take(a)}
    at, skips_any = 0, False
    for choices in verbs:
        if choices == ("...",):
            skips_any = True
            continue
        while at < len(operands) and not any(fnmatchcase(operands[at].text, c) for c in choices):
            if not (skips_any or id(operands[at]) in values):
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
