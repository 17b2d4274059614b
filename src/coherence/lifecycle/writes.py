"""What each tool call wrote. Every feature that asks gets the same answer."""

import os
import time
from collections.abc import Iterable

from coherence.lifecycle.calls import Call, close_call, named_by, open_call
from coherence.lifecycle.context import Context, Outcome
from coherence.model.events import Event, Shell, Write
from coherence.model.findings import Finding


def begin(event: Event, context: Context) -> Iterable[Finding]:
    """Whatever has changed up to now is not this call's doing."""
    context.project.refresh()
    open_call(context.state, context.root, event, context.project.search.tree.mark)
    return ()


def end(event: Event, context: Context) -> Iterable[Finding]:
    """Sets `context.outcome` for the rows that follow."""
    context.outcome = Outcome(time.time())
    call = close_call(context.state, context.root, event) or context.outer_call
    # Without the look before the call, another's bypass in the same file would pass for its own.
    is_sure = bool(call) or not context.state.has_lapsed_lately()
    call = call or Call(
        0 if isinstance(event.action, Write) else context.ledger.mark(), time.time()
    )
    context.project.refresh()
    tree, extent, action = context.project.search.tree, context.project.extent, event.action
    gone, new = tree.deleted_since(call.mark), tree.arrived_since(call.mark)
    changed = [*tree.changed_since(call.mark), *gone]
    own: list[str] = []
    if isinstance(action, Shell):
        own = named_by(action.command, event.command_cwd, tree.root, changed)
    elif isinstance(action, Write):
        edited = {os.path.realpath(p) for e in action.edits for p in (e.path, e.moved_from) if p}
        own = [path for path in changed if f"{tree.root}/{path}" in edited]

    def ours(paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(extent.to_own(path) for path in paths if extent.owns(path)))

    context.outcome = Outcome(call.at, ours(own), ours(own if new is None else new), ours(gone))
    present = (extent.to_own(path) for path in own if is_sure and path in tree.followed)
    context.ledger.credit(event.actor.id, present, call.at)
    return ()
