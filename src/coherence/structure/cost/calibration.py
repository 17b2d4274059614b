"""Sets what `economy` predicts for each turn's change against what its actor did read."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from coherence.journal.index import Index
from coherence.journal.records import Defect
from coherence.journal.runs import Entry, Verdict
from coherence.journal.stamp import timestamp
from coherence.journal.store import entries_since
from coherence.model.events import Actor
from coherence.structure.cost.economy import Economy
from coherence.structure.cost.sources import Sources
from coherence.workspace.git import git, head, split_paths
from coherence.workspace.registry import is_within
from coherence.workspace.touches import Act, Touch

Outcome = Literal["defect", "clean", "unknown"]


class Turn(NamedTuple):
    """An actor's work up to a stop at which it had written something."""

    actor: Actor
    at: float
    patch: set[str]
    reads: set[str]  # Since its last such stop.
    known: set[str]  # All that it had read or written.


class Sample(Struct, frozen=True, kw_only=True, rename="camel"):
    at: str
    session: str
    subagent: str | None
    agent: str
    patch: list[str]
    overlap: list[str]  # Predicted and read.
    unpredicted: list[str]
    unread: list[str]  # Predicted, and not read in this turn or an earlier one.
    coverage: float | None  # The predicted share of the reads. None: it read nothing.
    outcome: Outcome
    because: str = ""  # What makes it a defect.


class Totals(Struct, frozen=True, rename="camel"):
    samples: int
    coverage: float | None
    coverage_beyond_patch: float | None  # A patch's own files are always predicted.
    unread_per_sample: float | None


def turns(touches: Sequence[Touch]) -> Iterator[Turn]:
    seen: dict[str, set[str]] = defaultdict(set)
    acts: dict[str, list[Touch]] = defaultdict(list)
    for touch in touches:
        actor = touch.actor.id
        if touch.act is not Act.STOPPED:
            seen[actor].add(touch.path)
            acts[actor].append(touch)
        elif patch := {each.path for each in acts[actor] if each.act is Act.WROTE}:
            reads = {each.path for each in acts.pop(actor) if each.act is not Act.WROTE}
            yield Turn(touch.actor, touch.at, patch, reads, set(seen[actor]))


def compare(sources: Sources, economy: Economy, chosen: Sequence[Turn]) -> list[Sample]:
    """Predictions are made from today's code, less the files that came after each stop."""
    if not chosen:
        return []
    root, first = sources.root, min(turn.at for turn in chosen)
    arrived = _arrivals(sources, first)
    entries = entries_since(root, _stamp(first))
    with closing(Index(root)) as index:
        index.refresh()
        defects = index.standing(Defect, _stamp(first))
    samples = []
    for turn in chosen:
        predicted = {
            reading.path
            for reading in economy.predict(turn.patch)
            if reading.path in turn.known or arrived.get(reading.path, 0) <= turn.at
        }
        # Ignored and deleted files cannot be predicted, so they would only count against it.
        reads, at = turn.reads & sources.tree.followed.keys(), _stamp(turn.at)
        outcome, because = _outcome(
            turn.patch,
            [defect for defect in defects if defect.at >= at],
            [entry for when, entry in entries if when >= at],
        )
        sample = Sample(
            at=at,
            session=turn.actor.session,
            subagent=turn.actor.subagent,
            agent=turn.actor.name,
            patch=sorted(turn.patch),
            overlap=sorted(predicted & reads),
            unpredicted=sorted(reads - predicted),
            unread=sorted(predicted - turn.known),
            coverage=_share(len(predicted & reads), len(reads)),
            outcome=outcome,
            because=because,
        )
        samples.append(sample)
    return samples


def totals(samples: Sequence[Sample]) -> Totals:
    overlap = sum(len(each.overlap) for each in samples)
    beyond = sum(len({*each.overlap} - {*each.patch}) for each in samples)
    missed = sum(len(each.unpredicted) for each in samples)
    unread = _share(sum(len(each.unread) for each in samples), len(samples))
    shares = _share(overlap, overlap + missed), _share(beyond, beyond + missed)
    return Totals(len(samples), *shares, unread)


def _outcome(
    patch: Collection[str], defects: list[Defect], entries: list[Entry]
) -> tuple[Outcome, str]:
    def touches(places: Collection[str]) -> bool:
        return any(is_within(path, place) for place in places for path in patch)

    if defect := next((each for each in defects if touches(each.files)), None):
        return "defect", defect.id
    for entry in (each for each in entries if each.verdict is Verdict.FAIL):
        # A bypass elsewhere is no fault of a patch to the protected file.
        if touches([place.file for place in entry.bypasses] or entry.files):
            return "defect", f"{entry.component}/{entry.name}"
    is_clean = any(each.verdict is Verdict.PASS and touches(each.files) for each in entries)
    return "clean" if is_clean else "unknown", ""


def _arrivals(sources: Sources, since: float) -> dict[str, float]:
    """For files that may be newer than a time, a moment by which each was there."""
    root = sources.root
    written = {path: signed.modified / 1e9 for path, signed in sources.tree.followed.items()}
    if head(root) is None:
        return {}
    untracked = split_paths(git(root, "ls-files", "-z", "--others", "--exclude-standard"))
    found = {path: written[path] for path in untracked if path in written}
    options = "--relative", "--no-renames", "--diff-filter=A", "--name-only", "-z"
    log = git(root, "log", f"--since=@{int(since)}", "--format=%x01%ct", *options)
    for commit in os.fsdecode(log).split("\x01")[1:]:
        at, *paths = commit.replace("\0\n", "\0").split("\0")
        found |= {path: min(int(at), written[path]) for path in paths if path in written}
    return found


def _stamp(seconds: float) -> str:
    return timestamp(datetime.fromtimestamp(seconds, UTC))


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
