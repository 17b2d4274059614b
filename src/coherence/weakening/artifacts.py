"""Artifacts that the config no longer tracks, or no longer holds strictly."""

from collections.abc import Iterator

from coherence.freshness.policy import Policy, Tracking, covers, unescaped
from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakening
from coherence.weakening.comparison import Comparison
from coherence.weakening.settings import in_config


def artifact_weakenings(comparison: Comparison) -> Iterator[Weakening]:
    before, after = comparison.before.config, comparison.after.config
    if before.artifacts == after.artifacts:
        return
    was, now, root = Policy(before), Policy(after), comparison.project.root
    entries = [e for c in (after, before) for e in (*c.artifacts.track, *c.artifacts.strict)]
    entries = list(dict.fromkeys(entry.removeprefix("!") for entry in entries))
    moved = comparison.was_moved
    told: list[str] = []
    # A glob matches its own text, and so stands for the files that are yet to be written.
    for name in (*entries, *sorted(comparison.old_files)):
        path = unescaped(name) if name in entries else name
        old, new = was.of(path), now.of(path)
        if new >= old or any(covers(entry, path) for entry in told):
            continue
        is_gone = path in comparison.old_files and not (root / path).exists()
        if is_gone or any(now.of(e) >= old and moved(path, e) for e in map(unescaped, entries)):
            continue
        told.append(name)
        lost = "tracked: agents will not hear when it changes" if not new else "strict"
        sentence = f"{quoted(path)} is no longer {lost}."
        key = "artifacts", "track" if new is Tracking.NONE else "strict"
        yield in_config(comparison, "artifact", key, sentence, path.lower())
