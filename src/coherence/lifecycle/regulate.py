"""What an agent still owes when it stops, and what it hears of that when next prompted."""

from collections.abc import Iterator

from coherence.lifecycle.context import Context
from coherence.model.events import Event
from coherence.model.findings import Finding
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


def spec_problems(event: Event, context: Context) -> Iterator[Finding]:
    """A rule that cannot be read is not enforced, so that must not pass in silence."""
    return (_finding(problem, problem_key(problem)) for problem in context.project.problems)


def spec_problems_left(event: Event, context: Context) -> Iterator[Finding]:
    return (_finding(each, f"left {problem_key(each)}") for each in context.project.problems)


def problem_key(problem: Problem) -> str:
    return f"problem {problem.file} {problem.message}"


def _finding(problem: Problem, key: str) -> Finding:
    place = f"{one_line(problem.file)}:{problem.line}"
    return Finding(f"{place}: {problem.message}\n  Fix: {problem.fix}", once=(key,))
