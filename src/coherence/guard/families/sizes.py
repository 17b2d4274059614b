"""What is too large to judge is refused, or its size alone would take it past every rule."""

from collections.abc import Iterator

from coherence.guard.model import Objection, Rule, objection
from coherence.guard.one_liners import is_too_long
from coherence.guard.situation import Situation
from coherence.guard.targets import DELETERS
from coherence.model.limits import BRACES, DELETED_PATHS, INLINE_SCRIPT, PIPELINE
from coherence.shell.model import Command, Word

TOO_LARGE = Rule(
    "call.too-large",
    "run unchecked, being too large for the guard to read",
    "split it into smaller calls",
)
RULES = (TOO_LARGE,)


def objections(command: Command, situation: Situation) -> Iterator[Objection]:
    deletes = command.program in DELETERS
    exceeded = {
        DELETED_PATHS: deletes and len(command.words) > DELETED_PATHS.most,
        BRACES: deletes and any(map(_is_an_unexpanded_list, command.words)),
        PIPELINE: _ends_a_long_pipeline(command),
        INLINE_SCRIPT: is_too_long(command),
    }
    return (objection(TOO_LARGE, command, limit.exceeded) for limit in exceeded if exceeded[limit])


def _ends_a_long_pipeline(command: Command) -> bool:
    for _ in range(PIPELINE.most):
        if not command.piped_from:
            return False
        command = command.piped_from[-1]
    return True


def _is_an_unexpanded_list(word: Word) -> bool:
    marks = set(word.text) if word.unknown else set()
    return marks >= set("{,}") and marks.isdisjoint("$`")
