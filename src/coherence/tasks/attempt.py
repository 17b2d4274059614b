"""Runs one agent, and follows it until it ends or must be ended."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, Literal

import psutil

from coherence.audit import entry
from coherence.hosts.headless.generic import GenericRun
from coherence.hosts.headless.registry import RUNS
from coherence.hosts.headless.run import EDIT, READ, SAY, Fault, Launch, Run
from coherence.journal.stamp import now
from coherence.lifecycle.delegation import BARE, VARIABLE
from coherence.model.quoting import one_line, visible
from coherence.tasks import budget
from coherence.tasks.model import DENIED, NOTE, TURNED_AWAY, Agent, Attempt, Denial, Step, Task
from coherence.tasks.settings import read_settings, settings_path
from coherence.tasks.store import Store
from coherence.workspace.processes import end_marked
from coherence.workspace.registry import top_of

Source = Literal["out", "err", "usage"]

_PAUSE, _GRACE = 0.1, 3
# Of the session that started the task. The agent's own commands would pass for that one's.
_CALLERS = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID")
_CALLS = (
    "SELECT seq, decision, rule, subject, call FROM audit WHERE seq > ? "
    "AND session IN (SELECT session FROM task_sessions WHERE task = ?) ORDER BY seq"
)


def mark_of(id: str) -> str:
    """Inherited, so it finds a descendant that has left the group and lost its parent."""
    return f"COHERENCE_TREE_{id.replace('-', '_')}"


def tell(store: Store, task: Task, verb: str, subject: str) -> None:
    step = Step(now(), verb, one_line(subject), task.allowed, len(task.denials))
    store.add_step(task.id, step)


def _interrupt(process: "subprocess.Popen[bytes]") -> None:
    descendants = []  # Once it has gone, one that cleared its environment cannot be found.
    with suppress(psutil.Error):
        descendants = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE)
    for each in descendants:
        with suppress(psutil.Error):
            each.kill()


class Follower:
    def __init__(self, store: Store, task: Task, agent: Agent, deadline: float) -> None:
        self._store, self._task, self._agent, self._deadline = store, task, agent, deadline
        self._settings, self._top = read_settings(), top_of(Path(task.root))
        self._is_paid = agent.name not in self._settings.free
        self._cwd = self._top if agent.starts_at_top else Path(task.root)
        self._attempt = Attempt(agent.name)
        self._files: dict[Source, BinaryIO] = {}
        self._torn: dict[Source, bytes] = {}
        [(self._seen,)] = store.run("SELECT coalesce(max(seq), 0) FROM audit")
        self._logged: dict[str, str] = {}  # The decision on each call.
        self._complaint = ""
        self._retried: Fault | None = None

    def run(self, prompt: str) -> Attempt:
        task, agent, attempt = self._task, self._agent, self._attempt
        task.attempts.append(attempt)
        with ExitStack() as stack:
            scratch = tempfile.TemporaryDirectory(prefix="run-", dir=self._store.folder(task.id))
            file = Path(stack.enter_context(scratch), "prompt")
            file.write_text(prompt, "utf-8", "replace")
            left = budget.left_today() if self._is_paid else None
            skips = task.request.skip_permissions
            launch = Launch(file, self._cwd, agent.model, agent.has_hooks, skips, left)
            run = GenericRun(launch, agent.template) if agent.template else RUNS[agent.name](launch)
            process = self._start(run, stack)
            try:
                reason = self._follow(run, process, stack)
            finally:
                if run.answers_interrupt and process.poll() is None:
                    _interrupt(process)
                end_marked(mark_of(task.id))
                process.kill()
                process.wait()
                self._catch_up(run, stack, is_over=True)
            attempt.outcome, cause = reason or self._outcome(run, process.returncode)
            attempt.cause = one_line(cause)
        self._store.save(task)
        return attempt

    def _start(self, run: Run, stack: ExitStack) -> "subprocess.Popen[bytes]":
        task, folder = self._task, run.launch.prompt.parent
        is_bare = not (task.request.memory and self._agent.has_hooks)
        env = {name: value for name, value in os.environ.items() if name not in _CALLERS}
        env |= {"PWD": str(self._cwd), mark_of(task.id): "1", VARIABLE: task.id + BARE * is_bare}
        # Files, since a pipe would block the agent or, held by a descendant, us.
        out, err = (stack.enter_context((folder / name).open("ab")) for name in ("out", "err"))
        self._files["out"] = stack.enter_context((folder / "out").open("rb"))
        self._files["err"] = stack.enter_context((folder / "err").open("rb"))
        self._store.save(task)
        return subprocess.Popen(
            run.command(self._agent.program),
            cwd=self._cwd,
            env=env,
            stdin=stack.enter_context(open(run.stdin() or os.devnull, "rb")),
            stdout=out,
            stderr=err,
            start_new_session=True,
        )

    def _follow(
        self, run: Run, process: "subprocess.Popen[bytes]", stack: ExitStack
    ) -> tuple[str, str] | None:
        """Why it must be ended, unless it ends by itself."""
        has_successor = self._agent != self._task.agents[-1]
        while process.poll() is None:
            self._catch_up(run, stack)
            fault = run.fault
            if fault and fault.kind in TURNED_AWAY:
                if has_successor or fault.kind == "authentication":
                    return fault.kind, fault.message
                if not self._retried:
                    tell(self._store, self._task, NOTE, f"{self._agent.name} waits on a rate limit")
            self._retried = fault
            if time.monotonic() > self._deadline:
                return "timed out", f"the deadline of {self._task.request.deadline:g} s passed"
            if cause := self._overspent(run):
                return "over budget", cause
            time.sleep(_PAUSE)
        return None

    def _overspent(self, run: Run) -> str:
        left = budget.left_today() if self._is_paid else None
        if left is not None and left <= 0:
            return "today's budget is spent"
        is_unknown = run.usage.input and self._attempt.cost.usd is None and not run.keeps_budget
        if left is not None and is_unknown:
            return (
                f"its cost is unknown: give it `prices` or list it as `free` in {settings_path()}"
            )
        return ""

    def _outcome(self, run: Run, status: int) -> tuple[str, str]:
        run.ended(status)
        if run.fault:
            return (
                "over budget" if run.fault.kind == "budget" else run.fault.kind,
                run.fault.message,
            )
        return ("error", f"exit status {status}. {self._complaint}") if status else ("done", "")

    def _catch_up(self, run: Run, stack: ExitStack, is_over: bool = False) -> None:
        if "usage" not in self._files and (path := run.usage_file()):
            self._files["usage"] = stack.enter_context(path.open("rb"))
        task, has_news = self._task, False
        for source, file in self._files.items():
            *lines, self._torn[source] = (self._torn.get(source, b"") + file.read()).split(b"\n")
            for line in [*lines, self._torn[source]] if is_over else lines:
                self._take(run, source, line.decode(errors="replace").rstrip("\r"))
                has_news = True
        if self._read_audit() or has_news:
            if is_over:
                self._add_refusals(run)
            self._account(run)
            self._store.save(task)

    def _take(self, run: Run, source: Source, line: str) -> None:
        if source == "err" and line.strip():
            self._complaint = line
        for verb, subject in run.read(source, line):
            if verb in (READ, EDIT):
                subject = self._from_top(subject) or subject
            if verb != SAY and not (run.has_call_hooks and self._agent.has_hooks):
                self._task.allowed += 1
            tell(self._store, self._task, verb, subject)

    def _read_audit(self) -> bool:
        """Our hooks' log, since a stream may leave out what was denied, or why."""
        task, rows = self._task, self._store.run(_CALLS, self._seen, self._task.id)
        for seq, decision, rule, subject, call in rows:
            self._seen, self._logged[call] = seq, decision
            task.allowed += decision == entry.ALLOWED
            if decision == entry.DENIED:
                self._deny(subject, rule)
        return bool(rows)

    def _add_refusals(self, run: Run) -> None:
        for call, step in run.refused.items():
            if self._logged.get(call) != entry.DENIED:
                self._task.allowed = max(self._task.allowed - 1, 0)
                self._deny(step.subject, f"{self._agent.name}'s own permissions")

    def _deny(self, subject: str, rule: str) -> None:
        self._task.denials.append(Denial(one_line(subject), one_line(rule)))
        tell(self._store, self._task, DENIED, f"{one_line(subject, 200)} [{rule}]")

    def _account(self, run: Run) -> None:
        attempt, before = self._attempt, self._attempt.cost.usd or 0
        attempt.model, attempt.usage, attempt.unread_lines = (
            one_line(run.model),
            run.usage,
            run.unread,
        )
        attempt.cost = self._settings.cost(attempt.agent, run.model, run.usage)
        attempt.words = visible(run.words).strip()
        self._task.wrote |= dict.fromkeys(filter(None, map(self._from_top, run.wrote)), time.time())
        run.wrote.clear()
        if self._is_paid and (more := (attempt.cost.usd or 0) - before):
            budget.spend(more)

    def _from_top(self, path: str) -> str:
        file = Path(os.path.realpath(self._cwd / path.replace("\0", "")))
        return file.relative_to(self._top).as_posix() if file.is_relative_to(self._top) else ""
