"""A secret on its way into a file that git would track."""

import os
from collections.abc import Iterator
from pathlib import Path

from coherence.guard.model import Objection, Rule
from coherence.guard.repository import literal
from coherence.guard.situation import Situation
from coherence.model.events import FileEdit
from coherence.model.secrets import find_secrets
from coherence.shell.effects import Effects
from coherence.shell.model import Command
from coherence.workspace.git import ignored

SECRET = Rule(
    "secret.written",
    "write a secret into a file that git would track",
    "read it from the environment, and keep the value in a file that git ignores, such as `.env`",
)
RULES = (SECRET,)


def secrets_in_edit(edit: FileEdit, situation: Situation) -> Iterator[Objection]:
    before = text_of(edit.moved_from or edit.path)
    yield from _added(edit.propose(before) or "", edit.path, situation)


def secrets_in_command(command: Command, situation: Situation) -> Iterator[Objection]:
    """Not those that only sign a request whose answer is saved."""
    is_writer = command.program in ("echo", "printf", "cat", "tee", "sed", "perl", "sponge")
    if is_writer and find_secrets(text := f"{' '.join(command.argv)}\n{command.stdin or ''}"):
        for access in Effects([command]).writes.values():
            yield from _added(text, access.path, situation)


def _added(text: str, path: str, situation: Situation) -> Iterator[Objection]:
    if not (found := find_secrets(text)):
        return
    path, before = os.path.realpath(path), text_of(path)
    new = [secret for secret in found if text[secret.start : secret.end] not in before]
    if new and _would_be_tracked(path, situation):
        name = os.path.relpath(path, situation.top)
        yield Objection(SECRET, name, ", ".join(dict.fromkeys(secret.kind for secret in new)))


def _would_be_tracked(path: str, situation: Situation) -> bool:
    folder = next(each for each in Path(path).parents if each.is_dir())
    if not (repository := situation.repository_at(str(folder))):
        return False
    name = repository.relative(path)
    is_ignored = name.startswith(".git/") or ignored(Path(repository.top), [name])
    return not is_ignored or bool(repository.tracked(literal(name)))


def text_of(path: str) -> str:
    return Path(path).read_bytes().decode(errors="replace") if os.path.isfile(path) else ""
