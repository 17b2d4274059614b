"""Times commands and hooks on a journal of 100,000 records, and on an empty one."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import Any

from bench import table
from bench.corpora import git
from bench.host import Host
from bench.sandbox import COHERENCE, Sandbox, require
from coherence.journal.folder import prepare_records_folder
from coherence.journal.stamp import timestamp

FILES, PER_FILE = 2_000, 50
COMMAND_LIMIT, START_LIMIT = 15, 2  # Times `python -c pass`, and times an empty journal's.
RARE = "quokka"  # In one record.
_FUNCTION = re.compile(r"^(?:def|export function) (\w{12,})", re.MULTILINE)


def journal(box: Sandbox, rounds: int, seed: int) -> str:
    path = box.sources()[0]
    host = Host(box)
    empty = _hooks(box, host, path, rounds)
    common = write_journal(box.root, box.sources(), seed)
    large = _hooks(box, host, path, rounds)
    rows = [_row(name, large[name], empty[name], "empty journal") for name in empty]
    symbol = some_function(box)
    commands = {
        "`decide`": (["decide", "use cents", "--because", "floats drift"], "Recorded"),
        "`journal search`, a rare word": (["journal", "search", RARE], RARE),
        "`journal search`, the commonest word": (["journal", "search", common], common),
        "`why`, a path": (["why", path], "decision"),
        "`why`, a symbol": (["why", symbol], "is declared in"),
    }
    first = _command(box, *commands["`journal search`, a rare word"])
    for name, command in commands.items():
        pairs = [(_command(box, *command), box.python()) for _ in range(rounds)]
        ours, bare = zip(*pairs, strict=True)
        rows.append(_row(name, list(ours), list(bare), "`python -c pass`", COMMAND_LIMIT))
    rows.append(["The first search, which fills the word index", 1, f"{first:,.0f} ms", *[""] * 5])
    headings = ("Work", "n", "Median", "Beside", "Its median", "Ratio", "Target", "Result")
    return table.markdown(headings, rows)


def some_function(box: Sandbox) -> str:
    texts = ((box.root / source).read_text(errors="replace") for source in box.sources())
    return next(name for text in texts for name in _FUNCTION.findall(text))


def _hooks(box: Sandbox, host: Host, path: str, rounds: int) -> dict[str, list[float]]:
    samples = defaultdict(list)
    for _ in range(max(1, rounds // 4)):
        box.go_cold()
        samples["Session start, no cache, no daemon"].append(host.start())
        box.set_up(COHERENCE, "serve", "--stop")
        samples["Session start, no daemon"].append(host.start())
    box.entries()
    for _ in range(rounds):
        samples["Session start"].append(host.start())
        samples["Hook around a read"] += host.read(path)
        samples["Hook around a shell command"] += host.shell(None)
    return samples


def _command(box: Sandbox, arguments: list[str], expected: str) -> float:
    done = box.run(COHERENCE, *arguments)
    require(done.status == 0 and expected in done.out, f"{arguments} failed: {done.out}{done.err}")
    return done.ms


def _row(
    work: str, ours: list[float], base: list[float], beside: str, limit: float | None = None
) -> list[object]:
    limit = START_LIMIT if work.startswith("Session start") else limit
    ratio = median(ours) / median(base)
    verdict = [f"under {limit}x", "met" if ratio < limit else "**missed**"] if limit else ["", ""]
    times = f"{median(ours):,.1f} ms", beside, f"{median(base):,.1f} ms"
    return [work, len(ours), *times, f"{ratio:.1f}x", *verdict]


def write_journal(root: Path, sources: list[str], seed: int, files: int = FILES) -> str:
    """Commits a year of records, with words as unevenly used as in prose. Returns the commonest."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=6)) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def prose(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    prepare_records_folder(root)
    began = datetime.now(UTC) - timedelta(days=365)
    for number in range(files):
        session = f"{chance.getrandbits(128):032x}"
        store = "work" if number % 50 == 1 else "journal"
        about = [sources[0] if number % 100 == 0 else chance.choice(sources)]
        ids = [f"{number * PER_FILE + n:08x}" for n in range(PER_FILE)]
        made = _orders(ids, session, prose) if store == "work" else _records(ids, about, prose)
        lines = []
        for n, record in enumerate(made):
            at = timestamp(began + timedelta(hours=4 * number, minutes=n))
            stamp = {"at": at, "session": session, "agent": "main", "commit": "0a1b2c3"}
            rare = {"chose": RARE} if (number, n) == (files // 2, 0) else {}
            lines.append(json.dumps(record | stamp | {"dirty": False} | rare) + "\n")
        (root / ".coherence" / store).mkdir(exist_ok=True)
        (root / ".coherence" / store / f"{session}.0a1b2c3d.jsonl").write_text("".join(lines))
    git(root, "add", ".coherence")
    git(root, "commit", "-qm", "Add records")
    return words[0]


def _records(
    ids: list[str], about: list[str], prose: Callable[[int], str]
) -> Iterator[dict[str, Any]]:
    """Mostly decisions, with a settled defect and an answered escalation in every session."""
    *decisions, defect, resolution, asked, answer = ids
    for n, id in enumerate(decisions):
        fields = {"chose": prose(8), "over": [prose(5)], "because": prose(18)}
        yield {"kind": "decision", "id": f"d-{id}", **fields, **({"about": about} if n < 5 else {})}
    yield {
        "kind": "defect",
        "id": f"df-{defect}",
        "what": prose(8),
        "evidence": prose(12),
        "files": about,
    }
    yield {
        "kind": "resolution",
        "id": f"rs-{resolution}",
        "of": f"df-{defect}",
        "because": prose(9),
    }
    yield {"kind": "escalation", "id": f"e-{asked}", "what": prose(8), "because": prose(12)}
    yield {"kind": "acknowledgement", "id": f"ak-{answer}", "of": f"e-{asked}", "because": prose(9)}


def _orders(ids: list[str], owner: str, prose: Callable[[int], str]) -> Iterator[dict[str, Any]]:
    for order, completion in zip(ids[::2], ids[1::2], strict=True):
        fields = {"objective": prose(8), "success": prose(8), "boundary": "docs/", "owner": owner}
        yield {"kind": "order", "id": f"w-{order}", **fields}
        yield {
            "kind": "completion",
            "id": f"wc-{completion}",
            "of": f"w-{order}",
            "because": prose(9),
        }
