"""The journal as a timeline, with citations both ways, and the work orders."""

from collections.abc import Iterator
from typing import Any

from coherence.journal.index import Filter, Index
from coherence.journal.records import KINDS, Record, references, subject
from coherence.scope.sources import Sources
from coherence.scope.view import Query, View, number

_FIRST_PAGE = 100


def read(sources: Sources, query: Query) -> dict[str, object]:
    journal, limit = sources.journal, number(query, "limit", _FIRST_PAGE)
    if "id" in query:
        record = journal.get(query["id"], anywhere=True)
        return {
            "records": _described(journal, [record] if record else [], journal.citing(query["id"]))
        }
    only = Filter([query["kind"]] if "kind" in query else (), agent=query.get("agent"))
    if words := query.get("q", "").replace('"', " ").split():
        is_searchable = any(map(str.isalnum, query["q"]))
        prefixes = " ".join(f"{word}*" for word in words)
        found = journal.search(prefixes, limit + 1, only) if is_searchable else []
    else:
        found = journal.records(only, limit + 1)[::-1]
    return {
        "records": _described(journal, found[:limit], found),
        "hasMore": len(found) > limit,
        "kinds": [kind for kind in KINDS if journal.records(Filter([kind]), 1)],
        "orders": [
            {"id": o.id, "state": o.state, "objective": o.objective, "owner": o.owner}
            for o in journal.orders()
            if not o.is_final
        ],
    }


def _described(journal: Index, records: list[Record], near: list[Record]) -> list[object]:
    """`near` are the records among which to look for those that cite them."""
    citing: dict[str, dict[str, Record]] = {}
    for other in (*near, *journal.answers_to([record.id for record in records])):
        for id in references(other):
            citing.setdefault(id, {})[other.id] = other
    return [
        _brief(record)
        | {
            "record": record,
            "cites": [
                _brief(cited) if (cited := journal.get(id, anywhere=True)) else {"id": id}
                for id in references(record)
            ],
            "citedBy": [
                _brief(other) | {"answers": getattr(other, "of", None) == record.id}
                for other in citing.get(record.id, {}).values()
            ],
        }
        for record in records
    ]


def _brief(record: Record) -> dict[str, object]:
    return {"id": record.id, "kind": record.kind, "glyph": record.glyph, "subject": subject(record)}


def further(answer: Any) -> Iterator[Query]:
    rows = answer["records"]
    ids = [each["id"] for row in rows for each in (row, *row["cites"], *row["citedBy"])]
    return ({"id": id} for id in dict.fromkeys([*ids, *(o["id"] for o in answer["orders"])]))


VIEW = View("journal", "Journal", read, further)
