"""The paths that one command would delete or replace."""

import os
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from coherence.guard.in_place import empties_in_place
from coherence.guard.listings import WHOLE_EXPANSION, listed_by
from coherence.model.limits import DELETED_PATHS
from coherence.shell.effects import Effects
from coherence.shell.find import read_find
from coherence.shell.model import Access, Command, Word, absolute, joined
from coherence.shell.options import read_options

DELETERS = frozenset({"rm", "rimraf", "unlink", "shred"})
MOST_JUDGED = 40  # Targets of one command that git is asked about one by one.
MOST_OPERANDS = DELETED_PATHS.most // 2
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_MOST_NAMES = 20


def deleted_by(command: Command) -> list[Access]:
    if command.program == "find":
        return list(_found(command, command)) if read_find(command).deletes else []
    if command.program == "rsync":
        return _mirrored_onto(command)
    if command.program == "mv":
        is_void = command.argv[-1] == "/dev/null"
        return _as_removal(command, list(command.words[1:-1])) if is_void else []
    if command.program in ("tar", "gtar"):
        return _packed_into_nothing(command)
    if command.program not in DELETERS:
        return []
    if len(words := command.words) > 2 * MOST_OPERANDS:
        command = replace(command, words=(*words[:MOST_OPERANDS], *words[-MOST_OPERANDS:]))
    # What `find` hands on is judged by its own tests, which say more than the words can.
    finds = {find for word in command.words for find in _finds_behind(word)}
    own = [each for w in command.words if not _finds_behind(w) for each in listed_by(w, command)]
    found = [access for find in finds for access in _found(find, command)]
    return [*Effects([replace(command, words=tuple(own), redirects=())]).deletes.values(), *found]


def replaced_by(command: Command) -> list[Access]:
    writes, is_emptied = Effects([command]).writes.values(), empties_in_place(command)
    edited = Effects([replace(command, redirects=())]).writes.values() if is_emptied else ()
    return [*(access for access in writes if access.whole), *edited]


def _finds_behind(word: Word) -> list[Command]:
    """Not for a name that is only made from a match, as `"${file}c"` is."""
    is_derived = word.unknown and word.text[:1] in "${" and not WHOLE_EXPANSION.fullmatch(word.text)
    return [] if is_derived else [origin for origin in word.origins if origin.program == "find"]


def _found(find: Command, remover: Command) -> Iterator[Access]:
    roots, texts = read_find(find).roots, find.argv
    finds_no_content = {"-empty", "-xtype"} & {*texts} or ("-type", "l") in pairwise(texts)
    if finds_no_content or {"-regex", "-iregex"} & {*texts}:
        return
    depth = "/" if ("-maxdepth", "1") in pairwise(texts) else "/**/"
    words = [
        joined((root, Word(depth + name.text, pattern=depth + name.text, unknown=name.unknown)))
        for root in roots[:_MOST_NAMES]
        for name in _names_sought(find)[:_MOST_NAMES]
    ]
    yield from _as_removal(replace(remover, cwd=find.cwd), words or roots)


def _names_sought(find: Command) -> list[Word]:
    """As globs that may start at any depth."""
    texts, names, paths = find.argv, [], []
    for at in range(1, len(texts) - 1):
        is_excluded = texts[at - 1] in ("!", "-not") or texts[at + 2 : at + 4] == ("-prune", "-o")
        if texts[at] in _NAME_TESTS and not is_excluded:
            value = find.words[at + 1]
            if texts[at] in ("-name", "-iname"):
                names.append(value)
            else:
                paths.append(replace(value, text=value.text.lstrip("*./")))
    # Tests that must both hold: the name lies below the path.
    if len(names) == len(paths) == 1 and paths[0].text.endswith("/*") and "-o" not in texts:
        return [joined((paths[0], names[0]), "*/")]
    return names + paths


def _mirrored_onto(command: Command) -> list[Access]:
    given = read_options(command.words[1:], "-e --exclude --include --exclude-from -f")
    deletes = any(name.startswith("--del") for name, _ in given.options) and not given.has("-n")
    if not deletes or len(given.operands) < 2 or ":" in given.operands[-1].text:
        return []
    source, target = given.operands[-2:]
    if not source.text.endswith(("/", ".")):
        target = joined((target, Word(os.path.basename(source.text))), "/")
    exists = os.path.exists(absolute(target, command.cwd) or "")
    return _as_removal(command, [target]) if exists else []


def _packed_into_nothing(command: Command) -> list[Access]:
    """With an archive that is kept, `--remove-files` is only a move."""
    if "--remove-files" not in command.argv:
        return []
    first, *rest = command.words[1:]
    first = first if first.text.startswith("-") else Word(f"-{first.text}")
    given = read_options([first, *rest], "-f --file -C --directory --exclude -T -X -I")
    archives = [word for word in given.values("-f --file") if word.text != "-"]
    archives = archives or [each.target for each in command.redirects if each.descriptor == 1]
    if not archives or archives[-1].text != "/dev/null":
        return []
    folders = given.values("-C --directory")
    return _as_removal(command, [joined((*folders, word), "/") for word in given.operands])


def _as_removal(command: Command, words: list[Word]) -> list[Access]:
    operands = [word for word in words if not word.text.startswith("-")]
    removal = Command((Word("rm"), Word("-r"), *operands), "rm", command.cwd)
    return list(Effects([removal]).deletes.values())
