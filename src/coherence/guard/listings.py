"""The files that a word stands for, where a listing or an extended glob supplies them."""

import glob
import os
import re
from fnmatch import fnmatchcase

from coherence.shell.find import FD, read_fd
from coherence.shell.model import Command, Word, absolute, joined
from coherence.shell.options import read_options

WHOLE_EXPANSION = re.compile(r"\{\}|\$\w+|\$\{\w+\}|\$\(.*\)|`.*`", re.DOTALL)
_PLAIN_PATTERN = re.compile(r"(\^?)((?:\.\*|[\w.-]|\\\.)*+)(\$?)")
_KEEP_EVERY_LINE = frozenset({"sort", "uniq", "tr", "cat", "tee"})
_PICKS_A_COLUMN = re.compile(r"cut .*|awk +\{ *print +\$\w+ *\}|sed s/\^\.+ ?//")
_PICKS_A_STATE = re.compile(r"grep (?:-\w+ )?\^?\\?\?\\?\? ?|awk /\^?\\\?\\\?/.*")
_EXTENDED_GLOB = re.compile(r"([^$`(]*/)?([^$`(/]*)([!@+])\(([^$`()/]+)\)([^$`(/]*)")
_MOST_GLOBS = 20
_EVERY_FILE = Word("**", pattern="**/*")


def listed_by(word: Word, command: Command) -> list[Word]:
    """`ls | xargs rm` is `rm *`. A filter that cannot be worked out leaves the word unknown."""
    if not word.unknown:
        return [word]
    if not word.origins:
        return _extended_glob(word, command.cwd)
    stages = [each for each in _pipeline(word.origins) if each.program not in _KEEP_EVERY_LINE]
    if not stages:
        return [word]
    lister, *filters = stages
    operands = read_options(lister.words[1:]).operands
    if lister.program == "ls":
        found = _grepped(lister, filters) if filters else operands or [Word("*", pattern="*")]
        return [word] if found is None else found
    if lister.program in FD and not filters and WHOLE_EXPANSION.fullmatch(word.text):
        return _sought_by_fd(lister) or [word]
    if _lists_work(lister) and not operands[1:] and all(map(_keeps_the_work, filters)):
        return [_EVERY_FILE]
    if lister.argv[:3] == ("git", "rev-parse", "--show-toplevel") and command.cwd and not filters:
        return [Word(f".{word.if_empty}")]
    return [word]


def _pipeline(origins: tuple[Command, ...]) -> list[Command]:
    """From its first stage."""
    stages = list(origins)
    while len(stages[0].piped_from) == 1 and stages[0].piped_from[0] not in stages:
        stages.insert(0, stages[0].piped_from[0])
    return stages


def _sought_by_fd(lister: Command) -> list[Word]:
    """As globs. None where its pattern is more than a glob can say."""
    given, _ = read_fd(lister)
    pattern, *roots = given.operands or [Word("")]
    finds_no_content = {"e", "empty", "l", "symlink"} & {w.text for w in given.values("-t --type")}
    if finds_no_content or pattern.unknown or given.has("-p --full-path --base-directory"):
        return []
    if given.has("-g --glob"):
        name = pattern.text or "*"
    elif plain := _PLAIN_PATTERN.fullmatch(pattern.text):
        # A bare dot is meant as a dot, unless it is the whole pattern.
        middle = plain[2].replace(".*", "*").replace("\\", "") if plain[2] != "." else ""
        name = ("" if plain[1] else "*") + middle + ("" if plain[3] else "*")
    else:
        return []
    endings = [f"*.{word.text.lstrip('.')}" for word in given.values("-e --extension")] or [""]
    depth = "/" if "1" in (word.text for word in given.values("-d --max-depth")) else "/**/"
    tails = [depth + re.sub(r"\*+", "*", name + ending) for ending in endings[:_MOST_GLOBS]]
    roots = [*roots, *given.values("--search-path")][:_MOST_GLOBS] or [Word(".")]
    return [joined((root, Word(tail, pattern=tail))) for root in roots for tail in tails]


def _lists_work(lister: Command) -> bool:
    given = read_options(lister.words[2:])
    if lister.argv[:2] == ("git", "diff"):
        return given.has("--name-only") and not given.has("--diff-filter")
    is_listing = lister.argv[:2] in (("git", "ls-files"), ("git", "status"))
    return is_listing and not given.has("-i --ignored")


def _keeps_the_work(stage: Command) -> bool:
    said = " ".join(stage.argv)
    return bool(_PICKS_A_COLUMN.fullmatch(said) or _PICKS_A_STATE.fullmatch(said))


def _grepped(lister: Command, filters: list[Command]) -> list[Word] | None:
    if read_options(lister.words[1:]).operands:
        return None
    names = _names_in(lister.cwd)
    for stage in filters:
        given = read_options(stage.words[1:], "-e")
        patterns = given.values("-e") or given.operands
        is_plain = all(name[1:] in "veEFix" for name, _ in given.options)
        if stage.program not in ("grep", "egrep") or not is_plain or not patterns:
            return None
        if any(each.unknown for each in patterns):
            return None
        is_extended = given.has("-E") or stage.program == "egrep"
        spell = re.escape if given.has("-F") else str if is_extended else _from_basic
        try:
            sought = re.compile("|".join(spell(w.text) for w in patterns), re.I * given.has("-i"))
        except re.error:
            return None
        fits = sought.fullmatch if given.has("-x") else sought.search
        names = [name for name in names if bool(fits(name)) != given.has("-v")]
    return [Word(f"./{name}") for name in names]


def _from_basic(pattern: str) -> str:
    """In grep's basic syntax, these operators need the backslash that makes them text in ours."""
    return re.sub(r"(\\?)([+?|(){}])", lambda m: m[2] if m[1] else f"\\{m[2]}", pattern)


def _extended_glob(word: Word, cwd: str | None) -> list[Word]:
    if word.quoted or not (found := _EXTENDED_GLOB.fullmatch(word.text)):
        return [word]
    folder, before, operator, choices, after = found.groups("")

    def fits(name: str) -> bool:
        is_chosen = any(fnmatchcase(name, before + each + after) for each in choices.split("|"))
        return fnmatchcase(name, f"{before}*{after}") and is_chosen != (operator == "!")

    names = _names_in(absolute(Word(folder or "."), cwd))
    return [Word(os.path.join(folder or ".", name)) for name in names if fits(name)]


def _names_in(folder: str | None) -> list[str]:
    return sorted(glob.glob("*", root_dir=folder)) if folder else []
