"""Which projects an event concerns: the one that is served, or a registry's adopted folders."""

import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from coherence.lifecycle.audit import Clerk
from coherence.lifecycle.calls import Beginnings, Call, close_call, open_call
from coherence.lifecycle.context import Context, Outcome
from coherence.lifecycle.installation import own_version
from coherence.lifecycle.moments import FROM_OUTSIDE, MAY_WRITE, SHARED_RULES, TABLE, Row
from coherence.lifecycle.reply import forget_context
from coherence.lifecycle.weakenings import call_of
from coherence.model.events import STARTS, STOPS, Event, Moment, Read, Shell, Write
from coherence.model.findings import WHILE_IN_CONTEXT, Finding
from coherence.model.quoting import counted, one_line
from coherence.shell.script import parse
from coherence.weakening.memory import weakened_roots
from coherence.workspace.registry import holder_of
from coherence.workspace.root import CONFIG_NAME

_TOUCHED, _ORIENTED = "touched ", f"{WHILE_IN_CONTEXT}oriented "


class Visit(NamedTuple):
    context: Context
    event: Event
    folder: str = ""  # Of an adopted folder.
    rows: tuple[Row, ...] = TABLE
    once: tuple[str, ...] = ()  # Marks it as made.


class Projects:
    def __init__(self, root: Path, stays: bool = False) -> None:
        self.top = Context(root, stays)
        self.clerk = Clerk()
        self.beginnings = Beginnings()
        self._stays = stays
        self._members: dict[str, Context] = {}
        self._searched: object = None  # The search that the members share.
        self._handed_down: object = None  # The registry's config at the last tool event.
        self._settled: object = None  # The state of the code when all were last checked.

    @property
    def is_registry(self) -> bool:
        return bool(self.top.config.projects)

    def member(self, folder: str) -> Context:
        """Call it with the lock held. A folder that is not adopted gives the top's."""
        self.top.project.refresh_config()
        if self._searched is not self.top.project.search:
            self._drop_members()
            self._searched = self.top.project.search
        if folder in self.top.config.projects and folder not in self._members:
            self._members[folder] = Context(self.top.root / folder, self._stays, self.top)
        return self._members.get(folder, self.top)

    def close(self) -> None:
        self.clerk.close()
        self._drop_members()
        self.top.close()

    def introduction(self, event: Event) -> list[Finding]:
        """For an actor that starts outside every adopted folder."""
        folders = self.top.config.projects
        if event.moment not in STARTS or self._homes(event):
            return []
        text = (
            f"Coherence {own_version()} keeps {counted(len(folders), 'folder')} of this repository "
            f"({', '.join(map(one_line, folders[:8]))}{', …' * (len(folders) > 8)}). "
            "You hear of each when you first touch it."
        )
        return [Finding(text, essential=True)]

    def visits(self, event: Event) -> Iterator[Visit]:
        """Of a registry. Call it with the lock held."""
        if event.lost_context:
            forget_context(self.top.state, event.actor.id)
        homes, heard = self._homes(event), self._heard(event)
        for folder in homes:
            marks = _ORIENTED + folder, _TOUCHED + folder
            if event.moment in STARTS or marks[0] not in heard:
                start = replace(
                    event, moment=Moment.SUBAGENT_START, name="SessionStart", action=None
                )
                yield Visit(
                    self.member(folder),
                    event if event.moment in STARTS else start,
                    folder,
                    once=marks,
                )
        folders = self.top.config.projects
        if event.moment in (*STOPS, Moment.PROMPT):
            homes |= {folder for folder in folders if _TOUCHED + folder in heard}
        for folder in () if event.moment in STARTS else sorted(homes):
            yield Visit(self.member(folder), event, folder)
        call = None
        if isinstance(event.action, MAY_WRITE) or event.moment in (*STARTS, *STOPS):
            concerns_all, call = self._concerns_all(event)
            for folder in (f for f in folders if f not in homes) if concerns_all else ():
                self.member(folder).outer_call = call
                yield Visit(self.member(folder), event, folder, FROM_OUTSIDE)
                self.member(folder).outer_call = None
            for folder in ("", *(f for f in self._may_be_weakened(event) if f not in homes)):
                self.member(folder).outcome = Outcome(call.at if call else time.time())
                yield Visit(self.member(folder), event, folder, SHARED_RULES)
        if event.moment is Moment.BEFORE_TOOL and isinstance(event.action, MAY_WRITE):
            open_call(self.top.state, self.top.root, event, self.top.project.search.tree.mark)

    def _concerns_all(self, event: Event) -> tuple[bool, Call | None]:
        """Unless some code has changed, a call outside costs the same for any number of folders."""
        top = self.top
        top.project.refresh_config()
        search = top.project.search
        search.refresh()
        settled, self._settled = self._settled, (search, search.code_changes, top.config)
        if event.moment is Moment.AFTER_TOOL:
            call = close_call(top.state, top.root, event)
            return settled != self._settled or not call or search.tree.mark > call.mark, call
        may_be_refused = isinstance(event.action, Write)
        return settled != self._settled or may_be_refused or event.action is None, None

    def _may_be_weakened(self, event: Event) -> Collection[str]:
        """The folders that it could weaken from outside or, at a start or stop, that are so."""
        top, folders = self.top, self.top.config.projects
        if event.action is None:
            weakened = weakened_roots(top.state)
            return [folder for folder in folders if f"{top.root}/{folder}" in weakened]
        handed_down, self._handed_down = self._handed_down, top.config
        is_changed = event.moment is Moment.AFTER_TOOL and handed_down not in (None, top.config)
        is_named = any(map(call_of(event, top.root).names, (CONFIG_NAME, ".gitignore")))
        return folders if is_changed or is_named else ()

    def _homes(self, event: Event) -> set[str]:
        """The folders that hold what the event touches, or else its working folder."""
        action, paths = event.action, [event.cwd]
        if isinstance(action, Write):
            paths = [edit.path for edit in action.edits]
        elif isinstance(action, Read):
            paths = [action.path]
        elif isinstance(action, Shell):
            script = parse(action.command, event.command_cwd)
            paths += [command.cwd for command in script.commands if command.cwd]
            paths += [use.path for use in (*script.reads, *script.writes, *script.deletes)]
        folders = self.top.config.projects
        return set(filter(None, (holder_of(self.top.root, folders, path) for path in set(paths))))

    def _heard(self, event: Event) -> set[str]:
        query = "SELECT key FROM told WHERE actor = ? AND (key GLOB ? OR key GLOB ?)"
        with self.top.state.transaction() as db:
            rows = db.execute(query, (event.actor.id, f"{_TOUCHED}*", f"{_ORIENTED}*"))
            return {row[0] for row in rows}

    def _drop_members(self) -> None:
        while self._members:
            self._members.popitem()[1].close()
