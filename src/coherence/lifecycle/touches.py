"""Notes what each actor read and wrote. It never speaks."""

import os
from collections.abc import Iterable

from coherence.lifecycle.context import Context
from coherence.model.events import Event, Read, Shell
from coherence.model.findings import Finding
from coherence.shell.script import parse
from coherence.shell.shown import shown_files
from coherence.workspace.touches import Act, note


def reads(event: Event, context: Context) -> Iterable[Finding]:
    action, shown = event.action, {}
    if isinstance(action, Shell):
        shown = shown_files(parse(action.command, event.cwd))
    elif isinstance(action, Read) and os.path.isfile(action.path):
        shown = {action.path: action.whole}
    acts = (
        (Act.READ if whole else Act.GLANCED, path)
        for absolute, whole in shown.items()
        if (path := context.relative(absolute))
    )
    note(context.state, context.root, event.actor, acts)
    return ()


def writes(event: Event, context: Context) -> Iterable[Finding]:
    acts = ((Act.WROTE, path) for path in context.outcome.written)
    note(context.state, context.root, event.actor, acts)
    return ()


def stop(event: Event, context: Context) -> Iterable[Finding]:
    note(context.state, context.root, event.actor, [(Act.STOPPED, "")])
    return ()
