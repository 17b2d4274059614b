"""Turns samples into the Markdown of docs/performance.md."""

import math
import os
import platform
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from bench.corpora import Corpus
from bench.edits import Kind
from bench.peers.choice import CHECKERS, SERVERS

MEMORY_LIMIT = 500  # Megabytes.
SPREAD_LIMIT = 2  # Of the p95 after an edit, in medians.
_HOOK = "agent-coherence"
_HEADINGS = ("Work", "n", "Median", "p95", "Peer", "Peer's median", "Ratio", "Target", "Result")


class Row(NamedTuple):
    work: str
    ours: str  # The names of the samples.
    theirs: str
    peer: str
    speed_up: float | None = None  # The target.


def markdown(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def timings(corpus: Corpus, samples: Mapping[str, list[float]]) -> str:
    lines = []
    for row in _rows(corpus):
        if row.ours in samples and row.theirs in samples:
            lines.append(_timing(row, samples[row.ours], samples[row.theirs]))
    if "edit" in samples:
        lines.append(_spread(samples["edit"]))
        lines.append(_memory(corpus, samples["memory"], samples.get("peer memory")))
        peak = f"{max(samples['memory with builder']):,.0f} MB"
        lines.append(["… with the process that first builds the repo map", "", peak, *[""] * 6])
    return markdown(_HEADINGS, lines)


def compared(rows: Sequence[Row], samples: Mapping[str, list[float]]) -> str:
    return markdown(_HEADINGS, [_timing(r, samples[r.ours], samples[r.theirs]) for r in rows])


def machine() -> str:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    return (
        f"{platform.system()}, {os.cpu_count()} cores ({processor}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Python {platform.python_version()}, "
        f"Node {node.removeprefix('v')}. Load average at the start: {os.getloadavg()[0]:.1f}."
    )


def _rows(corpus: Corpus) -> Iterator[Row]:
    checker, server = CHECKERS[corpus.suffix].title, SERVERS[corpus.suffix].title
    hub = f"`{Path(corpus.hub).name}`"
    yield Row("Hook around a read", "read", "peer read", _HOOK, 8)
    yield Row("Hook at a shell command's start", "before shell", "peer shell", _HOOK, 8)
    yield Row("Hook before an edit", "before edit", "peer edit", _HOOK)
    yield Row("Hook after an edit", "edit", "peer edit", _HOOK, 4)
    for kind in Kind:
        yield Row(f"… {kind}", kind, "peer edit", _HOOK)
    yield Row("Hook after an edit", "edit", "references", f"{server} `references`")
    for kind in (Kind.BODY, Kind.FUNCTION):
        yield Row(f"Hook after an edit of {hub}: {kind}", f"hub {kind}", "peer edit", _HOOK)
    yield Row("Hook after a shell command that wrote nothing", "shell", "peer edit", _HOOK, 2.5)
    yield Row("Hook after one that wrote a file", "shell write", "peer edit", _HOOK, 2.5)
    yield Row("Hook at a stop", "stop", "peer edit", _HOOK)
    yield Row(f"Hook at a stop, right after an edit of {hub}", "hub stop", "peer edit", _HOOK)
    yield Row("`coherence run`, warm", "run warm", "peer warm", checker, 3)
    yield Row("`coherence run`, no cache, no daemon", "run cold", "peer cold", checker, 0.5)


def _timing(row: Row, ours: list[float], theirs: list[float]) -> list[str]:
    speed_up = median(theirs) / median(ours)
    verdict = ["", ""]
    if row.speed_up:
        target = (
            f"{row.speed_up:g}x faster" if row.speed_up > 1 else f"within {1 / row.speed_up:g}x"
        )
        verdict = ["no slower" if row.speed_up == 1 else target, _result(speed_up >= row.speed_up)]
    ratio = f"{speed_up:.1f}x faster" if speed_up >= 1 else f"{1 / speed_up:.1f}x slower"
    return [row.work, *_figures(ours), row.peer, _ms(median(theirs)), ratio, *verdict]


def _spread(times: list[float]) -> list[str]:
    spread = _p95(times) / median(times)
    verdict = [f"{spread:.1f}x", f"within {SPREAD_LIMIT}x", _result(spread <= SPREAD_LIMIT)]
    return ["Hook after an edit: p95 against median", *_figures(times), "", "", *verdict]


def _memory(corpus: Corpus, ours: list[float], theirs: list[float] | None) -> list[str]:
    peak, peer = max(ours), ["", "", ""]
    if theirs:
        title = SERVERS[corpus.suffix].title
        peer = [title, f"{max(theirs):,.0f} MB", f"{peak / max(theirs):.0%} of it"]
    verdict = [f"under {MEMORY_LIMIT} MB", _result(peak < MEMORY_LIMIT)]
    return ["Memory of daemon and servers, highest", "", f"{peak:,.0f} MB", "", *peer, *verdict]


def _figures(times: list[float]) -> list[str]:
    return [str(len(times)), _ms(median(times)), _ms(_p95(times))]


def _p95(times: list[float]) -> float:
    return sorted(times)[math.ceil(0.95 * len(times)) - 1]


def _ms(value: float) -> str:
    return f"{value:,.{int(value < 100)}f} ms"


def _result(is_met: bool) -> str:
    return "met" if is_met else "**missed**"
