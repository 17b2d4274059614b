"""Each tracked artifact, its last writer, and who has a stale view of it."""

from coherence.scope.sources import Sources
from coherence.scope.view import Query, View


def read(sources: Sources, query: Query) -> dict[str, object]:
    found, problems = sources.readers.artifacts()
    is_off = sources.project.config.features.freshness == "off"
    return {"artifacts": found, "problems": problems, "isOff": is_off}


VIEW = View("artifacts", "Artifacts", read)
