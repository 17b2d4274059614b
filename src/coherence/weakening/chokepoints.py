"""Whether a chokepoint rule still forbids all that it did. A rename or a move loses nothing."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from coherence.code.targets import Target
from coherence.enforcement.classify import is_test_path
from coherence.model.quoting import quoted
from coherence.spec.model import ChokepointForm, Invariant, Thing
from coherence.weakening.comparison import Comparison
from coherence.workspace.registry import is_within

_BREADTH = {"prose": 0, "symbol": 2, "module": 3, "package": 4}


class Loss(NamedTuple):
    kind: str
    what: str  # Follows the invariant's name.
    before: object
    after: object
    causes: tuple[str, ...] = ()


def chokepoint_losses(comparison: Comparison, old: Invariant, new: Invariant) -> Iterator[Loss]:
    was, now = old.chokepoint, new.chokepoint
    if was is None or now is None:
        return
    if _protects_less(comparison, was.protects, old.component, now.protects, new.component):
        what = f"protects {quoted(now.protects.text)} in place of {quoted(was.protects.text)}"
        yield Loss("protects", what, spelled(was.protects), spelled(now.protects))
    if doors := _new_doors(comparison, was, old.component, now, new.component):
        what = f"also admits {quoted(', '.join(door.text for door in doors))}"
        yield Loss("doors", what, meaning(was), sorted(map(spelled, doors)))
    if folders := widened(comparison, was.exempt, now.exempt):
        what = f"no longer applies in {quoted(', '.join(folders))}"
        yield Loss("from", what, meaning(was), folders)


def widened(comparison: Comparison, before: Iterable[str], after: Iterable[str]) -> list[str]:
    """The folders that are neither within an earlier one nor an earlier one moved."""
    dropped = sorted(set(before) - set(after))
    added = []
    for folder in sorted(f for f in after if not any(is_within(f, old) for old in before)):
        if origin := next((old for old in dropped if comparison.was_moved(old, folder)), None):
            dropped.remove(origin)
        else:
            added.append(folder)
    return added


def meaning(form: ChokepointForm) -> object:
    return spelled(form.protects), sorted(map(spelled, form.doors)), sorted(form.exempt)


def spelled(thing: Thing) -> tuple[str, str]:
    return thing.name, thing.path


def _protects_less(comparison: Comparison, was: Thing, home: str, now: Thing, at: str) -> bool:
    if spelled(was) == spelled(now) or was.kind == "prose":
        return False
    old, new = _still(comparison, was, home), comparison.locate(now, at)
    if new is None:  # The check itself then says that it cannot run, and may be half a rename.
        return now.kind == "prose"
    if old:
        return not new.holds(old.path, old.name)
    if _breadth(now) == _breadth(was):
        return comparison.existed(new)  # Otherwise it is the same thing, renamed or moved.
    return _breadth(now) < _breadth(was)


def _new_doors(
    comparison: Comparison, was: ChokepointForm, home: str, now: ChokepointForm, at: str
) -> list[Thing]:
    known, kept = set(map(spelled, was.doors)), set(map(spelled, now.doors))
    if kept <= known:
        return []
    old = {door: _still(comparison, door, home) for door in was.doors}
    dropped = [door for door in was.doors if spelled(door) not in kept]
    added = []
    for door in (door for door in now.doors if spelled(door) not in known):
        new = comparison.locate(door, at)
        if new and any(each and each.holds(new.path, new.name) for each in old.values()):
            continue
        renamed = [
            each
            for each in dropped
            # A door that names nothing fails the check in any case.
            if new is None
            or (
                old[each] is None
                and _breadth(door) <= _breadth(each)
                and not comparison.existed(new)
            )
        ]
        if renamed:
            dropped.remove(renamed[0])
        else:
            added.append(door)
    return added


def _still(comparison: Comparison, thing: Thing, component: str) -> Target | None:
    """A bare name that is gone may find a local variable or a test's helper, which is not it."""
    found = comparison.locate(thing, component)
    if found and not thing.path:
        is_test = is_test_path(found.path, comparison.after.config.test_folders)
        if is_test or (found.name != thing.name and _was_top_level(comparison, thing)):
            return None
    return found


def _was_top_level(comparison: Comparison, thing: Thing) -> bool:
    files = comparison.commit.holding(thing.name) if comparison.commit else []
    return any(comparison.existed(Target(path, thing.name)) for path in files)


def _breadth(thing: Thing) -> int:
    return _BREADTH[thing.kind] - ("." in thing.name)
