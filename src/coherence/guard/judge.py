"""Puts a shell line to every family of rules."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from coherence.guard import one_liners
from coherence.guard.families import (
    cloud,
    credentials,
    databases,
    deleting,
    downloads,
    git_discards,
    git_history,
    overwriting,
    sizes,
    system,
    unknowns,
)
from coherence.guard.matching import Table, is_rehearsal
from coherence.guard.model import ASK, Objection, Rule, objection
from coherence.guard.situation import Situation
from coherence.guard.trials import is_on_a_trial_database
from coherence.guard.written import RULES as WRITTEN
from coherence.guard.written import secrets_in_command
from coherence.shell.model import Command
from coherence.shell.script import parse
from coherence.workspace.config import GuardRule

FAMILIES = {
    "git discards": git_discards.RULES,
    "git history": git_history.RULES,
    "deleting": deleting.RULES,
    "overwriting": overwriting.RULES,
    "unknown paths": unknowns.RULES,
    "databases": databases.RULES,
    "containers and cloud": cloud.RULES,
    "system": system.RULES,
    "downloads": downloads.RULES,
    "credentials": credentials.RULES,
    "written text": WRITTEN,
    "sizes": sizes.RULES,
}
_BY_CODE = (
    deleting.objections,
    overwriting.objections,
    unknowns.objections,
    downloads.objections,
    credentials.objections,
    secrets_in_command,
    sizes.objections,
)
_MOST_PIECES, _DEEPEST = 200, 3
_GRAVE = ("rm", "git", "find", "dd", "psql", "mysql", "kubectl", "terraform", "docker", "aws")
_PIECE = re.compile(rf"(?:{'|'.join(_GRAVE)}) [^\n;&|]{{1,500}}")


def own_rules(written: Iterable[GuardRule]) -> list[Rule]:
    return [_own_rule(each) for each in written if each.command.strip()]


def _own_rule(written: GuardRule) -> Rule:
    """People write a command as they type it, with a folder before it and options in it."""
    program, *rest = written.command.split()
    verbs = [word for word in rest if not word.startswith("-")]
    options = [word.partition("=")[0].replace("|", " ") for word in rest if word.startswith("-")]
    return Rule(
        f"project.{written.id.strip() or '-'.join(written.command.split())}",
        f"break a rule of this project: {written.because}",
        written.instead or ASK,
        " ".join(["|".join(each.rpartition("/")[2] for each in program.split("|")), *verbs]),
        needs="&".join([" ".join(written.needs), *options]),
        unless=" ".join(written.unless),
    )


def judge(
    line: str, cwd: str, situation: Situation, written: tuple[GuardRule, ...] = ()
) -> Iterator[Objection]:
    """Lazily, so that the first one costs no more than it must."""
    situation.line = line[:20_000]
    yield from _line(line, cwd, situation, _table(written), 0)


def _line(
    line: str, cwd: str, situation: Situation, table: Table, depth: int, remote: bool = False
) -> Iterator[Objection]:
    script = parse(line, cwd)
    for command in script.commands:
        command = replace(command, remote=True) if remote else command
        yield from _command(command, situation, table, depth)
        situation.earlier.append(command)
    if not script.complete and depth == 0:
        for piece in _pieces(line):
            yield from _line(piece, cwd, situation, table, _DEEPEST)
    if script.exceeded:
        yield Objection(sizes.TOO_LARGE, line, script.exceeded.exceeded)


def _pieces(line: str) -> list[str]:
    """Of a line that could not be read to its end: what looks like a command, latest first."""
    found = (
        m
        for m in _PIECE.finditer(line)
        if _starts_a_command(line[max(m.start() - 9, 0) : m.start()])
    )
    return list(dict.fromkeys(reversed([match[0] for match in found])))[:_MOST_PIECES]


def _starts_a_command(before: str) -> bool:
    return before.rstrip(" \t").removesuffix("sudo").rstrip(" ")[-1:] in ("", *"\n;&|(")


def _command(
    command: Command, situation: Situation, table: Table, depth: int
) -> Iterator[Objection]:
    yield from table.objections(command, situation)
    if not is_rehearsal(command) or command.redirects:
        for family in _BY_CODE:
            yield from family(command, situation)
    if command.piped_from and _calls_itself(command):
        yield objection(system.FORK_BOMB, command)
    for deed in one_liners.deeds(command) if depth < _DEEPEST else ():
        if deed.statement and not is_on_a_trial_database(command, situation, deed.databases):
            yield objection(databases.IN_A_SCRIPT, command, deed.statement)
        elif deed.line:
            cwd = command.cwd or situation.top
            yield from _line(deed.line, cwd, situation, table, depth + 1, command.remote)


def _calls_itself(command: Command) -> bool:
    callers = [wrapper.argv for wrapper in command.wrappers[-1:]]
    return callers == [command.argv] == [source.argv for source in command.piped_from]


@lru_cache(maxsize=4)
def _table(written: tuple[GuardRule, ...]) -> Table:
    return Table([*own_rules(written), *(rule for rules in FAMILIES.values() for rule in rules)])
