"""Finds a project's rejected names. A file is read again only after it changed."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from coherence.journal.records import BASELINE_OPENING, DECODER, Decision, texts
from coherence.journal.shards import DECODING_ERRORS, list_shards
from coherence.journal.sources import STORES
from coherence.lexicon.finder import Finder, Hit
from coherence.lexicon.words import digest
from coherence.model.problems import Problem
from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import cache_folder
from coherence.workspace.parallel import spread
from coherence.workspace.sealed import read_sealed, sealed
from coherence.workspace.tree import Signature, signature

# A file this young may be written again within the same tick of its clock.
_SETTLED_NS = 50_000_000
# They quote what was rejected, or what a person said.
_QUOTING_FIELDS = frozenset({"over", "human", "session", "agent", "binding", "files", "about"})


class _Read(Struct, array_like=True, gc=False):
    signature: Signature
    hits: list[Hit]


class _Kept(Struct):
    basis: str
    files: dict[str, _Read]


class Scan(Struct):
    hits: list[Hit]
    in_records: list[Hit]  # Records cannot be edited, so these fail nothing.
    unread: list[Problem]


def scan(finder: Finder, files: Iterable[str], with_records: bool = False) -> Scan:
    root, kept, began = finder.root, _Cache(finder), time.time_ns()
    records = [f"{s}/{n}" for s in STORES for n in list_shards(f"{root}/{s}") if with_records]
    paths = [*filter(finder.reads, files), *records] if finder.lexicon.bans else []
    result, stale = Scan([], [], []), []
    found: dict[str, list[Hit]] = {}
    for path in paths:
        known = kept.files.get(path)
        if known and known.signature == _signed(f"{root}/{path}"):
            found[path] = known.hits
        else:
            stale.append(path)
    shards = set(records)
    for path, read in zip(stale, spread(lambda p: _read(finder, p, shards), stale), strict=True):
        if isinstance(read, Problem):
            result.unread.append(read)
        elif read:
            found[path] = read.hits
            if read.signature.changed < began - _SETTLED_NS:
                kept.files[path] = read
    if stale:
        kept.save()
    for path in sorted(path for path, hits in found.items() if hits):
        (result.in_records if path in shards else result.hits).extend(found[path])
    return result


def _signed(path: str) -> Signature | None:
    with suppress(OSError):
        return signature(path)
    return None


def _read(finder: Finder, path: str, shards: Collection[str]) -> _Read | Problem | None:
    try:
        if (signed := signature(f"{finder.root}/{path}")) is None:
            return None
        hits = _in_records(finder, path) if path in shards else finder.in_file(path)
        return _Read(signed, sorted(hits))
    except OSError as error:
        return Problem(path, 1, f"Was not checked: {error.strerror}.", "Make it readable.")


def _in_records(finder: Finder, path: str) -> Iterator[Hit]:
    content = (finder.root / path).read_bytes()
    lines = content.splitlines()
    for number in sorted(finder.lines_that_spell(content)):
        with suppress(*DECODING_ERRORS):
            record = DECODER.decode(lines[number - 1].strip(b"\x1e"))
            if isinstance(record, Decision) and BASELINE_OPENING.match(record.chose):
                continue
            fields = msgspec.structs.asdict(record)
            said = texts([fields[name] for name in fields.keys() - _QUOTING_FIELDS])
            for hit in finder.in_text("record.md", "\n".join(sorted(said)).encode()):
                if hit.line:
                    yield Hit(path, number, hit.name, hit.spelled, f"{record.id}: {hit.text}")


def findings_file(root: Path) -> Path:
    return cache_folder() / "lexicon" / f"{digest(str(root))}.msgpack"


class _Cache:
    def __init__(self, finder: Finder) -> None:
        self._path = findings_file(finder.root)
        lexicon, libraries = finder.lexicon, [*finder.libraries.sites, finder.root / "node_modules"]
        own_code = Path(__file__).parent
        signatures = list(map(signature, [own_code, *libraries]))
        self._basis = digest(lexicon.basis, repr(signatures))
        kept = read_sealed(self._path, _Kept)
        self.files: dict[str, _Read] = kept.files if kept and kept.basis == self._basis else {}

    def save(self) -> None:
        with suppress(OSError, UnicodeEncodeError):  # A sandbox may keep us from the cache.
            replace_file(self._path, sealed(_Kept(self._basis, self.files)))
