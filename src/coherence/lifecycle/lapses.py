"""What the hooks do when the state database fails them."""

from collections.abc import Callable

from msgspec.structs import replace

from coherence.lifecycle import reserved
from coherence.lifecycle.context import Context
from coherence.lifecycle.pause import is_paused
from coherence.model.events import STARTS, STOPS, Event, Moment, Shell
from coherence.model.findings import Reply
from coherence.model.quoting import one_line
from coherence.workspace.state_damage import SetAsideError, StateError, news_of_damage


def despite_the_state(event: Event, context: Context, answer: Callable[[], Reply]) -> Reply:
    try:
        try:
            reply = answer()
        except SetAsideError:
            reply = answer()
    except StateError as error:
        return _without_state(event, context, error)
    context.told_of_lapse.clear()
    if news := news_of_damage(context.state.folder):
        return replace(reply, notice=f"{reply.notice}\nCoherence: {news}".strip())
    return reply


def _without_state(event: Event, context: Context, error: StateError) -> Reply:
    """Nothing can be remembered, so nobody is held."""
    if is_paused(context.root):
        return Reply()
    if event.moment is Moment.BEFORE_TOOL and isinstance(event.action, Shell):
        for refusal in reserved.refuse(event, context):
            return Reply(deny=f"Coherence: {refusal.text}", rule=refusal.rule)
    text = f"Coherence: Only the guard runs, so edits go unchecked. {one_line(str(error), 600)}"
    if event.moment in STOPS:
        return Reply(notice=text)
    if event.actor.id in context.told_of_lapse and event.moment not in STARTS:
        return Reply()
    context.told_of_lapse.add(event.actor.id)
    return Reply(
        context=f"{text}\n  Next: tell the user, and check with `coherence run`.", notice=text
    )
