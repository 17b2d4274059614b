"""Records that were rewritten, baselines that grew, and approvals that no person gave."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

from coherence.enforcement.baseline import BYPASSES, Slot, frozen_sites
from coherence.journal.index import Index
from coherence.journal.records import DECODER, Approval, Record
from coherence.journal.shards import DECODING_ERRORS, Store, list_shards
from coherence.model.quoting import counted, quoted
from coherence.model.weakenings import Weakening, weakening_id
from coherence.oracles.definitions import digest
from coherence.spec.model import Invariant
from coherence.weakening.chokepoints import meaning
from coherence.weakening.comparison import Comparison
from coherence.workspace.base import Commit
from coherence.workspace.git import git, split_paths
from coherence.workspace.root import RECORDS_FOLDER

JOURNAL = f"{RECORDS_FOLDER}/journal"
_STORES = tuple(f"{RECORDS_FOLDER}/{store}" for store in get_args(Store))


def rewritten(commit: Commit) -> Iterator[Weakening]:
    """A record may move to another file of its store, but must still be there."""
    if not any(store in commit.folders for store in _STORES):
        return
    options = ("-z", "--name-only", "--relative", "--no-renames", "--diff-filter=a")
    changed = split_paths(git(commit.root, "diff-index", *options, commit.id, "--", *_STORES))
    for path, content in commit.read_all(p for p in changed if ".json" in p).items():
        lost = _records(content) - _records_in(commit.root / path)
        store = commit.root / posixpath.dirname(path)
        for name in list_shards(str(store)) if lost else ():
            lost -= _records_in(store / name)
        # Deleting a line that a crash cut short is what we advise.
        if whole := sorted(line.decode(errors="replace") for line in lost if line.endswith(b"}")):
            yield Weakening(
                id=weakening_id("record", digest(whole)),
                kind="record",
                file=path,
                sentence=f"{counted(len(whole), 'append-only record')} rewritten or removed.",
                subject=path,
            )


def _records(content: bytes) -> set[bytes]:
    lines = content.removeprefix(b"\xef\xbb\xbf").replace(b"\x1e", b"\n").splitlines()
    return set(filter(None, map(bytes.strip, lines)))


def _records_in(path: Path) -> set[bytes]:
    return _records(path.read_bytes()) if path.is_file() else set()


def grown_baselines(
    comparison: Comparison, pairs: dict[Invariant, Invariant | None], journal: Index
) -> Iterator[Weakening]:
    frozen = frozen_sites(journal.answers(BYPASSES.topic), comparison.after.invariants)
    if not frozen:
        return
    recorded = records_at(comparison.commit, BYPASSES.topic, '"retraction"')
    earlier = frozen_sites(recorded, comparison.before.invariants)
    for old, new in pairs.items():
        if not (new and old.is_searched and new.address in frozen):
            continue
        counts, records, _ = frozen[new.address]
        known = earlier.get(old.address)
        if grown := counts - (known.counts if known else _old_bypasses(comparison, new, counts)):
            sites = quoted(", ".join(f"{symbol} in {file}" for file, symbol in sorted(grown)))
            rule = meaning(old.chokepoint) if old.chokepoint else old.address
            files = [file_of(comparison.project.root, id) for id in records]
            yield Weakening(
                id=weakening_id("baseline", rule, sorted(grown.items())),
                kind="baseline",
                file=files[-1],
                sentence=f"The baseline of {quoted(old.title)} has grown by {sites}.",
                subject=old.address,
                causes=tuple(files),
            )


def _old_bypasses(comparison: Comparison, rule: Invariant, frozen: Counter[Slot]) -> Counter[Slot]:
    """A first baseline may freeze what was there already."""
    files = {file for file, _ in frozen} - comparison.before.bypassing.keys()
    texts = comparison.commit.read_all(files) if comparison.commit else {}
    same = {file for file, text in texts.items() if text and text == comparison.new_text(file)}
    found = Counter({slot: count for slot, count in frozen.items() if slot[0] in same})
    staged = {
        f: text.decode(errors="replace") for f, text in texts.items() if text and f not in same
    }
    lines = comparison.project.bypasses_in(staged) if staged else {}
    for line in lines.get(rule.address, ()):
        found.update((line.file, symbol) for symbol in line.uses or (line.symbol,))
    return found


def records_at(commit: Commit | None, *marks: str) -> Iterator[Record]:
    """The journal's, from the files that hold one of these texts."""
    if commit is None or JOURNAL not in commit.folders:
        return
    paths = {path for mark in marks for path in commit.holding(mark, [JOURNAL])}
    for content in commit.read_all(paths).values():
        for line in _records(content):
            with suppress(*DECODING_ERRORS):
                yield DECODER.decode(line)


def false_approvals(root: Path, approvals: Iterable[Approval]) -> Iterator[Weakening]:
    for approval in approvals:
        yield Weakening(
            id=weakening_id("approval", approval.id, approval.weakening),
            kind="approval",
            file=file_of(root, approval.id),
            sentence=f"No person confirmed the approval {quoted(approval.id)} of "
            f"{quoted(approval.weakening)}, so it does not count.",
            subject=approval.id,
        )


def file_of(root: Path, id: str) -> str:
    names = sorted(list_shards(f"{root}/{JOURNAL}"))
    holders = (name for name in names if id.encode() in (root / JOURNAL / name).read_bytes())
    return posixpath.join(JOURNAL, next(holders, "")).rstrip("/")
