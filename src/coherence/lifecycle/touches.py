"""Notes what each actor read and wrote. It never speaks."""

import os
from collections.abc import Iterable

from coherence.guard.acquaintance import Acquaintances
from coherence.lifecycle.context import Context
from coherence.model.events import Event, Read, Shell
from coherence.model.findings import Finding
from coherence.shell.script import parse
from coherence.shell.shown import shown_files
from coherence.workspace.touches import Act, note


def reads(event: Event, context: Context) -> Iterable[Finding]:
    shown = shown_paths(event, context)
    acts = ((Act.READ if whole else Act.GLANCED, path) for path, whole in shown.items())
    note(context.state, context.root, event.actor, acts)
    return ()


def shown_paths(event: Event, context: Context) -> dict[str, bool]:
    """The project's files that a call showed, and whether it showed each whole."""
    action, shown = event.action, {}
    if isinstance(action, Shell):
        shown = shown_files(parse(action.command, event.command_cwd))
    elif isinstance(action, Read) and os.path.isfile(action.path):
        shown = {action.path: action.whole}
    return {path: whole for file, whole in shown.items() if (path := context.relative(file))}


def writes(event: Event, context: Context) -> Iterable[Finding]:
    outcome = context.outcome
    note(context.state, context.root, event.actor, ((Act.WROTE, p) for p in outcome.written))
    # What comes back from a stash was there before.
    if not (isinstance(event.action, Shell) and "stash" in event.action.command):
        session = Acquaintances(context.root, event.actor.session)
        session.note(context.state, outcome.new, set(outcome.written), outcome.gone)
    return ()


def stop(event: Event, context: Context) -> Iterable[Finding]:
    note(context.state, context.root, event.actor, [(Act.STOPPED, "")])
    return ()
