"""Whether a `depends on:` or `exposes:` line still refuses all that it did.

Imaginary imports are put to the borders of both sides, so that a nested spec which carves a
folder out of the rule counts, and a split or a move does not.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator

from msgspec.structs import replace

from coherence.code.import_model import Import, Written
from coherence.code.languages import language_of
from coherence.enforcement.borders import Borders
from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakening, weakening_id
from coherence.spec.boundaries import DEEP, enclosing
from coherence.spec.model import Boundary
from coherence.weakening.comparison import Comparison
from coherence.workspace.registry import is_within

_OUTSIDER = "../any.py"
_ANY = "\0"  # A name that no line spells.


def boundary_weakenings(comparison: Comparison) -> Iterator[Weakening]:
    before, after = comparison.before.boundaries, comparison.after.boundaries
    if set(map(_meaning, before)) == set(map(_meaning, after)):
        return
    moved = _moves(comparison, _places(before), _places(after))
    earlier = [_relocated(each, moved) for each in before]
    present = {(each.path, each.is_facade): each for each in after}
    causes = tuple(sorted({each.file for each in {*before} ^ {*after}}))
    for old in filter(None, (each.boundary for each in comparison.before.invariants)):
        was = _relocated(old, moved)
        now = present.get((was.path, was.is_facade))
        nested = [each for each in after if is_within(each.path, was.path)]
        if now is None:
            kind, opened = "removed", set[str]()
        elif was.is_facade:
            kind = "exposes"
            opened = _exposed(was, earlier, after, nested) - _renamed(comparison, old, now)
        else:
            kind, opened = "depends on", _admitted(was, earlier, after, nested)
        if now is None or opened:
            shown = quoted(", ".join(sorted(opened)).replace(_ANY, "*"))
            what = f"also {was.verb} {shown}" if now else f"has lost its `{was.verb}:` line"
            yield Weakening(
                id=weakening_id(kind, _meaning(old), sorted(opened)),
                kind=kind,
                file=(now or old).file,
                line=now.line if now else 1,
                sentence=f"{quoted(was.path)} {what}.",
                subject=old.address,
                causes=causes,
            )


def _meaning(boundary: Boundary) -> tuple[object, ...]:
    return boundary.path, boundary.verb, boundary.is_inverted, *sorted(boundary.items)


def _admitted(
    was: Boundary, before: Collection[Boundary], after: Collection[Boundary], nested: list[Boundary]
) -> set[str]:
    old, new = (Borders([b for b in side if not b.is_facade]) for side in (before, after))
    targets = {".", *_places(before), *_places(after)}
    return {
        "any other code" if target == "." else target
        for user in {each.path for each in nested}
        for target in targets
        if was in _refusals(old, user, target) and not _refusals(new, user, target)
    }


def _exposed(
    was: Boundary, before: Collection[Boundary], after: Collection[Boundary], nested: list[Boundary]
) -> set[str]:
    old, new = Borders(before), Borders(after)
    opened = set()
    for each in nested:
        own = each.path == was.path
        names = {_ANY, *(each.items if each.is_facade else ()), *(was.items if own else ())}
        file = each.path if language_of(each.path) else f"{each.path}/__init__.py"
        target = posixpath.normpath(file)
        opened |= {
            name if own else f"{name} of {each.path}"
            for name in names
            if was in _refusals(old, _OUTSIDER, target, name)
            and not _refusals(new, _OUTSIDER, target, name)
        }
    return opened


def _refusals(borders: Borders, user: str, target: str, name: str = "") -> list[Boundary]:
    found = Import(target, name, Written("", name, 0, 0, 0), certain=True)
    return [boundary for boundary, _ in borders.broken_by(user, found)]


def _renamed(comparison: Comparison, was: Boundary, now: Boundary) -> set[str]:
    """New items that stand for dropped ones: the one name is gone from the code, the other new."""

    def spelled(item: str, paths: Iterable[str], read: Callable[[str], bytes]) -> bool:
        words = re.findall(r"[\w$]+", item)
        sources = [path for path in paths if language_of(path)]
        texts = b"\n".join(path.encode(errors="replace") + b"\n" + read(path) for path in sources)
        return all(re.search(rb"\b%s\b" % re.escape(word.encode()), texts) for word in words)

    dropped, added = set(was.items) - set(now.items), set(now.items) - set(was.items)
    if not (dropped and added) or was.is_inverted or now.is_inverted:
        return set()
    comparison.rests_on_code = True
    old = [path for path in comparison.old_files if is_within(path, was.path)]
    new = [path for path in comparison.project.tree.followed if is_within(path, now.path)]
    gone = [item for item in dropped if not spelled(item, new, comparison.new_text)]
    fresh = sorted(item for item in added if not spelled(item, old, comparison.old_text))
    return set(fresh[: len(gone)])


def _places(boundaries: Iterable[Boundary]) -> set[str]:
    listed = ((b.path,) if b.is_facade else (b.path, *b.items) for b in boundaries)
    return {item.removesuffix(DEEP) for items in listed for item in items}


def _moves(comparison: Comparison, before: set[str], after: set[str]) -> dict[str, str]:
    """Each path that is gone, with the new one that is most like it."""
    found: dict[str, str] = {}
    pairs = [(old, new) for old in sorted(before - after) for new in sorted(after - before)]
    pairs.sort(key=lambda pair: posixpath.basename(pair[0]) != posixpath.basename(pair[1]))
    for old, new in pairs:
        if old not in found and new not in found.values() and comparison.was_moved(old, new):
            found[old] = new
    return found


def _relocated(boundary: Boundary, moved: dict[str, str]) -> Boundary:
    def place(path: str) -> str:
        origin = next((above for above in enclosing(path) if above in moved), None)
        return moved[origin] + path.removeprefix(origin) if origin else path

    items = boundary.items if boundary.is_facade else tuple(map(place, boundary.items))
    return replace(boundary, path=place(boundary.path), items=items)
