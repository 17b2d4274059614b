"""Practices at each moment: deliver one before its act, and ask for its record at a stop."""

import time
from collections.abc import Iterator

from coherence.enforcement.project import Project
from coherence.journal.records import Enactment, Unable
from coherence.lifecycle.context import Context
from coherence.lifecycle.regulate import problem_key
from coherence.lifecycle.wording import listed
from coherence.model.events import Actor, Event
from coherence.model.findings import WHILE_IN_CONTEXT, Finding, Force
from coherence.model.problems import Problem
from coherence.model.quoting import counted, one_line
from coherence.practices import wording
from coherence.practices.load import is_practice_file, load_practices
from coherence.practices.model import PRACTICE_SUFFIX, Practice, Practices
from coherence.practices.review import all_problems
from coherence.practices.standing import names, unevidenced
from coherence.practices.triggers import Act
from coherence.practices.wording import Occasion

_MOST_RECORDS = 1_000  # Of one kind, by one actor.


def orient(event: Event, context: Context) -> Iterator[Finding]:
    context.project.refresh()
    practices = _practices(context)
    lines = [f"- {wording.summary(each)}" for each in practices.own if not each.is_draft]
    heading = (
        "Practices. Each arrives whole when it applies, or by `coherence query practice <id>`:"
    )
    yield from listed(heading, lines, 15, "coherence query practice")
    if practices.problems:
        count = counted(len(practices.problems), "problem")
        yield Finding(f"The practice files have {count}: see `coherence spec --check`.")
    if not context.project.specs.components:
        yield Finding('If asked to set Coherence up: `coherence query practice "adopt Coherence"`.')


def before_tool(event: Event, context: Context) -> Iterator[Finding]:
    act = Act(event.action, event.cwd, context.root)
    for practice in _practices(context).all:
        trigger = None if practice.is_draft else next(filter(act.fires, practice.triggers), None)
        if trigger is None:
            continue
        if not practice.is_shipped:
            row = str(context.root), event.actor.id, event.call, practice.id, str(trigger)
            with context.state.transaction() as db:
                query = "INSERT OR IGNORE INTO firings VALUES (?, ?, ?, ?, ?, 0, ?)"
                db.execute(query, (*row, time.time()))
        yield from _deliver(practice, Occasion(str(trigger), event.actor), context)


def after_tool(event: Event, context: Context) -> Iterator[Finding]:
    """Only now is the act known to have run: a hook or a person may have refused it."""
    with context.state.transaction() as db:
        ran = db.execute(
            "UPDATE firings SET ran = 1 WHERE root = ? AND actor = ? AND call = ? "
            "RETURNING practice, trigger",
            (str(context.root), event.actor.id, event.call),
        ).fetchall()
    for practice, occasion in _still_declared(dict(ran), event.actor, context):
        yield _whole(practice, occasion)  # In case the reply before the call had no room.
    if any(map(is_practice_file, context.outcome.written)):
        yield from (_problem(each, problem_key(each)) for each in _all_problems(context))


def unrecorded(event: Event, context: Context) -> Iterator[Finding]:
    context.project.refresh()
    actor = event.actor.id
    latest = {e.practice: e for e in context.journal.latest(Enactment, _MOST_RECORDS, actor)[::-1]}
    for practice, occasion in applied(event.actor, context):
        if practice.id not in latest:
            if not event.already_held and not _is_unable(practice, actor, context):
                yield Finding(
                    wording.owed(practice, occasion), Force.HOLD, (f"owed {practice.id}",)
                )
            text = f"The practice {wording.named(practice.id)} applied, and was not recorded."
            yield Finding(text, once=(f"unrecorded {practice.id}",))
    for practice in _practices(context).own:
        if (enactment := latest.get(practice.id)) and (steps := unevidenced(enactment)):
            text = wording.without_evidence(enactment, steps)
            yield Finding(text, once=(f"unevidenced {enactment.id}",))


def problems_left(event: Event, context: Context) -> Iterator[Finding]:
    """Git and the journal are asked only for an actor who was told of a problem here."""
    was_told = _has_heard(context, event.actor.id, f"problem *{PRACTICE_SUFFIX} *", "GLOB")
    problems = _all_problems(context) if was_told else _practices(context).problems
    return (_problem(each, f"left {problem_key(each)}") for each in problems)


def _deliver(practice: Practice, occasion: Occasion, context: Context) -> Iterator[Finding]:
    whole, actor = _whole(practice, occasion), occasion.actor.id
    if not _has_heard(context, actor, whole.once[0]):
        if practice.hold:
            text = wording.held(practice, occasion)
            yield Finding(text, Force.DENY, whole.once, rule=f"practices.{practice.name}")
        yield whole
    elif not practice.is_shipped:
        own = context.journal.latest(Enactment, _MOST_RECORDS, actor)
        last = next((e.id for e in own if e.practice == practice.id), "")
        key = f"reminder {practice.id} {practice.version} {last}"
        yield Finding(wording.reminder(practice), once=(key,))


def _whole(practice: Practice, occasion: Occasion) -> Finding:
    key = f"{WHILE_IN_CONTEXT}practice {practice.id} {practice.version}"
    return Finding(wording.whole(practice, occasion), once=(key,))


def _is_unable(practice: Practice, actor: str, context: Context) -> bool:
    said = (f"{u.what} {u.because}" for u in context.journal.latest(Unable, _MOST_RECORDS, actor))
    return any(names(text, practice.id) or names(text, practice.name) for text in said)


def _has_heard(context: Context, actor: str, key: str, operator: str = "=") -> bool:
    with context.state.transaction() as db:
        query = f"SELECT 1 FROM told WHERE actor = ? AND key {operator} ?"
        return db.execute(query, (actor, key)).fetchone() is not None


def applied(actor: Actor, context: Context) -> list[tuple[Practice, Occasion]]:
    """The project's own that the actor set off, and that are still declared."""
    with context.state.transaction() as db:
        query = "SELECT practice, trigger FROM firings WHERE root = ? AND actor = ? AND ran"
        triggers = dict(db.execute(query, (str(context.root), actor.id)))
    return _still_declared(triggers, actor, context)


def _still_declared(
    triggers: dict[str, str], actor: Actor, context: Context
) -> list[tuple[Practice, Occasion]]:
    own = _practices(context).own if triggers else ()
    return [
        (p, Occasion(triggers[p.id], actor)) for p in own if p.id in triggers and not p.is_draft
    ]


def _all_problems(context: Context) -> list[Problem]:
    specs, files = context.project.specs, context.project.tree.files
    return all_problems(context.root, _practices(context), specs, files, context.journal)


def _problem(problem: Problem, key: str) -> Finding:
    shown = Problem(one_line(problem.file), problem.line, problem.message, problem.fix)
    return Finding(str(shown), once=(key,))


def _practices(context: Context) -> Practices:
    return context.project.derived(_load, is_practice_file)


def _load(project: Project) -> Practices:
    return load_practices(project.root, project.specs, project.tree.files)
