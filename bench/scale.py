"""How time and memory grow, from the usual size to many times that."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import NamedTuple

from bench import table
from bench.edits import Editor
from bench.fetch import say
from bench.generated import FILES_PER_RULE, USUAL_RULES, generated
from bench.host import Host
from bench.sandbox import COHERENCE, Sandbox, megabytes, require, sandbox
from bench.scenarios import MAP_BUILDER
from bench.tour.furnishing import RECORDS, furnish

AGENTS = 16  # At ten times the usual size.
_TURNS = 8
# A process starts with its parent's peak of memory, so a small one stands between.
_WEIGHED = """
import os, sys
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""
# A command, a text that its answer holds, and whether it fills a cache and so is timed twice.
COMMANDS = (
    ("run --no-record --form chokepoint", "{rule}", True),
    ("spec", "{rule}", False),
    ("journal search {word}", "{word}", True),
    ("decide cents --because sums", "Recorded", False),
    ("status", "Recent decisions", False),
    ("why {file}", "{rule}", False),
    ("why {symbol}", "is declared in", True),
    ("lexicon --check", "rejected name", True),
    ("query structure --no-confirm", "components", True),
    ("economy {file}", "{file}", True),
)


class Cost(NamedTuple):
    ms: float | None = None
    megabytes: float | None = None


def scale(times: int, seed: int) -> str:
    usual, large = (dict(_costs(size, seed)) for size in (1, times))
    rows = []
    for work in usual:
        cells, growths = [], []
        for small, big, unit in zip(usual[work], large[work], ("ms", "MB"), strict=True):
            growths += [big / small] if small else []
            shown = (small, big) if small else ()
            cells += [f"{value:,.0f} {unit}" for value in shown] or ["", ""]
            cells.append(f"{big / small:.1f}x" if small else "")
        rows.append([work, *cells, "met" if max(growths) <= times else "**missed**"])
    sizes = ("1x", f"{times}x", "Growth")
    headings = ("Work", *sizes, *sizes, f"Within {times}x")
    return f"{_described(1)} {_described(times)}\n\n{table.markdown(headings, rows)}"


def _described(times: int) -> str:
    return (
        f"{times}x: {USUAL_RULES * FILES_PER_RULE * times:,} files, {USUAL_RULES * times} rules, "
        f"{RECORDS * times:,} records and {_agents(times)} agents."
    )


def _agents(times: int) -> int:
    return round(AGENTS * times / 10)


def _costs(times: int, seed: int) -> Iterator[tuple[str, Cost]]:
    say(f"scale: {times}x")
    with sandbox(generated(times)) as box:
        yield from costs_in(box, furnish(box, seed, RECORDS * times), times, seed)


def costs_in(
    box: Sandbox, names: dict[str, str], times: int, seed: int
) -> Iterator[tuple[str, Cost]]:
    for line, says, fills_cache in COMMANDS:
        label = (
            " ".join(line.partition(" --no-")[0].split()[:3]).replace("{", "<").replace("}", ">")
        )
        words, text = line.format_map(names).split(), says.format_map(names)
        for when in (", the first time", "")[not fills_cache :]:
            yield f"`{label}`{when}", _command(box, words, text)
    editor = Editor(box, box.sources(), seed)
    yield from _hooks(box, editor)
    yield from _crowd(box, editor, _agents(times))
    yield "The daemon and its servers", Cost(None, megabytes(box.daemon(), without=MAP_BUILDER))
    box.set_up(COHERENCE, "serve", "--stop")
    yield "Session start, no daemon", Cost(Host(box).start())


def _command(box: Sandbox, words: list[str], says: str) -> Cost:
    done = box.run(sys.executable, "-Sc", _WEIGHED, COHERENCE, *words)
    require(done.status < 2 and says in done.out, f"{words} failed: {done.out[-600:]}{done.err}")
    return Cost(done.ms, float(done.err.splitlines()[-1]))


def _hooks(box: Sandbox, editor: Editor) -> Iterator[tuple[str, Cost]]:
    host = Host(box)
    works = {
        "Session start": lambda: [host.start()],
        "Hook around a read": lambda: host.read(editor.pick()),
        "Hook around a shell command": lambda: host.shell(None),
        "Hook after an edit": lambda: [host.edit(edit).after for edit in editor.round()],
        "Hook at a stop": lambda: [host.stop()],
    }
    turns = [{work: do() for work, do in works.items()} for _ in range(_TURNS)]
    for work in works:
        yield work, Cost(median(ms for turn in turns for ms in turn[work]))
    hub = editor.function(box.corpus.hub)
    yield "An edit of the hub, and a stop", Cost(sum(host.edit(hub)) + host.stop())


def _crowd(box: Sandbox, editor: Editor, agents: int) -> Iterator[tuple[str, Cost]]:
    """Each agent reads and edits a file of its own, and none waits for another."""
    hosts, paths = [Host(box) for _ in range(agents)], set()
    while len(paths) < agents:
        paths.add(editor.pick())

    def work(host: Host, path: str) -> list[float]:
        turns = ((*host.read(path), *host.edit(editor.body(path))) for _ in range(_TURNS))
        return [ms for turn in turns for ms in turn]

    with ThreadPoolExecutor(agents) as pool:
        list(pool.map(Host.start, hosts))
        started = time.perf_counter()
        times = [ms for each in pool.map(work, hosts, paths) for ms in each]
    yield f"All agents at once, {_TURNS} edits each", Cost((time.perf_counter() - started) * 1000)
    yield "… their median hook", Cost(median(times))
    yield "… their slowest hook", Cost(max(times))
