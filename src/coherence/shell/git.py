"""Finds the verb of a git command behind git's own options."""

from typing import NamedTuple

from coherence.shell.model import Command, Word, absolute
from coherence.shell.options import read_options


class Git(NamedTuple):
    verb: str
    arguments: list[Word]
    cwd: str | None  # After `-C`.


def read_git(command: Command) -> Git:
    given = read_options(
        command.words[1:], "-C -c --git-dir --work-tree --namespace", in_order=True
    )
    cwd = command.cwd
    for folder in given.values("-C"):
        cwd = absolute(folder, cwd)
    return Git(given.operands[0].text if given.operands else "", given.operands[1:], cwd)
