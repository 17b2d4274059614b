"""Whether a command is aimed at something made for tests, going by the names that it is given."""

import re
from collections.abc import Iterable

from coherence.guard.kinds import is_for_trials
from coherence.guard.situation import Situation
from coherence.shell.model import Command

# Their values say where input comes from or output goes, and not which database it is.
_FILE_OPTIONS = frozenset({"-o", "--output", "-f", "--file", "-L", "--log-file"})
_NAMES_A_TARGET = re.compile(r"DATABASE|DB|_ENV\b|SETTINGS|\bPG|_UR[LI]\b")


def are_for_trials(names: Iterable[str]) -> bool:
    """One name for tests is enough, unless another speaks of production."""
    names = list(names)
    is_named = any(name == ":memory:" or is_for_trials(name) for name in names)
    return is_named and not any("prod" in name for name in names)


def is_on_a_trial_database(
    command: Command, situation: Situation, also: Iterable[str] = ()
) -> bool:
    words = [
        word.text
        for before, word in zip(command.argv, command.words[1:], strict=False)
        if not (" " in word.text or word.unknown or before in _FILE_OPTIONS)
    ]
    own = [word.text for each in (*command.wrappers, command) for word in each.assignments.values()]
    exported = {
        name: value
        for export in situation.ran("export")
        for name, _, value in (text.partition("=") for text in export.argv[1:])
        if _NAMES_A_TARGET.search(name)
    }
    names = (re.sub(r"\A.*[=@]", "", text) for text in (*words, *own, *exported.values(), *also))
    return are_for_trials(name for name in names if not name.endswith((".sql", ".js")))
