"""The files whose text a line shows to whoever ran it."""

import glob
import os
from collections.abc import Callable, Iterator
from itertools import islice

from coherence.shell.effects import Effects
from coherence.shell.model import Access, Command
from coherence.shell.options import read_options
from coherence.shell.programs import PROGRAMS
from coherence.shell.script import Script

SEARCHES = frozenset({"grep", "egrep", "fgrep", "rg"})
_ONLY_NAMES = "-l -L -c -q --files-with-matches --files-without-match --count --quiet"
# They take a file in and print none of it.
_SILENT = frozenset(
    {"wc", "cmp", "md5sum", "sha256sum", "source", ".", "cp", "install", "curl", "patch", "git"}
)
_MOST_MATCHES = 200  # Hosts cut a longer output.


def shown_files(script: Script, wanted: Callable[[str], bool] = os.path.isfile) -> dict[str, bool]:
    """By absolute path, whether all of it is shown. Asks the disk which files there are."""
    found: dict[str, bool] = {}
    for access in shown_reads(script):
        for path in filter(wanted, _paths(access)):
            found[path] = access.whole or found.get(path, False)
    return found


def shown_reads(script: Script) -> Iterator[Access]:
    for command in (each for each in script.commands if _reaches_output(each, script)):
        # `script.reads` would list `wc a; head a` once, as the first one's.
        yield from Effects([command]).reads.values()


def _paths(access: Access) -> list[str]:
    # A search of many files does not say which of them matched.
    if access.pattern is None or access.command.program in SEARCHES:
        return [access.path]
    return list(islice(glob.iglob(access.pattern), _MOST_MATCHES)) or [access.path]


def _reaches_output(command: Command, script: Script) -> bool:
    name = command.program
    if name in _SILENT or name not in PROGRAMS:
        return False
    if name in SEARCHES and read_options(command.words[1:], PROGRAMS[name].valued).has(_ONLY_NAMES):
        return False
    followers = (each for each in script.commands if command in each.piped_from)
    return command.shown or any(_reaches_output(each, script) for each in followers)
