"""Calls each MCP tool, as a client does over standard input and output."""

import json
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from bench.sandbox import COHERENCE, Sandbox, require
from bench.tour.furnishing import PLAN, tidy
from bench.tour.judging import voided

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}
# Each tool's arguments, and a text that its answer holds.
CALLS: dict[str, tuple[dict[str, Any], str]] = {
    "orient": ({}, "Invariants"),
    "check": ({}, "bypass"),
    "why": ({"target": "{symbol}"}, "is declared in"),
    "structure": ({}, "components"),
    "economy": ({"paths": ["{file}"]}, "{file}"),
    "lexicon": ({"term": "{concept}"}, "What the project calls"),
    "journal_search": ({"words": "{word}"}, "{word}"),
    "journal_record": ({"kind": "decision", "text": "use cents", "because": "sums"}, "Recorded"),
    "stale_views": ({"just_read": [PLAN]}, "Nothing that you have read"),
    "trust": ({}, "Trust:"),
    "scan": ({"paths": ["{hub}"]}, "file"),
    "review": ({}, "against"),
    "audit": ({}, " "),
}


def tools(box: Sandbox, names: dict[str, str]) -> Iterator[tuple[str, float]]:
    started, pipe = time.perf_counter(), subprocess.PIPE
    options = {"cwd": box.root, "env": box.environment, "stdin": pipe, "stdout": pipe}
    with subprocess.Popen([COHERENCE, "mcp"], text=True, **options) as server:
        _ask(server, "initialize", _HELLO)
        _send(server, {"method": "notifications/initialized"})
        yield "The server's start", (time.perf_counter() - started) * 1000
        for tool, (arguments, says) in CALLS.items():
            filled = {key: _filled(value, names) for key, value in arguments.items()}
            started = time.perf_counter()
            result = _ask(server, "tools/call", {"name": tool, "arguments": filled})
            ms, text = (time.perf_counter() - started) * 1000, result["content"][0]["text"]
            is_right = not result.get("isError") and _filled(says, names) in text
            yield f"`{tool}`", ms if is_right else voided(f"{tool} answered: {text[:600]}")
    tidy(box)


def _filled(value: Any, names: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_filled(each, names) for each in value]
    return value.format_map(names)


def _send(server: subprocess.Popen[str], message: dict[str, Any]) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)


def _ask(server: subprocess.Popen[str], method: str, parameters: dict[str, Any]) -> Any:
    assert server.stdout
    _send(server, {"id": time.monotonic_ns(), "method": method, "params": parameters})
    answer = json.loads(server.stdout.readline() or "{}")
    require("result" in answer, f"{method} failed: {answer}")
    return answer["result"]
