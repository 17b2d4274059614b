"""Emptying and overwriting files, by what each would lose."""

import os
import re
from collections.abc import Iterator

from coherence.guard.families.system import DEVICE, WRITE_TO_DISK
from coherence.guard.in_place import empties_in_place
from coherence.guard.kinds import is_disposable
from coherence.guard.losses import Verdict, is_disposable_outside, is_history, lost_work, resolved
from coherence.guard.model import Objection, Rule, objection
from coherence.guard.repository import literal
from coherence.guard.saved import Saved
from coherence.guard.situation import Situation
from coherence.guard.targets import replaced_by
from coherence.model.limits import PIPELINE
from coherence.shell.effects import Effects
from coherence.shell.model import Access, Command

OVERWRITE = Rule(
    "files.overwrite",
    "replace a file's content, which this session has not read and git does not hold",
    "read the file and edit it, append with `>>`, or write to a new name",
)
EMPTY = Rule(
    "files.truncate",
    "leave a file empty",
    "write to a new file and move that into place, or delete the file with `git rm`",
)
RULES = (OVERWRITE, EMPTY)

_SETTINGS = re.compile(
    r"/(?:\.(?:bash|zsh)(?:rc|_profile|env)|\.z?profile|\.gitconfig|\.ssh/[^/]+"
    r"|etc/(?:passwd|shadow|sudoers|hosts|fstab|group))\Z"
)
_VOIDS = ("/dev/null", "/dev/zero", "/dev/urandom")


def objections(command: Command, situation: Situation) -> Iterator[Objection]:
    for access in replaced_by(command):
        if verdict := _replacement(resolved(access, follow=True), command, situation):
            yield objection(verdict[0], command, verdict[1])


def _replacement(access: Access, command: Command, situation: Situation) -> Verdict:
    path = access.path
    if DEVICE.match(path):
        return WRITE_TO_DISK, path
    if command.remote or access.pattern or situation.is_scratch(path):
        return None
    situation = situation.around(path)
    if not _holds_something(path, situation) or _only_if_missing(path, situation):
        return None
    name = os.path.relpath(path, situation.top) if situation.is_inside(path) else path
    is_its_input = any(path in _read_by(each) for each in _upstream(command))
    if is_its_input and (_is_redirected_to(path, command) or command.program == "tee"):
        # The shell, or `tee`, empties a file before the command that was to read it starts.
        return EMPTY, f"{name}, before it is read"
    known = situation.acquaintance(path)
    if _writes_nothing(command):
        is_safe = known in ("made", "appeared") or Saved(situation).holds(path)
        return None if is_safe else (EMPTY, name)
    if known or is_its_input or any(path in _read_by(each) for each in situation.recent):
        return None
    return (OVERWRITE, name) if _is_the_only_copy(path, command, situation) else None


def _upstream(command: Command) -> Iterator[Command]:
    """It, and the stages of its pipeline before it."""
    waiting = [command]
    for _ in range(PIPELINE.most):
        if waiting:
            yield (stage := waiting.pop())
            waiting += stage.piped_from


def _holds_something(path: str, situation: Situation) -> bool:
    has_content = os.path.isfile(path) and os.path.getsize(path) > 0
    if situation.is_inside(path):
        return has_content and not is_disposable(os.path.relpath(path, situation.top))
    is_something = has_content or bool(_SETTINGS.search(path))
    return is_something and not is_disposable_outside(path, situation)


def _only_if_missing(path: str, situation: Situation) -> bool:
    """As in `[ -f .env ] || cp .env.example .env`, or after `if [ ! -f .env ]`."""
    test = rf"-[efs] +\"?[^\s\"]*{re.escape(os.path.basename(path))}\"?[ \]]*"
    return bool(
        re.search(rf"(?<!! ){test}\|\||! +(?:\[+ +|test +)?{test}(?:&&|[;\n])", situation.line)
    )


def _is_redirected_to(path: str, command: Command) -> bool:
    name = os.path.basename(path)
    return any(
        each.operator != "<" and os.path.basename(each.target.text) == name
        for each in command.redirects
    )


def _is_the_only_copy(path: str, command: Command, situation: Situation) -> bool:
    if not situation.is_inside(path):
        installs_a_program = command.program in ("install", "ln") and not _SETTINGS.search(path)
        return not installs_a_program
    name, repository = os.path.relpath(path, situation.top), situation.repository_at(None)
    if not repository or is_history(name):
        return True
    entries = [each._replace(path=name) for each in repository.status(literal(name))]
    return bool(lost_work(entries, situation.top, situation))


def _writes_nothing(command: Command) -> bool:
    program = command.program
    said = [text for text in command.argv[1:] if text not in ("", "-n", "-e", "\\n")]
    if program in ("", ":", "true", "echo", "printf"):
        return not said and not any(word.unknown for word in command.words)
    if program in ("cat", "cp", "dd"):
        return bool(said) and said[0].removeprefix("if=") in _VOIDS
    return program in ("truncate", "shred") or empties_in_place(command)


def _read_by(command: Command) -> set[str]:
    return {os.path.realpath(access.path) for access in Effects([command]).reads.values()}
