"""Whether an oracle's test is still there, and still runs."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from coherence.code.languages import language_of
from coherence.enforcement.classify import is_test_path
from coherence.model.quoting import quoted
from coherence.oracles.definitions import Definition, find_definition
from coherence.oracles.titles import function_of
from coherence.spec.model import Invariant
from coherence.weakening.chokepoints import Loss
from coherence.weakening.comparison import Comparison


def oracle_losses(comparison: Comparison, old: Invariant, new: Invariant) -> Iterator[Loss]:
    if not (old.via and new.via):
        return
    before = _before(comparison, old.via)
    if not before:  # Its title is computed, or its language is not read. Only a run can tell.
        return
    now = _now(comparison, new.via, before)
    files, title = (*now, *before), quoted(new.via)
    is_same = bool({d.fingerprint for d in now.values()} & {d.fingerprint for d in before.values()})
    if new.via != old.via and not is_same:
        is_left = bool(_now(comparison, old.via, before))
        if now and (is_left or _before(comparison, new.via)):
            what = f"rests on the test {title} in place of {quoted(old.via)}"
            yield Loss("test replaced", what, old.via, new.via, files)
        if not now and is_left:
            return  # Half a rename. A title that matches no test fails the run.
    if not now:
        yield Loss("test deleted", f"has lost its test {title}", old.via, None, files)
    elif len(_marked(now)) > len(_marked(before)):
        path = _marked(now)[0]
        what = f"rests on the test {title}, which is now marked {now[path].mark} in {quoted(path)}"
        yield Loss("test skipped", what, old.via, "skipped", files)


def _marked(found: dict[str, Definition]) -> list[str]:
    return [path for path, definition in found.items() if definition.mark]


def _before(comparison: Comparison, via: str) -> dict[str, Definition]:
    if comparison.commit is None:
        return {}
    words = re.findall(r"\w+", function_of(via.partition("[")[0]), re.ASCII)
    files = comparison.commit.holding(words[-1]) if words else sorted(comparison.old_files)
    folders = comparison.before.config.test_folders
    return _defined(via, (p for p in files if is_test_path(p, folders)), comparison.old_text)


def _now(comparison: Comparison, via: str, before: Iterable[str]) -> dict[str, Definition]:
    """Where it was, or else wherever it has moved."""
    present, folders = comparison.project.tree.followed, comparison.after.config.test_folders
    return _defined(via, (p for p in before if p in present), comparison.new_text) or _defined(
        via, sorted(p for p in present if is_test_path(p, folders)), comparison.new_text
    )


def _defined(via: str, paths: Iterable[str], read: Callable[[str], bytes]) -> dict[str, Definition]:
    found = {path: _definition(via, path, read(path)) for path in paths if language_of(path)}
    return {path: definition for path, definition in found.items() if definition}


_definition = lru_cache(maxsize=256)(find_definition)
