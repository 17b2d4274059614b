"""At a stop, the bypasses that an agent fixed leave the baseline. Nothing is said."""

from coherence.enforcement.ratchet import record_shrunk
from coherence.lifecycle.context import Context
from coherence.model.events import Event
from coherence.model.findings import Finding


def shrink(event: Event, context: Context) -> list[Finding]:
    project = context.project
    if project.frozen and (freezes := project.shrunk(project.check(patient=True))):
        from coherence.journal.writer import Writer

        writer = Writer(context.root, event.actor.id, event.actor.name, index=context.journal)
        record_shrunk(writer, freezes)
    return []
