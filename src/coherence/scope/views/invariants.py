"""Each invariant, with where it stands and the evidence."""

from msgspec.structs import asdict

from coherence.enforcement.classify import Standing
from coherence.scope.sources import Sources
from coherence.scope.view import Query, View
from coherence.spec.model import Invariant
from coherence.spec.states import unanswered_shapes
from coherence.spec.status import OUTCOMES


def read(sources: Sources, query: Query) -> dict[str, object]:
    statuses = sources.statuses
    worst_first = sorted(statuses, key=lambda each: OUTCOMES.index(statuses[each].outcome))
    return {
        "invariants": [described(sources, each) for each in worst_first],
        "problems": sources.project.problems,
    }


def described(sources: Sources, invariant: Invariant) -> dict[str, object]:
    status = sources.statuses[invariant]
    keys = ((invariant.component, invariant.name, form) for form in invariant.forms)
    results = [sources.results[key] for key in keys if key in sources.results]
    sites = [site for result in results for site in result.entry.sites or ()]
    return asdict(status) | {
        "address": status.address,
        "outcome": status.outcome,
        "over": invariant.over,
        "crossing": invariant.crossing,
        "kinds": invariant.kinds,
        "checklist": invariant.checklist,
        "unanswered": unanswered_shapes(invariant),
        "refuted": invariant.refuted,
        "refutation": next((result.entry.refutation for result in results), None),
        "bypasses": [line for result in results for line in result.bypasses],
        "possible": [line for result in results for line in result.possible],
        "frozen": [line for result in results for line in result.frozen],
        "remedy": next((result.remedy for result in results if result.bypasses), None),
        "reliance": [s for s in sites if s.standing == Standing.RELIANCE and not s.test],
    }


VIEW = View("invariants", "Invariants", read)
