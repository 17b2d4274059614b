"""Sets a rule's frozen bypasses apart from its new ones, and keeps its baseline current."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from msgspec.structs import replace

from coherence.enforcement.baseline import BYPASSES, Freeze, Frozen, Slot, frozen_sites, meaning
from coherence.enforcement.report import Line, Result
from coherence.journal.runs import FROZEN, Place, Verdict
from coherence.journal.shards import list_shards
from coherence.journal.sources import STORES
from coherence.model.quoting import counted, frozen_count
from coherence.spec.model import Invariant

if TYPE_CHECKING:
    from coherence.journal.index import Index


class Baselines:
    """A project's. A result is the same object for as long as nothing behind it changes."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._index: Index | None = None
        self._basis: object = None
        self._frozen: dict[str, Frozen] = {}
        self._applied: dict[str, tuple[Result, Result]] = {}

    def close(self) -> None:
        if self._index:
            self._index.close()
        self._index = self._basis = None

    def of(self, rules: Collection[Invariant], watch: bool = False) -> dict[str, Frozen]:
        """By address. `rules` are all of the project's."""
        if self._index is None:
            if not list_shards(f"{self._root}/{STORES[0]}"):
                return {}
            from coherence.journal.index import Index

            self._index = Index(self._root, watch)
        self._index.refresh()
        if (basis := (self._index.version, rules)) != self._basis:
            self._frozen = frozen_sites(self._index.answers(BYPASSES.topic), rules)
            self._basis, self._applied = basis, {}
        return self._frozen

    def apply(
        self, results: list[Result], rules: Collection[Invariant], watch: bool
    ) -> list[Result]:
        frozen = self.of(rules, watch) if any(result.bypasses for result in results) else {}
        return [self._one(r, frozen[r.address]) if r.address in frozen else r for r in results]

    def _one(self, result: Result, frozen: Frozen) -> Result:
        if self._applied.get(result.address, (None,))[0] is not result:
            self._applied[result.address] = result, with_baseline(result, frozen)
        return self._applied[result.address][1]


def with_baseline(result: Result, baseline: Frozen) -> Result:
    room, kept = baseline.counts.copy(), set()
    # Where a symbol has too many, the lines that were there at the freeze are the frozen ones.
    for line in sorted(result.bypasses, key=lambda line: _digest(line) not in baseline.texts):
        needed = count_uses([line])
        if all(room[slot] >= uses for slot, uses in needed.items()):
            room.subtract(needed)
            kept.add(line)
    if not kept:
        return result
    frozen = tuple(line for line in result.bypasses if line in kept)
    new = tuple(line for line in result.bypasses if line not in kept)
    is_new = {(line.file, line.line) for line in new}
    entry = replace(
        result.entry,
        bypasses=tuple(p for p in result.entry.bypasses if (p.file, p.line) in is_new),
        frozen=tuple(Place(line.file, line.line, line.symbol) for line in frozen),
    )
    count = frozen_count(frozen)
    if new:
        entry = replace(entry, reason=f"{counted(len(new), 'bypass', 'bypasses')}, beside {count}")
    elif result.doubt:
        entry = replace(entry, verdict=Verdict.NOT_RUN, grade=None, reason=result.doubt)
    else:
        entry = replace(
            entry, verdict=Verdict.PASS, grade=FROZEN, enforcer="Coherence", reason=count
        )
    return replace(result, entry=entry, bypasses=new, frozen=frozen)


def count_uses(lines: Iterable[Line]) -> Counter[Slot]:
    """Uses and not lines, so that joining or splitting lines changes nothing."""
    return Counter((line.file, symbol) for line in lines for symbol in line.uses or [line.symbol])


def still_needed(result: Result, baseline: Frozen, unsearched: Collection[str]) -> Counter[Slot]:
    """The baseline, less what is surely fixed. A site that is only excused or in doubt is not."""
    present = count_uses([*result.frozen, *result.bypasses])
    sites = (site for site in result.entry.sites or () if site.of == "protected")
    hidden = {(s.file, s.symbol) for s in sites if s.standing != "bypass"} - present.keys()
    hidden |= count_uses([*result.possible, *result.exempt]).keys()
    for slot, count in baseline.counts.items():
        if slot in hidden or slot[0] in unsearched:
            present[slot] = count
    return baseline.counts & present


def freeze(rule: Invariant, counts: Counter[Slot], lines: Sequence[Line]) -> Freeze:
    sites: dict[str, dict[str, int]] = defaultdict(dict)
    for (file, symbol), count in sorted(counts.items()):
        sites[file][symbol] = count
    protects, doors = meaning(rule) or ("", "")
    texts = tuple(sorted(set(map(_digest, lines))))
    return Freeze(rule.component, rule.name, dict(sites), protects, doors, texts)


def _digest(line: Line) -> str:
    text = "\n".join((line.file, line.symbol, "".join(line.text.split())))
    return f"{crc32(text.encode(errors='replace')):08x}"
