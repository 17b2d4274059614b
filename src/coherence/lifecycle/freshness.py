"""Follows what each actor has seen, anywhere in the repository, and tells it what has changed.

None of this needs the project's lock, but for `credit_named`.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from coherence.freshness import calls, notices
from coherence.freshness.intent import Intent
from coherence.freshness.sight import Sight
from coherence.hosts.hookless import HOOKLESS
from coherence.hosts.registry import HOSTS
from coherence.lifecycle.context import Context
from coherence.lifecycle.regulate import problem_finding
from coherence.model.events import DOCTOR_SESSION, Event, Moment
from coherence.model.findings import Finding


def at_start(event: Event, context: Context) -> Iterator[Finding]:
    sight, host = _sight(event, context), HOSTS.get(event.host, HOOKLESS)
    files = host.instruction_files(Path(event.cwd), event.actor.name)
    files = [] if event.actor.session == DOCTOR_SESSION else files  # It would be stale for a day.
    calls.start(sight, files, host.subagents_inherit_instructions and bool(event.actor.subagent))
    yield from notices.notices(sight, event.cwd, sight.behind())
    yield from map(problem_finding, sight.layout.problems)
    sight.store.prune()


def before_tool(event: Event, context: Context) -> Iterator[Finding]:
    sight, intent = _sight(event, context), Intent(event)
    behind = sight.behind(everything=bool(intent.script) and not intent.only_looks)
    yield from notices.refusals(sight, event.cwd, calls.begin(sight, intent, event.call, behind))
    yield from notices.notices(sight, event.cwd, behind)


def after_tool(event: Event, context: Context) -> Iterator[Finding]:
    sight = _sight(event, context)
    overwritten = calls.end(sight, Intent(event), event.call, event.output)
    yield from notices.overwrites(sight, event.cwd, overwritten)
    yield from notices.notices(sight, event.cwd, sight.behind())


def between_turns(event: Event, context: Context) -> Iterator[Finding]:
    sight = _sight(event, context)
    sight.store.release(event.actor.id)
    tell = notices.parting_note if event.moment is Moment.SUBAGENT_STOP else notices.notices
    yield from tell(sight, event.cwd, sight.behind())


def credit_named(event: Event, context: Context) -> Iterable[Finding]:
    """For `coherence wrote`: only the project's tree knows of changes to files that nobody read."""
    if paths := [f"{context.root}/{path}" for path in context.outcome.written]:
        calls.credit_others(_sight(event, context), Intent(event), paths, context.outcome.began)
    return ()


def _sight(event: Event, context: Context) -> Sight:
    return Sight(context.repository, context.state, event.actor)
