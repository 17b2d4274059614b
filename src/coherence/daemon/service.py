"""Answers requests about one project, in the daemon or in the client's own process."""

import json
import os
from collections import deque
from pathlib import Path

import msgspec

from coherence.code.declaring import declaring_files
from coherence.daemon import wire
from coherence.daemon.turns import PROJECT, USER, Turn, prune
from coherence.enforcement.callers import with_callers
from coherence.enforcement.report import Report, Request
from coherence.hosts.hookless import HOOKLESS
from coherence.hosts.registry import HOSTS
from coherence.journal.runs import Instrument
from coherence.lifecycle.delegation import with_task
from coherence.lifecycle.respond import respond, respond_to_stranger
from coherence.lifecycle.telemetry import with_variables
from coherence.lifecycle.visits import Projects
from coherence.model.events import DOCTOR_SESSION, Event, Moment, Read, Write
from coherence.model.findings import Reply
from coherence.model.limits import REQUEST
from coherence.model.problems import CoherenceError, InputError
from coherence.model.quoting import one_line
from coherence.weakening.survey import with_registry
from coherence.workspace.consent import is_a_strangers_beside, is_own, is_too_wide
from coherence.workspace.git import common_folder
from coherence.workspace.root import find_root, marked_root, served_from, worktree_top
from coherence.workspace.roots import server_of

_SHORT_WAIT = 0.1  # Seconds.


