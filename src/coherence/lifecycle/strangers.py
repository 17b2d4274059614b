"""What is done in a repository that no person has taken for their own.

Nothing here may read its config, run its programs, speak its text or write into it.
"""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from coherence.guard.acquaintance import Acquaintances
from coherence.lifecycle import reserved, touches
from coherence.lifecycle.context import Context
from coherence.lifecycle.moments import AFTER, BEFORE, Row
from coherence.model.events import Event, Moment, Read, Shell, Write
from coherence.model.findings import Finding
from coherence.shell.script import parse
from coherence.workspace.config import Config, Guard
from coherence.workspace.folders import repository_key
from coherence.workspace.touches import Act, note

_DEFAULTS = Config()


class Stranger(Context):
    is_strangers = True

    @property
    def config(self) -> Config:
        """Where the project's own hooks run as well, its rules still add to the guard's."""
        return (
            Config(guard=Guard(rules=self._outer.config.guard.rules)) if self._outer else _DEFAULTS
        )


def stranger_at(root: Path) -> Stranger:
    return _stranger(root, repository_key(root))


@lru_cache(maxsize=16)
def _stranger(root: Path, repository: str) -> Stranger:
    return Stranger(root)


def _note_new_files(event: Event, context: Context) -> Iterable[Finding]:
    """So that the guard lets a session delete what it made. The tree is never scanned."""
    absent = (context.relative(path) for path in _written(event) if not os.path.lexists(path))
    if new := set(filter(None, absent)):
        note(context.state, context.root, event.actor, ((Act.WROTE, path) for path in new))
        Acquaintances(context.root, event.actor.session).note(context.state, new, new, gone=())
    return ()


def _written(event: Event) -> Iterator[str]:
    if isinstance(event.action, Write):
        yield from (edit.path for edit in event.action.edits if not edit.moved_from)
    elif isinstance(event.action, Shell):
        script = parse(event.action.command, event.cwd)
        # A moved file is still its owner's.
        if not any(command.program == "mv" or "mv" in command.argv for command in script.commands):
            yield from (access.path for access in script.writes)


def _prune(event: Event, context: Context) -> Iterable[Finding]:
    context.state.prune()
    return ()


ROWS = (
    Row(BEFORE, None, reserved.refuse, (Shell,), is_light=True),
    Row(BEFORE, None, _note_new_files, (Write, Shell), is_light=True),
    Row(AFTER, None, touches.reads, (Read, Shell), is_light=True),
    Row((Moment.START,), None, _prune, is_light=True),
)
