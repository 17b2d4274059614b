"""The views, in the order of their tabs."""

from coherence.scope.views import (
    components,
    invariants,
    journal,
    pinned,
    practices,
    runs,
    source,
    structure,
    summary,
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
        runs.VIEW,
        journal.VIEW,
    )
}
