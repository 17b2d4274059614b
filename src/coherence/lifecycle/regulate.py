"""What an agent still owes when it stops, and what it hears of that when next prompted."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from coherence.lifecycle import debts
from coherence.lifecycle.context import Context
from coherence.lifecycle.reply import kept_back
from coherence.model.events import Event
from coherence.model.findings import Finding, Force
from coherence.model.problems import Problem
from coherence.model.quoting import one_line


def carried_over(event: Event, context: Context) -> Iterator[Finding]:
    """Hosts show a stop's message only to the person."""
    with context.state.transaction() as db:
        query = "SELECT rowid, text FROM carried WHERE session = ? ORDER BY rowid"
        rows = db.execute(query, (event.actor.session,)).fetchall()
    if rows:
        done = event.actor.session, rows[-1][0]
        yield Finding(
            "\n".join(["This was open at the last stop:", *(text for _, text in rows)]),
            on_said=lambda db: db.execute(
                "DELETE FROM carried WHERE session = ? AND rowid <= ?", done
            ),
        )


def late_notes(event: Event, context: Context) -> Iterable[Finding]:
    return kept_back(event, context.state) if event.hears_late else ()


def spec_problems_before(event: Event, context: Context) -> list[Finding]:
    """Those that a call finds are not its own."""
    present = set(map(problem_key, context.project.problems))
    known = debts.debts(context, "problem").keys()
    debts.clear(context, known - present)
    debts.incur(context, None, present - known)
    return []


def spec_problems(event: Event, context: Context) -> Iterator[Finding]:
    """A rule that cannot be read is not enforced, so that must not pass in silence."""
    problems, written = context.project.problems, context.outcome.written
    debts.incur(context, event.actor.id, (problem_key(p) for p in problems if p.file in written))
    return map(problem_finding, problems)


def spec_problems_left(event: Event, context: Context) -> Iterator[Finding]:
    owners = debts.debts(context, "problem") if context.project.problems else {}
    for problem in context.project.problems:
        is_own = owners.get(problem_key(problem)) == event.actor.id
        if is_own and debts.force_at_stop(event, context, [problem.file]) is Force.HOLD:
            yield replace(problem_finding(problem, "held "), force=Force.HOLD)
        yield problem_finding(problem, "left ")


def problem_key(problem: Problem) -> str:
    return f"problem {problem.file} {problem.message}"


def problem_finding(problem: Problem, topic: str = "") -> Finding:
    text = f"{one_line(problem.file)}:{problem.line}: {problem.message}\n  Fix: {problem.fix}"
    return Finding(text, once=(topic + problem_key(problem),))
