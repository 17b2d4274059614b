"""Lets telemetry know of a session's start. No other event reaches it."""

from collections.abc import Iterable

from msgspec.structs import replace

from coherence.lifecycle.context import Context
from coherence.model.events import Event
from coherence.model.findings import Finding

_OPTION = "--variable="  # The client's, since a daemon has none of the agent's environment.


def with_variables(event: Event, options: list[str]) -> Event:
    given = (each.removeprefix(_OPTION) for each in options if each.startswith(_OPTION))
    return replace(event, variables=tuple(each.partition("=")[::2] for each in given))


def at_start(event: Event, context: Context) -> Iterable[Finding]:
    from coherence.telemetry.noting import note

    note(context.root, event.actor.session, event.host, dict(event.variables))
    return ()
