"""Keeps an agent's UI writes within the edit that it declared."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from coherence.edits.app.roles import is_ui_file
from coherence.lifecycle.context import Context
from coherence.model.events import Event, Shell, Write
from coherence.model.findings import WHILE_IN_CONTEXT, Finding, Force
from coherence.model.quoting import one_line
from coherence.shell.script import parse
from coherence.workspace.git import ignored

_BEGIN = (
    "call the tool edit_begin, or run: "
    'coherence edit begin "<request>" --scope <scope> --modify <file> --create <file>'
)
_VERIFY = "call the tool edit_verify, or run `coherence edit verify`"


class _Open(NamedTuple):
    id: str
    declared: list[str]
    at: float


def orient(event: Event, context: Context) -> Iterator[Finding]:
    if context.config.ui:
        edit = _open_edit(context)
        text = f"UI edits here are declared, then verified. Before you write one, {_BEGIN}"
        if edit:
            text = (
                f"The UI edit {edit.id} is open, for {_files(edit.declared)}. To end it, {_VERIFY}."
            )
        yield Finding(text, once=(f"{WHILE_IN_CONTEXT}ui {edit and edit.id}",))


def before_tool(event: Event, context: Context) -> Iterator[Finding]:
    if not (settings := context.config.ui):
        return
    inside = filter(None, map(context.relative, _written(event)))
    if not (paths := sorted({path for path in inside if is_ui_file(path, settings)})):
        return
    edit = _open_edit(context)
    paths = [path for path in paths if not (edit and path in edit.declared)]
    if not (paths := sorted(set(paths) - ignored(context.root, paths))):
        return
    if edit:
        fault = f"The open edit {edit.id} does not declare {_files(paths)}."
        step = (
            "if it belongs to that edit, call the tool edit_begin with amend, or run: "
            "coherence edit begin --amend --modify <file> (--create for a new one)"
        )
    else:
        fault, step = f"No edit is open, and this changes the UI: {_files(paths)}.", _BEGIN
    text = (
        f"{fault}\n  Why: a UI edit counts once the pages are compared with how they were before."
    )
    if context.config.features.ui == "enforce":
        yield Finding(f"This call was not run. {text}\n  Next: {step}", Force.DENY, rule="ui")
    else:
        yield Finding(f"{text}\n  Next time, {step}", once=tuple(f"ui {path}" for path in paths))


def after_shell(event: Event, context: Context) -> Iterator[Finding]:
    """For a write that only showed afterwards. In an open edit, `verify` finds it."""
    assert isinstance(event.action, Shell)
    settings = context.config.ui
    paths = [path for path in context.outcome.written if settings and is_ui_file(path, settings)]
    if not paths or _open_edit(context):
        return
    programs = {command.program for command in parse(event.action.command, event.cwd).commands}
    if programs.isdisjoint(("git", "coherence")):
        yield Finding(
            f"No edit is open, and this command changed the UI: {_files(paths)}.\n"
            "  Next: tell the user that it is unverified, or undo it and make it again in an edit.",
            once=tuple(f"ui {path}" for path in paths),
        )


def at_stop(event: Event, context: Context) -> Iterator[Finding]:
    if not (context.config.ui and (edit := _open_edit(context))):
        return
    query = "SELECT path FROM touches WHERE root = ? AND actor = ? AND act = 'wrote' AND at >= ?"
    with context.state.transaction() as db:
        rows = db.execute(query, (str(context.root), event.actor.id, edit.at)).fetchall()
    if any(path in edit.declared for (path,) in rows):
        holds = context.config.features.ui == "enforce" and not event.already_held
        yield Finding(
            f"Your UI edit {edit.id} is still open, so nothing has shown that it works.\n"
            f"  Next: {_VERIFY}. If it cannot pass, roll it back or tell the user that it failed.",
            Force.HOLD if holds else Force.NOTE,
            once=(f"open edit {edit.id}",),
        )


def _written(event: Event) -> list[str]:
    """What a command does not spell out is left to `verify`, as is what git brings in."""
    if isinstance(event.action, Write):
        return [
            path for each in event.action.edits for path in (each.path, each.moved_from) if path
        ]
    assert isinstance(event.action, Shell)
    script = parse(event.action.command, event.cwd)
    accesses = (*script.writes, *script.deletes)
    return [each.path for each in accesses if each.command.program != "git"]


def _open_edit(context: Context) -> _Open | None:
    query = "SELECT id, declared, at FROM edits WHERE root = ? AND status = 'open'"
    with context.state.transaction() as db:
        row = db.execute(query, (str(context.root),)).fetchone()
    return _Open(row[0], json.loads(row[1]), row[2]) if row else None


def _files(paths: list[str]) -> str:
    return one_line(", ".join(paths), 400)
