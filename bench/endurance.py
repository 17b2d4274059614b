"""The daemon's memory over 20,000 events, and what it and its servers do while idle."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import psutil

from bench import table
from bench.corpora import git
from bench.edits import Editor
from bench.host import Host
from bench.sandbox import COHERENCE, Sandbox, Timed, megabytes, require
from bench.tour.furnishing import PLAN, furnish
from coherence.daemon import wire

EVENTS = 20_000
GROWTH_LIMIT = 1.05  # From the first quarter's end, when the caches are full, to the last's.
IDLE_SECONDS = 20
_TURNS_OF_A_SESSION = 25


class DirectHost(Host):
    """Speaks to the daemon as the hook's client does, without a process for each event."""

    address = ""

    def send(self, event: str, **fields: object) -> Timed:
        started, body = time.monotonic(), self.payload(event, **fields).encode()
        kind, answer = wire.exchange(self.address, f"hook {started} claude", body)
        require(kind == wire.DONE, f"the daemon did not answer {event}")
        return Timed((time.monotonic() - started) * 1000, 0, answer.decode(), "")


def endurance(box: Sandbox, rounds: int, seed: int) -> str:
    furnish(box, seed)
    return endure(box, seed)


def endure(box: Sandbox, seed: int) -> str:
    box.set_up(COHERENCE, "memory", "map")
    box.entries()
    daemon, rows, weights, times = psutil.Process(box.daemon()), [], [], []
    for number, ms in enumerate(_events(box, seed), 1):
        times.append(ms)
        if number % (EVENTS // 4) == 0:
            weights.append((daemon.memory_info().rss / 1e6, megabytes(daemon.pid)))
            sizes = (f"{size:,.1f} MB" for size in weights[-1])
            mean = f"{sum(times) / len(times):.1f} ms"
            rows.append([f"{number:,}", *sizes, daemon.num_fds(), daemon.num_threads(), mean])
            times.clear()
        if number == EVENTS:
            break
    growth = max(last / first for first, last in zip(weights[0], weights[-1], strict=True))
    headings = ("Events", "Daemon", "With its servers", "Open files", "Threads", "Mean answer")
    verdict = "met" if growth <= GROWTH_LIMIT else "**missed**"
    return (
        f"{table.markdown(headings, rows)}\n\nFrom the first row to the last, memory grew "
        f"{growth:.2f}x. Target: within {GROWTH_LIMIT}x, {verdict}.\n\n{_idle(daemon)}"
    )


def _events(box: Sandbox, seed: int) -> Iterator[float]:
    """Session after session, each of which reads, runs commands, edits, undoes that and commits."""
    editor = Editor(box, box.sources(), seed)
    asking = "import sys; from coherence.daemon import wire; print(wire.address(sys.argv[1]))"
    DirectHost.address = box.run(COHERENCE.with_name("python"), "-c", asking, box.root).out.strip()
    for session in count():
        host = DirectHost(box)
        yield host.start()
        for turn in range(_TURNS_OF_A_SESSION):
            yield host.send("UserPromptSubmit", prompt=f"Step {turn}.").ms
            for path in (PLAN, *(editor.pick() for _ in range(7))):
                yield from host.read(path)
            yield host.judge(f"grep -rn 'step {session}.{turn}' docs").ms
            yield from host.shell(None)
            for edit in editor.bypass_and_undo():
                yield from host.edit(edit)
            yield host.stop()
        git(box.root, "commit", "-q", "--allow-empty", "-m", f"End session {session}")


def _idle(daemon: psutil.Process) -> str:
    time.sleep(5)  # For the work that it does ahead.
    processes = [daemon, *daemon.children(recursive=True)]
    before = [_activity(process) for process in processes]
    time.sleep(IDLE_SECONDS)
    rows = []
    for process, (seconds, switches) in zip(processes, before, strict=True):
        seconds_now, switches_now = _activity(process)
        used, woken = (seconds_now - seconds) * 1000, switches_now - switches
        name = "The daemon" if process is daemon else f"`{process.name()}`"
        rows.append([name, f"{used:,.0f} ms", woken, "**missed**" if used else "met"])
    return table.markdown((f"Idle for {IDLE_SECONDS} s", "CPU", "Wake-ups", "No CPU"), rows)


def _activity(process: psutil.Process) -> tuple[float, int]:
    """Its seconds of CPU, and how often its threads have gone to sleep."""
    sleeps = process.num_ctx_switches().voluntary
    for thread in process.threads():
        if psutil.LINUX and thread.id != process.pid:  # There, each thread is counted apart.
            with suppress(psutil.NoSuchProcess):
                sleeps += psutil.Process(thread.id).num_ctx_switches().voluntary
    return sum(process.cpu_times()[:2]), sleeps
