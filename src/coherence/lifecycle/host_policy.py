"""A call that the host's own settings deny needs no warning of ours."""

import logging

from coherence.lifecycle.context import Context
from coherence.model.events import Event, Moment


def denying_entry(event: Event, context: Context) -> str | None:
    """Asked only when there is something to say, so a quiet call never reads the settings."""
    if event.moment is not Moment.BEFORE_TOOL or context.is_strangers:
        return None
    from coherence.hosts.permissions import denial
    from coherence.hosts.wiring import host_folder

    try:
        return denial(event, host_folder(context.root))
    except Exception:  # No entry, however odd, may cost the guard its refusal.
        logging.exception("Could not match the host's deny entries")
        return None
