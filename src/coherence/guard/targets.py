"""The paths that one command would delete or replace."""

import os
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from coherence.shell.effects import Effects
from coherence.shell.find import read_find
from coherence.shell.model import Access, Command, Word, absolute, joined
from coherence.shell.options import read_options

DELETERS = frozenset({"rm", "rimraf", "unlink", "shred"})
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_PASSES_ALL_ON = frozenset({"sort", "uniq", "tr", "cat", "tee"})


def deleted_by(command: Command) -> list[Access]:
    if command.program == "find":
        return list(_found(command, command)) if read_find(command).deletes else []
    if command.program == "rsync":
        return _mirrored_onto(command)
    if command.program == "mv":
        sources = _as_removal(command, list(command.words[1:-1]), recursive=True)
        return sources if command.argv[-1] == "/dev/null" else []
    if command.program not in DELETERS:
        return []
    # What `find` hands on is judged by its own tests, which say more than the words can.
    finds = {origin for word in command.words for origin in word.origins if _is_find(origin)}
    own = [word for word in command.words if finds.isdisjoint(word.origins)]
    own = [each for word in own for each in _listed_by(word, command)]
    found = [access for find in finds for access in _found(find, command)]
    return [*Effects([replace(command, words=tuple(own), redirects=())]).deletes.values(), *found]


def replaced_by(command: Command) -> list[Access]:
    return [access for access in Effects([command]).writes.values() if access.whole]


def _is_find(command: Command) -> bool:
    return command.program == "find"


def _listed_by(word: Word, command: Command) -> list[Word]:
    """`ls | xargs rm` is `rm *`. Any other filter on the way makes it unknown."""
    listers = [origin for origin in word.origins if origin.program not in _PASSES_ALL_ON]
    if not word.unknown or len(listers) != 1:
        return [word]
    lister = listers[0]
    operands = read_options(lister.words[1:]).operands
    if lister.program == "ls":
        return operands or [Word("*", pattern="*")]
    if lister.argv[:2] == ("git", "ls-files") and not operands[1:] and not _asks_ignored(lister):
        return [Word("**", pattern="**/*")]
    if lister.argv[:3] == ("git", "rev-parse", "--show-toplevel") and command.cwd:
        return [Word(f".{word.if_empty}")]
    return [word]


def _asks_ignored(command: Command) -> bool:
    return read_options(command.words[2:]).has("-i --ignored")


def _found(find: Command, remover: Command) -> Iterator[Access]:
    read, texts = read_find(find), find.argv
    if "-empty" in texts or ("-type", "l") in pairwise(texts) or "-xtype" in texts:
        return
    names = [
        (texts[at], find.words[at + 1])
        for at in range(1, len(texts) - 1)
        if texts[at] in _NAME_TESTS
        and texts[at - 1] not in ("!", "-not")
        and texts[at + 2 : at + 4] != ("-prune", "-o")
    ]
    depth = "/" if ("-maxdepth", "1") in pairwise(texts) else "/**/"
    words = [
        joined((root, Word(tail, pattern=tail, unknown=name.unknown)))
        for root in read.roots[:20]
        for test, name in names[:20]
        for tail in [depth + (name.text if "name" in test else name.text.lstrip("*./"))]
    ]
    yield from _as_removal(replace(remover, cwd=find.cwd), words or read.roots, recursive=True)


def _mirrored_onto(command: Command) -> list[Access]:
    given = read_options(command.words[1:], "-e --exclude --include --exclude-from -f")
    deletes = any(name.startswith("--del") for name, _ in given.options) and not given.has("-n")
    if not deletes or len(given.operands) < 2 or ":" in given.operands[-1].text:
        return []
    source, target = given.operands[-2:]
    if not source.text.endswith(("/", ".")):
        target = joined((target, Word(os.path.basename(source.text))), "/")
    exists = os.path.exists(absolute(target, command.cwd) or "")
    return _as_removal(command, [target], recursive=True) if exists else []


def _as_removal(command: Command, words: list[Word], recursive: bool) -> list[Access]:
    operands = [word for word in words if not word.text.startswith("-")]
    removal = Command((Word("rm"), Word("-r" if recursive else "-f"), *operands), "rm", command.cwd)
    return list(Effects([removal]).deletes.values())
