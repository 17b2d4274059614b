"""Weakened rules at each moment: list them at a start, report after a call, hold at a stop."""

import os
import shlex
import time
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from coherence.lifecycle import wording
from coherence.lifecycle.calls import named_by
from coherence.lifecycle.context import Context
from coherence.model.events import Event, Shell, Write
from coherence.model.findings import Finding, Force
from coherence.model.weakenings import Weakening
from coherence.shell.naming import brings_from_git
from coherence.shell.own_writes import own_verb
from coherence.shell.script import parse
from coherence.weakening.records import JOURNAL
from coherence.weakening.watch import Call, Watch
from coherence.workspace.root import RECORDS_FOLDER

_SHOWN = 10
_NOT_YOURS = "  This does not hold your turn. If it is not your doing, tell the user of it."
# What a command of ours may weaken beyond its `own_writes`: records, and a lexicon of any name.
_WRITTEN_BY = {
    **dict.fromkeys(("baseline", "retract", "lexicon baseline"), (f"{JOURNAL}/*",)),
    "lexicon apply": ("*.json",),
    "scaffold control": (f"{JOURNAL}/*",),
}


def orient(event: Event, context: Context) -> Iterator[Finding]:
    context.project.refresh()
    watch = _look(context, thorough=True)
    heading = "Rules that were weakened, and that no person has approved:"
    lines = [f"- {weakening}" for weakening in watch.open]
    for finding in wording.listed(heading, lines, _SHOWN, "coherence run"):
        yield Finding(finding.text, essential=True, insistent=True)
    if watch.obstacle and watch.level != "off":
        yield Finding(f"Weakened rules are not being looked for. {watch.obstacle}")


def refresh(event: Event, context: Context) -> list[Finding]:
    context.project.refresh()
    return []


def before_tool(event: Event, context: Context) -> list[Finding]:
    """So that what is there already is not taken for this call's."""
    context.project.refresh()
    _look(context)
    return []


def after_tool(event: Event, context: Context) -> Iterator[Finding]:
    actor, began = event.actor.id, context.outcome.began or time.time()
    call = call_of(event, context.root)
    watch = _look(context, call)
    fresh = [each for each in watch.open if watch.sightings[each.id].at >= began]
    for weakening in fresh:
        is_unowned = watch.sightings[weakening.id].owner is None
        if is_unowned and any(map(call.names, (weakening.file, *weakening.causes))):
            watch.credit(actor, weakening)
    own = [each for each in fresh if watch.sightings[each.id].owner == actor]
    yield from _say(watch, "Your change weakened this project's rules:", own, _next(own))
    source = "Git brought in" if call.brings else "A change during this call left"
    opening = f"{source} weakened rules that no person has approved:"
    yield from _say(watch, opening, [each for each in fresh if each not in own], _NOT_YOURS)


def at_stop(event: Event, context: Context) -> Iterator[Finding]:
    actor = event.actor.id
    context.project.refresh()
    watch = _look(context, thorough=True)
    own = [each for each in watch.open if watch.sightings[each.id].owner == actor]
    if own and watch.level == "enforce" and not event.already_held:
        asked = [e for e in context.journal.open_escalations() if e.session == actor]
        said = " ".join(f"{escalation.what} {escalation.because}" for escalation in asked)
        owed = [each for each in own if each.id not in said]
        opening = "You are leaving rules that you weakened:"
        yield from _say(watch, opening, owed, _next(owed), Force.HOLD, "held")
    closing = "  Undo each, or have a person run `coherence approve <id>` at a terminal."
    yield from _say(watch, "These weakenings await a person:", watch.open, closing, topic="left")


def _look(context: Context, call: Call | None = None, thorough: bool = False) -> Watch:
    context.weakenings.look(context.journal, call, thorough)
    return context.weakenings


def call_of(event: Event, root: Path) -> Call:
    action = event.action
    if isinstance(action, Write):
        paths = {os.path.realpath(p) for e in action.edits for p in (e.path, e.moved_from) if p}
        touches = any(f"/{RECORDS_FOLDER}/" in path for path in paths)
        return Call(lambda path: os.path.realpath(root / path) in paths, False, touches)
    if isinstance(action, Shell):
        line = action.command
        script = cache(lambda: parse(line, os.path.realpath(event.command_cwd)))
        brings = ("git" in line or "gh" in line) and any(map(brings_from_git, script().commands))

        def names(path: str) -> bool:
            if brings:
                return bool(named_by(line, event.command_cwd, root, [path]))
            written = (_WRITTEN_BY.get(own_verb(c), ()) for c in script().commands)
            is_ours = any(fnmatchcase(path, pattern) for each in written for pattern in each)
            return is_ours or script().names(os.path.normpath(root / path))

        return Call(names, brings, RECORDS_FOLDER in line + event.command_cwd)
    return Call(lambda path: False, False, False)


def _next(weakenings: Sequence[Weakening]) -> str:
    subject = shlex.quote(f"approve {' '.join(each.id for each in weakenings)}")
    return (
        "  Why: a check that passes because its rule was loosened shows nothing.\n"
        "  Next: undo it. `coherence run` fails until then, or until a person approves. To ask:\n"
        f'    coherence escalate {subject} --because "<why the rule should change>"'
    )


def _say(
    watch: Watch,
    opening: str,
    weakenings: Sequence[Weakening],
    closing: str,
    force: Force = Force.NOTE,
    topic: str = "told",
) -> Iterator[Finding]:
    # With the time, one that is undone and then made again is told again.
    by_key = {f"{topic} {w.id} {watch.sightings[w.id].at}": w for w in weakenings}

    def text(keys: Sequence[str]) -> str:
        lines = [f"  {by_key[key]}" for key in keys[:_SHOWN]]
        more = [f"  and {len(keys) - _SHOWN} more, which `coherence run` lists"]
        return "\n".join([opening, *lines, *more * (len(keys) > _SHOWN), closing])

    if by_key:
        yield Finding(text, force, tuple(by_key), essential=True, insistent=True)
