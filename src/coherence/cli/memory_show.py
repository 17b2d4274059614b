"""`coherence memory show` and `map`."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import click
from msgspec.structs import asdict

from coherence.cli.common import json_option, project_root
from coherence.cli.record_output import show, show_json
from coherence.hosts.registry import HOSTS
from coherence.journal.boundary import Boundary
from coherence.journal.index import Index
from coherence.journal.paths import anchor
from coherence.journal.records import Lesson
from coherence.lifecycle.caller import identify_caller
from coherence.memory import wording
from coherence.memory.handover import read_note, read_stops
from coherence.memory.lessons import recurrences
from coherence.memory.preferences import preference_file, preferences_in, read_preferences
from coherence.memory.prompt import FEWEST_TOKENS, TOKENS, memory_for_prompt
from coherence.memory.repo_map.current import SYMBOLS, full_map
from coherence.memory.skills import FILE, FOLDER, all_skills
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.workspace.roots import from_root

Shown = tuple[object, str]  # As JSON, and as text.
_work_option = click.option(
    "--work", help="Lean toward this order's files. Default: your own order."
)


def _lessons(root: Path) -> Shown:
    with closing(Index(root)) as journal:
        lessons, offers = journal.standing(Lesson)[::-1], recurrences(journal)
    text = wording.lesson_section(lessons).text or "No lesson has been recorded."
    value = {
        "lessons": lessons,
        "offers": [{"class": o.kind, "defects": o.defects} for o in offers],
    }
    return value, "\n".join([text, *(each.offer for each in offers)])


def _handover(root: Path) -> Shown:
    note, stop = read_note(root), next(iter(read_stops(root, 1)), None)
    text = wording.handover_section(note, stop).text
    return {"note": note, "stop": stop}, text or "Nothing has been handed over in this worktree."


def _sessions(root: Path) -> Shown:
    stops = read_stops(root)
    text = "\n".join(line for stop in stops for line in wording.stop_lines(stop))
    return {"sessions": stops}, text or "No session has left anything in this worktree."


def _preferences(root: Path) -> Shown:
    preferences = read_preferences(root)
    files = [str(file) for file in map(preference_file, (root, None)) if preferences_in(file)]
    text = f"{wording.preference_section(preferences).text}\nFrom {' and '.join(files)}."
    value = {"preferences": preferences, "files": files}
    return value, text if files else 'You have none. Add one: coherence memory prefer "<text>"'


def _skills(root: Path) -> Shown:
    skills = all_skills(root)
    text = "\n".join(
        one_line(f"{skill.name}: {skill.description or skill.file}") for skill in skills
    )
    return {"skills": skills}, text or f"There is none. Write one as {FOLDER}/<name>/{FILE}."


_PARTS: dict[str, Callable[[Path], Shown]] = {
    "lessons": _lessons,
    "handover": _handover,
    "sessions": _sessions,
    "preferences": _preferences,
    "skills": _skills,
}


@click.command("show")
@click.argument(
    "part", type=click.Choice(["injection", *_PARTS, "map"], False), default="injection"
)
@click.option(
    "--host", type=click.Choice(list(HOSTS), False), help="Show all that it gets at its start."
)
@click.option(
    "--tokens", type=click.IntRange(FEWEST_TOKENS), help=f"Of a task's prompt. Default: {TOKENS}."
)
@_work_option
@json_option
def show_part(
    part: str, host: str | None, tokens: int | None, work: str | None, as_json: bool
) -> None:
    """Show what an agent would get: in a task's prompt or, with --host, at a session's start."""
    if part != "injection" and (host or tokens):
        raise InputError("--host and --tokens are for `memory show injection`. Drop them.")
    if host and (tokens or work):
        raise InputError(
            "--host shows a new session, with its own room and no order. Give it alone."
        )
    root = project_root()
    if part in _PARTS:
        shown = _PARTS[part](root)
    elif part == "map":
        shown = _map(root, _focus(root, work), SYMBOLS)
    else:
        text = (
            _start(root, host)
            if host
            else memory_for_prompt(root, _focus(root, work), tokens or TOKENS)
        )
        shown = {"injection": text}, text
    _print(shown, as_json)


@click.command("map")
@click.argument("paths", nargs=-1)
@click.option(
    "--limit", type=click.IntRange(1), default=SYMBOLS, show_default=True, help="Symbols."
)
@_work_option
@json_option
def map_(paths: tuple[str, ...], limit: int, work: str | None, as_json: bool) -> None:
    """Rank the project's symbols by use, leaning toward PATHS or your work order."""
    root = project_root()
    patterns = tuple(from_root(root, path) for path in paths)
    for path in (path for path in patterns if not (root / anchor(path)).exists()):
        raise InputError(f"{quoted(path)} does not exist. Give a file, a folder or a glob.")
    focus = [Boundary("", patterns)] if patterns else []
    _print(_map(root, focus + (_focus(root, work) if work or not focus else []), limit), as_json)


def _map(root: Path, focus: list[Boundary], limit: int) -> Shown:
    ranked = full_map(root, focus, limit)
    value = {"symbols": [asdict(symbol) | {"users": users} for symbol, users in ranked]}
    return value, wording.map_section(ranked).text or "No file uses another's symbols."


def _focus(root: Path, work: str | None) -> list[Boundary]:
    with closing(Index(root)) as journal:
        if work is None:
            session, _ = identify_caller(root, None, None)
            return [order.boundary for order in journal.active_orders() if order.owner == session]
        if not (order := journal.order(work.strip().lower())):
            raise InputError(f"No work order is {quoted(work)}. See `coherence work inspect`.")
        return [order.boundary]


def _start(root: Path, host: str) -> str:
    """Starts a session as the hook does, because the rest of orient decides memory's room."""
    from coherence.lifecycle.respond import respond
    from coherence.lifecycle.visits import Projects
    from coherence.model.events import Actor, Event, Moment
    from coherence.workspace.roots import server_of

    full_map(root)
    actor = Actor(f"preview-{os.urandom(14).hex()}")  # As long as a host's own ids.
    event = Event(Moment.START, "SessionStart", actor, os.getcwd(), host=host)
    with closing(Projects(server_of(root))) as projects:
        return respond(event, projects, time.monotonic()).context


def _print(shown: Shown, as_json: bool) -> None:
    if as_json:
        show_json(shown[0])
    else:
        show([shown[1]])
