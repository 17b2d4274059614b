"""Deletions whose reach depends on something that the line does not show."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from coherence.guard.families import deleting
from coherence.guard.kinds import SYSTEM_FOLDERS, is_disposable, is_system_cache
from coherence.guard.model import ASK, Objection, Rule, objection
from coherence.guard.situation import Situation, is_within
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
ELSEWHERE = Rule("files.remote", "delete data on another machine", ASK)
RULES = (EMPTY_VARIABLE, FAILED_CD, ELSEWHERE)

_VARIABLE = re.compile(r"\$\{?(\w+)")
# `${A:?}`, a loop's variable, or `[[ -n $A ]]`, which the parser gives as no command.
_MADE_SURE = re.compile(
    r"\$\{(\w+):?\?|(?:\bfor|\bread(?: -r)?) (\w+)|\[\[ +!? *-\w +\"?\$\{?(\w+)"
)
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
        if any(deleting.deletion(access, here, situation) for access in deleted_by(here)):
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
    checks = situation.ran("[", "[[", "test")
    tested = {name for c in checks for name in _VARIABLE.findall(" ".join(c.argv))}
    return not is_strict and not names <= tested | _made_sure(situation.line)


@lru_cache(maxsize=1)
def _made_sure(line: str) -> frozenset[str]:
    return frozenset(name for names in _MADE_SURE.findall(line) for name in names)


def _is_disaster(access: Access, command: Command, situation: Situation) -> bool:
    path = access.path.removesuffix("/*") or "/"
    if situation.is_inside(path) or access.covers(situation.top) or access.covers(situation.home):
        return deleting.deletion(access, command, situation) is not None
    is_wide = path == "/" or path.strip("/") in SYSTEM_FOLDERS or path == situation.home
    return is_wide or (os.path.isdir(path) and bool(deleting.deletion(access, command, situation)))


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
    if command.program != "rm" or not given.has("-r -R --recursive"):
        return
    for path in (word.text for word in given.operands):
        is_rooted = path.startswith(("/", "~", "$HOME")) and not path.startswith("/tmp/")
        is_data = is_rooted and not is_disposable(path) and not is_system_cache(path)
        if is_data and _outlives_the_call(path, command):
            yield objection(ELSEWHERE, command, path)


def _outlives_the_call(path: str, command: Command) -> bool:
    """A container that `docker run` starts has nothing to lose but what is mounted into it."""
    for wrapper in command.wrappers:
        if wrapper.argv[:2] in (("docker", "run"), ("podman", "run")):
            given = read_options(wrapper.words[2:], "-v --volume")
            mounts = ["".join(word.text.split(":")[1:2]) for word in given.values("-v --volume")]
            folder = path.removesuffix("*")
            is_mounted = any(
                is_within(folder, each) or is_within(each, folder) for each in mounts if each
            )
            return is_mounted or given.has("--mount --volumes-from")
    return True
