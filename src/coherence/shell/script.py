"""A shell line, judged as text."""

import os
from functools import cached_property, lru_cache

from coherence.model.limits import SHELL_NESTING
from coherence.shell.budget import Budget, Exhausted
from coherence.shell.effects import Effects
from coherence.shell.escapes import fit_for_paths
from coherence.shell.interpreter import Interpreter
from coherence.shell.model import Access, Command, Word
from coherence.shell.naming import Names
from coherence.shell.scope import Scope


class Script:
    """Paths that hold an unknown expansion are in no list; their words are in `commands`."""

    def __init__(self, commands: tuple[Command, ...], cwd: str, budget: Budget) -> None:
        self.commands = commands  # In order; a wrapper before what it runs, a substitution first.
        self.cwd = cwd
        # False for a line that is not valid bash, or is too deep or long: commands may be missing.
        self.complete = budget.complete
        self.exceeded = budget.exceeded  # The limit that cut the reading short, if one did.

    @property
    def reads(self) -> tuple[Access, ...]:
        return tuple(self._effects.reads.values())

    @property
    def writes(self) -> tuple[Access, ...]:
        return tuple(self._effects.writes.values())

    @property
    def deletes(self) -> tuple[Access, ...]:
        return tuple(self._effects.deletes.values())

    def names(self, path: str) -> bool:
        """Whether the line spells this absolute path, other than for git to bring it in.

        A `coherence` command also names the specs or settings that it writes.
        """
        return self._names.include(path)

    @cached_property
    def _effects(self) -> Effects:
        return Effects(self.commands)

    @cached_property
    def _names(self) -> Names:
        return Names(self.commands, (*self.writes, *self.deletes), self.cwd)


def parse(line: str, cwd: str) -> Script:
    """Never raises. Of the environment, only the home folder is known."""
    commands, budget = _read(line, cwd, os.path.expanduser("~"))
    # Only the reading is cached: whether `cp a b` writes `b` or `b/a` depends on the disk.
    return Script(commands, cwd, budget)


@lru_cache(maxsize=16)
def _read(line: str, cwd: str, home: str) -> tuple[tuple[Command, ...], Budget]:
    interpreter = Interpreter(budget := Budget())
    scope = Scope(os.path.normpath(cwd) if os.path.isabs(cwd) else None, {"HOME": (Word(home),)})
    try:
        interpreter.run(fit_for_paths(line.removeprefix("\ufeff")), scope)
    except (Exhausted, RecursionError):
        budget.exceed(SHELL_NESTING)  # Unless it has named its own limit.
    return tuple(interpreter.commands), budget
