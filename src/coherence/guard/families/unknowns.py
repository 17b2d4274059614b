"""Deletions whose reach depends on something that the line does not show."""

import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from coherence.guard.families import files
from coherence.guard.kinds import SYSTEM_FOLDERS, is_disposable
from coherence.guard.model import Objection, Rule, objection
from coherence.guard.situation import Situation
from coherence.guard.targets import DELETERS, deleted_by
from coherence.shell.model import Access, Command, Word
from coherence.shell.options import read_options

EMPTY_VARIABLE = Rule(
    "variable.empty",
    "delete far more if the variable is empty or unset",
    'write it as "${VAR:?}", which stops the command in that case',
)
FAILED_CD = Rule(
    "variable.cd",
    "delete from the wrong folder if the `cd` before it goes astray",
    'name the folder in the `rm` itself, as "${DIR:?}"/*',
)
ELSEWHERE = Rule("files.remote", "delete data on another machine", "leave it to a person")
RULES = (EMPTY_VARIABLE, FAILED_CD, ELSEWHERE)

_VARIABLE = re.compile(r"\$\{?(\w+)")
_ALWAYS_SET = frozenset({"USER", "RANDOM", "PPID", "UID"})
_EVERYTHING = frozenset({"*", "./*", ".", "./", "..", "../*", ".*"})


def objections(command: Command, situation: Situation) -> Iterator[Objection]:
    if command.program not in (*DELETERS, "find", "rsync"):
        return
    if command.remote:
        yield from _elsewhere(command)
        return
    emptied = tuple(_emptied(word, situation) for word in command.words)
    if emptied != command.words:
        certain = {access.path for access in deleted_by(command)}
        for access in deleted_by(replace(command, words=emptied)):
            if access.path not in certain and _is_disaster(access, command, situation):
                yield objection(EMPTY_VARIABLE, command, access.path)
    if not _EVERYTHING.isdisjoint(command.argv[1:]) and _cd_may_stray(command, situation):
        here = replace(command, cwd=situation.ran("cd")[-1].cwd)
        if any(files.deletion(access, here, situation) for access in deleted_by(here)):
            yield objection(FAILED_CD, command, here.cwd or "")


def _emptied(word: Word, situation: Situation) -> Word:
    if not word.if_empty or not _may_be_empty(word, situation):
        return word
    return Word(word.if_empty, pattern=word.if_empty if "*" in word.if_empty else None)


def _may_be_empty(word: Word, situation: Situation) -> bool:
    """Not if a command gives it its value, or the line has made sure of it."""
    names = set(_VARIABLE.findall(word.text))
    if word.if_empty is None or word.origins or not names or names <= _ALWAYS_SET:
        return False
    is_strict = any(
        read_options(c.words[1:]).has("-u") or "nounset" in c.argv for c in situation.ran("set")
    )
    checks = [c for name in ("[", "[[", "test") for c in situation.ran(name)]
    tested = {name for c in checks for name in _VARIABLE.findall(" ".join(c.argv))}
    sure = re.findall(
        r"\$\{(\w+):?\?|(?:\bfor|\bread(?: -r)?) (\w+)|\[\[ +!? *-\w +\"?\$\{?(\w+)", situation.line
    )
    return not is_strict and not names <= tested.union(*sure)


def _is_disaster(access: Access, command: Command, situation: Situation) -> bool:
    path = access.path.removesuffix("/*") or "/"
    if situation.is_inside(path) or access.covers(situation.top) or access.covers(situation.home):
        return files.deletion(access, command, situation) is not None
    is_wide = path == "/" or path.strip("/") in SYSTEM_FOLDERS or path == situation.home
    return is_wide or (os.path.isdir(path) and bool(files.deletion(access, command, situation)))


def _cd_may_stray(command: Command, situation: Situation) -> bool:
    moves = situation.ran("cd")[-1:]
    if not moves or len(moves[0].words) != 2:
        return False
    target = moves[0].words[1]
    if target.unknown:
        return target.if_empty == "" and _may_be_empty(target, situation)
    # After `;` the next command runs even though the `cd` failed.
    is_missing = not os.path.isdir(command.cwd or "/") and not situation.ran("mkdir")
    goes_on = re.search(rf"cd\s+\S*{re.escape(target.text[-20:])}\S*?\s*[;\n]", situation.line)
    return is_missing and bool(goes_on) and not any("-e" in c.argv for c in situation.ran("set"))


def _elsewhere(command: Command) -> Iterator[Objection]:
    given = read_options(command.words[1:])
    for word in (
        given.operands if command.program == "rm" and given.has("-r -R --recursive") else ()
    ):
        is_rooted = word.text.startswith(("/", "~", "$HOME")) and not word.text.startswith("/tmp/")
        if is_rooted and not is_disposable(word.text):
            yield objection(ELSEWHERE, command, word.text)
