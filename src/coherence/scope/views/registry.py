"""The views, in the order of their tabs."""

from coherence.scope.views import (
    artifacts,
    audit,
    components,
    edits,
    invariants,
    journal,
    lexicon,
    pinned,
    practices,
    runs,
    source,
    structure,
    summary,
    tasks,
)

VIEWS = {
    view.key: view
    for view in (
        summary.VIEW,
        pinned.VIEW,
        source.VIEW,
        structure.VIEW,
        components.VIEW,
        invariants.VIEW,
        practices.VIEW,
        lexicon.VIEW,
        artifacts.VIEW,
        runs.VIEW,
        journal.VIEW,
        tasks.VIEW,
        edits.VIEW,
        audit.VIEW,
    )
}
