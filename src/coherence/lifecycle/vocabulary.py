"""The lexicon at each moment: given at a start, held against each edit, and owed at a stop."""

import json
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from coherence.enforcement.project import Project
from coherence.lifecycle import additions, debts
from coherence.lifecycle.context import Context
from coherence.lifecycle.regulate import problem_finding
from coherence.model.events import Event
from coherence.model.findings import WHILE_IN_CONTEXT, Finding, Force
from coherence.model.quoting import one_line, quoted
from coherence.workspace.tree import signature

if TYPE_CHECKING:
    from coherence.lexicon.finder import Finder, Hit

_ROOM = 3_000
_MOST_NAMES, _MOST_PLACES = 8, 5


class _Known(NamedTuple):
    finder: "Finder"
    version: str


def orient(event: Event, context: Context) -> Iterator[Finding]:
    context.project.refresh()
    if known := _known(context):
        from coherence.lexicon.compact import compact

        lexicon = known.finder.lexicon
        yield from map(problem_finding, lexicon.problems[:3])
        # A resumed session is given it again, so the key that marks it as heard goes apart.
        yield Finding(compact(lexicon, _ROOM))
        yield Finding("", once=(_heard(known),))
        _catch_up(context, known.finder, ())


def before_tool(event: Event, context: Context) -> list[Finding]:
    if known := _known(context):
        _catch_up(context, known.finder, additions.about_to_change(event, context))
    return []


def after_tool(event: Event, context: Context) -> Iterator[Finding]:
    if not (known := _known(context)):
        return
    from coherence.lexicon.compact import compact

    finder, (began, written, *_) = known.finder, context.outcome
    lexicon = finder.lexicon
    yield from map(problem_finding, lexicon.problems[:3])
    is_own = lexicon.file in written
    yield Finding(lambda _: "" if is_own else compact(lexicon, _ROOM), once=(_heard(known),))
    is_read = lexicon.bans and not is_own
    new = additions.added(context, _reader(finder), written, began) if is_read else []
    counts = Counter((hit.file, hit.name, hit.spelled) for hit in new)
    keys = (
        f"name {json.dumps([*slot, len(_alike(context, finder, *slot)) - count])}"
        for slot, count in counts.items()
    )
    debts.incur(context, event.actor.id, keys)
    yield from _told("Your change added", new, finder, Force.NOTE, once=False)


def at_stop(event: Event, context: Context) -> Iterator[Finding]:
    own = [key for key, actor in debts.debts(context, "name").items() if actor == event.actor.id]
    if own:
        context.project.refresh()
    if not own or not (known := _known(context)):
        return
    left: dict[Hit, None] = {}
    for key in own:
        file, name, spelled, before = json.loads(key.removeprefix("name "))
        hits = _alike(context, known.finder, file, name, spelled)[before:]
        left |= dict.fromkeys(hits)
        debts.clear(context, [] if hits else [key])
    by_force: dict[Force, list[Hit]] = {Force.NOTE: [], Force.HOLD: []}
    for hit in left:
        by_force[debts.force_at_stop(event, context, (hit.file, hit.name, hit.spelled))].append(hit)
    yield from _told("You added and left", by_force[Force.HOLD], known.finder, Force.HOLD, True)
    yield from _told("This session added and left", list(left), known.finder, Force.NOTE, True)


def _alike(context: Context, finder: "Finder", file: str, name: str, spelled: str) -> "list[Hit]":
    hits = additions.present(context, _reader(finder), file)
    return [hit for hit in hits if (hit.name, hit.spelled) == (name, spelled)]


def _told(
    opening: str, hits: "list[Hit]", finder: "Finder", force: Force, once: bool
) -> Iterator[Finding]:
    names = list(dict.fromkeys(hit.name for hit in hits))
    for name in names[:_MOST_NAMES]:
        ban, places = finder.lexicon.bans[name], [hit for hit in hits if hit.name == name]
        lines = [f"{opening} the rejected name {quoted(name)}:"]
        lines += [f"  {hit.place}: {quoted(hit.text, 160)}" for hit in places[:_MOST_PLACES]]
        lines += [f"  and {len(places) - _MOST_PLACES} more"] if places[_MOST_PLACES:] else []
        lines += [f"  Why: {quoted(ban.because)}"] if ban.because else []
        unable = shlex.quote(one_line(f"keep {name} in {places[0].file}"))
        lines.append(
            f"  Next: {ban.advice}. If it means something else here, record that: "
            f'coherence unable {unable} --because "<what it means>"'
        )
        keys = (f"{force} name {hit.file} {hit.spelled}" for hit in places)
        yield Finding("\n".join(lines), force, tuple(keys) if once else ())
    if more := names[_MOST_NAMES:]:
        yield Finding(f"And {len(more)} more rejected names: `coherence lexicon --check`.")


def _catch_up(context: Context, finder: "Finder", paths: Iterable[str]) -> None:
    if finder.lexicon.bans:
        additions.catch_up(context, _reader(finder), paths)


def _reader(finder: "Finder") -> "additions.Reader[Hit]":
    from coherence.lexicon.finder import Hit

    reading = finder.reads, finder.in_file, finder.in_text
    return additions.Reader(
        "lexicon", finder.lexicon.basis, Hit, *reading, lambda hit: (hit.name, hit.spelled)
    )


def _heard(known: _Known) -> str:
    return f"{WHILE_IN_CONTEXT}lexicon {known.version}"


def _known(context: Context) -> _Known | None:
    """None, at no cost, for a project without a lexicon."""
    name = context.config.lexicon.rpartition("/")[2]
    return context.project.derived(_load, lambda path: path.endswith((name, "glossary.json")))


def _load(project: Project) -> _Known | None:
    path = project.root / project.config.lexicon
    if not signature(path) and not signature(path.with_name("glossary.json")):
        return None
    from coherence.lexicon.finder import Finder
    from coherence.lexicon.load import load_lexicon
    from coherence.lexicon.words import digest

    lexicon = load_lexicon(project.root, project.config)
    finder = Finder(project.root, lexicon, project.config.python_environment)
    return _Known(finder, digest(str(project.root), repr(lexicon.entries)))
