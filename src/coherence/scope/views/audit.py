"""The log of decisions, newest first, with the week's trend."""

from coherence.audit.entry import ALLOWED, DENIED
from coherence.audit.reading import Filter, latest, log_of
from coherence.audit.summary import week
from coherence.audit.verify import verify
from coherence.scope.sources import Sources
from coherence.scope.view import Query, View, number

_FIRST_PAGE = 100
_VERIFIED = 2000  # The page asks again at each call. `coherence audit verify` checks them all.


def read(sources: Sources, query: Query) -> dict[str, object]:
    log, limit = log_of(sources.root), number(query, "limit", _FIRST_PAGE)
    chosen = {name: query.get(name, "") for name in ("decision", "tool", "session", "rule")}
    only = Filter(**chosen, words=query.get("q", ""))
    if only.decision == "let through":
        only = only._replace(decision=ALLOWED, rule=only.rule or "?*")
    found = latest(log, only, limit + 1)
    return {
        "entries": found[:limit],
        "hasMore": len(found) > limit,
        "decisions": [DENIED, "let through", ALLOWED],
        "week": week(log),
        "chain": verify(log, only_last=_VERIFIED),
        "verified": _VERIFIED,
    }


# A snapshot gets passed around, and this holds every command that was run.
VIEW = View("audit", "Audit", read, is_held=False)
