"""The recorded runs and refutations, newest first."""

from contextlib import suppress
from functools import lru_cache

import msgspec
from msgspec import Struct

from coherence.journal.runs import Place
from coherence.journal.shards import DECODING_ERRORS, Mark, Signature, list_shards, read_shard
from coherence.scope.sources import Sources
from coherence.scope.view import Query, View, number

_FIRST_PAGE = 100


class _Entry(Struct, frozen=True):
    component: str
    name: str
    form: str
    verdict: str
    reason: str = ""
    bypasses: tuple[Place, ...] = ()


class _Row(Struct, frozen=True, omit_defaults=True):
    """What is shown of a run or a refutation."""

    at: str
    session: str = ""
    agent: str = ""
    work: str | None = None
    commit: str | None = None
    dirty: bool = False
    latency: float | None = None
    invariants: tuple[_Entry, ...] = ()
    kind: str = "run"
    component: str = ""
    name: str = ""
    broke: str = ""
    verdict: str = ""
    reason: str = ""


def read(sources: Sources, query: Query) -> dict[str, object]:
    shards = list_shards(sources.runs_folder).items()
    rows = {row for name, found in shards for row in _rows(f"{sources.runs_folder}/{name}", found)}
    newest = sorted(rows, key=lambda row: (row.at, row.session), reverse=True)
    limit = number(query, "limit", _FIRST_PAGE)
    return {"runs": newest[:limit], "hasMore": len(newest) > limit}


@lru_cache(4096)
def _rows(path: str, version: Signature) -> list[_Row]:
    rows = []
    for _, content in read_shard(path, Mark()).records:
        with suppress(*DECODING_ERRORS):  # `coherence spec --check` reports the damage.
            rows.append(msgspec.json.decode(content, type=_Row))
    return [row for row in rows if row.invariants or row.broke]


VIEW = View("runs", "Runs", read)
