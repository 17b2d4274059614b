"""The tree of components: those with a spec, and the packages that the map shows without one."""

from collections import Counter

from coherence.scope.sources import Sources
from coherence.scope.view import Query, View
from coherence.spec.status import OUTCOMES
from coherence.structure.model import View as Folding
from coherence.workspace.registry import is_within


def read(sources: Sources, query: Query) -> dict[str, object]:
    drawn = sources.map(Folding())
    declared = {each.folder: each for each in sources.project.specs.components}
    files = {each.folder: each.files for each in drawn.components}
    entrances = Counter(each.component for each in drawn.entrances)
    gaps = Counter(each.component for each in drawn.entrances if each.has_new_gap)
    outcomes = Counter((each.component, each.outcome) for each in sources.statuses.values())
    rows, above = [], list[str]()
    for folder in sorted({*declared, *files}, key=lambda name: (name != ".", name.split("/"))):
        above = [outer for outer in above if is_within(folder, outer)]
        spec = declared.get(folder)
        counts = {outcome: outcomes[folder, outcome] for outcome in OUTCOMES}
        rows.append(
            {
                "folder": folder,
                "depth": len(above),
                "title": spec.title if spec else "",
                "intent": spec.intent if spec else "",
                "owners": spec.owners if spec else (),
                "spec": {"file": spec.file, "line": 1} if spec else None,
                "files": files.get(folder),  # None: the map has it folded into another.
                "entrances": entrances[folder],
                "gaps": gaps[folder],
                "counts": [{"outcome": each, "count": n} for each, n in counts.items() if n],
            }
        )
        above.append(folder)
    return {"components": rows}


VIEW = View("components", "Components", read)