class Service:
    def __init__(self, root: str, stays: bool = False) -> None:
        self.projects = Projects(Path(root), stays)
        self.context = self.projects.top
        self._expected: deque[str] = deque(maxlen=4)
        self._may_prune = False

    def handle(self, verb: str, body: bytes) -> tuple[bytes, bytes]:
        name, _, arguments = verb.partition(" ")
        try:
            if name != "hook" and len(body) > REQUEST.most:
                raise InputError(f"The request was not run: {REQUEST.exceeded}.")
            if name == "declaring":
                return wire.DONE, json.dumps(self._declaring(body.decode())).encode()
            return self._hook(arguments, body) if name == "hook" else (wire.DONE, self._run(body))
        except CoherenceError as error:
            if name == "hook":
                return wire.DONE, msgspec.json.encode({"systemMessage": f"Coherence: {error}"})
            failure = {"error": str(error), "is_input": isinstance(error, InputError)}
            return wire.DONE, msgspec.json.encode(failure)

    def follow_up(self) -> None:
        """After a reply. A file that was just read, or is being written, will need a check."""
        self.projects.clerk.write()
        self._prune()
        context = self.context
        if self._expected and context.is_in_use and context.lock.acquire(blocking=False):
            try:
                while self._expected:
                    search = context.project.search
                    search.expect_edit(os.path.relpath(self._expected.pop(), search.root))
            finally:
                context.lock.release()

    def work_ahead(self) -> bool:
        with self.context.lock:
            return self.context.is_in_use and self.context.project.work_ahead()

    def close(self) -> None:
        self._prune()
        self.projects.close()

    def _prune(self) -> None:
        if self._may_prune:
            self._may_prune = False
            prune()

    def _run(self, body: bytes) -> bytes:
        request = msgspec.json.decode(body, type=Request)
        with self.context.lock:
            project = self.projects.member(request.folder).project
            if request.weakenings == "only":
                project.refresh(thorough=True)
                report = Report((), (), Instrument("none", "none"))
            else:
                report = project.run(request)
            if request.weakenings != "no":
                weakened = with_registry(project, self.context.project, request.base)
                report = msgspec.structs.replace(report, weakened=weakened)
            if request.callers_in:
                report = with_callers(project, report, request.callers_in)
        return msgspec.json.encode({"report": report})

    def _declaring(self, name: str) -> list[tuple[str, str]] | None:
        """None if the asker would be quicker by itself."""
        if not (self.context.is_in_use and self.context.lock.acquire(timeout=_SHORT_WAIT)):
            return None
        try:
            project = self.context.project
            project.refresh(thorough=True)
            if project.root != project.search.root or not project.code.loaded:
                return None
            texts = {
                p: s.text
                for each in project.code.loaded.values()
                for p, s in each.corpus.sources.items()
            }
            return [*declaring_files(project.root, project.tree.files, name, texts.get).items()]
        finally:
            self.context.lock.release()

    def _hook(self, arguments: str, body: bytes) -> tuple[bytes, bytes]:
        started, name, *options = arguments.split(" ")
        if not (host := HOOKLESS if name == HOOKLESS.name else HOSTS.get(name)):
            raise InputError(f"No host is named {one_line(name)}. Run `coherence hooks install`.")
        event = host.read(body)
        if event is None:
            return wire.DONE, b""
        event = event if event.actor.session == DOCTOR_SESSION else with_task(event, options)
        event = with_variables(event, options) if event.moment is Moment.START else event
        self._may_prune |= event.moment in (Moment.START, Moment.STOP)
        turn = Turn(event, body, USER if "--user" in options else PROJECT)
        is_first_stop = turn.level == USER and str(self.context.root) == wire.EVERYWHERE
        if is_first_stop and (reply := self._for_user(event, turn)) is not None:
            return wire.DONE, host.write(event, reply)
        if turn.level == PROJECT and (strangers := _strayed_into(event, options)):
            turn.attend()
            clerk = self.projects.clerk
            reply = respond_to_stranger(event, strangers, clerk) if turn.take() else Reply()
            return wire.DONE, host.write(event, reply)
        if (root := self._root_for(event)) != str(self.context.root):
            return wire.ELSEWHERE, os.fsencode(root)
        return wire.DONE, host.write(event, self._in_project(event, turn, float(started)))

    def _for_user(self, event: Event, turn: Turn) -> Reply | None:
        """None passes the event on to its project. Until then, nothing there has been read."""
        root = Path(find_root(event.cwd))
        is_strangers = event.actor.session == DOCTOR_SESSION or not is_own(root)
        turn.attend()
        # For a stranger we only handle tool calls, so the rest is left to any project's hook.
        if (event.action or not is_strangers) and not turn.take():
            return Reply()
        return respond_to_stranger(event, root, self.projects.clerk) if is_strangers else None

    def _in_project(self, event: Event, turn: Turn, started: float) -> Reply:
        root = self.context.root
        if turn.level == PROJECT and event.actor.session != DOCTOR_SESSION:
            turn.attend()
            if not turn.take():
                return Reply()
        if is_too_wide(root):
            return respond_to_stranger(event, root, self.projects.clerk)
        if event.moment is Moment.BEFORE_TOOL and isinstance(event.action, Read | Write):
            files = event.action.edits if isinstance(event.action, Write) else [event.action]
            self._expected.extend(file.path for file in files)
        # Standing in for the user's hook, a project's gives the guard that that one would.
        is_wary = bool(event.action) and turn.has_company and not is_own(root)
        return respond(event, self.projects, started, is_wary)

    def _root_for(self, event: Event) -> str:
        """The project of the written file if it is in the agent's repository, else the agent's."""
        own = self._server_of(event.cwd)
        if isinstance(event.action, Write) and event.action.edits:
            written = self._server_of(os.path.dirname(event.action.edits[0].path))
            repository = common_folder(Path(own)) if written != own else None
            is_marked = marked_root(written) or worktree_top(written) != worktree_top(own)
            if repository and is_marked and repository == common_folder(Path(written)):
                return written
        return own

    def _server_of(self, folder: str) -> str:
        if (guess := served_from(folder)) != str(self.context.root):
            return server_of(Path(folder)).as_posix()
        return guess if self.projects.is_registry else find_root(folder)


def _strayed_into(event: Event, options: list[str]) -> Path | None:
    """The stranger's repository that a session has taken its project's hooks to, if it has."""
    for option in options:
        if option.startswith(wire.HOOKS_OF) and event.actor.session != DOCTOR_SESSION:
            home = os.fsdecode(bytes.fromhex(option.removeprefix(wire.HOOKS_OF)))
            if is_a_strangers_beside(home, event.cwd):
                return Path(find_root(event.cwd))
    return None
