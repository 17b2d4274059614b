"""Times `economy`, `mass` and `calibrate` beside the checker that also reads every import."""

import json
from contextlib import closing
from statistics import median
from typing import Any

from bench import table
from bench.edits import Edit, Kind
from bench.host import Host
from bench.peers.choice import CHECKERS
from bench.sandbox import COHERENCE, Sandbox, require

_TURNS = 20


def cost(box: Sandbox, rounds: int, seed: int) -> str:
    sources = box.sources()
    usual = sources[seed % _TURNS :: len(sources) // _TURNS][:_TURNS]
    commands = {
        "`economy`, one file": (["economy", usual[_TURNS // 2]], "entries"),
        "`economy`, the hub": (["economy", box.corpus.hub], "entries"),
        "`mass`": (["mass"], "files"),
    }
    checker, rows = CHECKERS[box.corpus.suffix], []
    with closing(checker(box)) as peer:
        for name, command in commands.items():
            box.go_cold()
            rows.append(_row(f"{name}, no cache", [(_time(box, *command), peer.cold())]))
            warm = [(_time(box, *command), peer.warm()) for _ in range(max(1, rounds // 4))]
            rows.append(_row(f"{name}, warm", warm))
        _play_turns(box, usual)
        _time(box, ["calibrate"], "samples")
        pair = _time(box, ["calibrate"], "samples"), peer.warm()
        rows.append(_row(f"`calibrate`, {_TURNS} turns, warm", [pair]))
    return table.markdown(("Work", "n", "Median", f"{checker.title}'s median", "Ratio"), rows)


def _play_turns(box: Sandbox, paths: list[str]) -> None:
    host = Host(box)
    host.start()
    for path in paths:
        host.read(path)
        text = (box.root / path).read_text()
        host.edit(Edit(Kind.BODY, path, text, f"{text}\n"))
        host.stop()


def _time(box: Sandbox, arguments: list[str], key: str) -> float:
    done = box.run(COHERENCE, *arguments, "--json")
    require(done.status == 0 and json.loads(done.out)[key], f"{arguments} failed: {done.err}")
    return done.ms


def _row(work: str, pairs: list[tuple[float, float]]) -> list[Any]:
    ours, theirs = (median(times) for times in zip(*pairs, strict=True))
    return [work, len(pairs), f"{ours:,.0f} ms", f"{theirs:,.0f} ms", f"{ours / theirs:.1f}x"]
