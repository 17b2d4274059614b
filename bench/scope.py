"""Times an edit's way to Scope's page: from the write until Chromium has drawn it."""

import sys
import time
from statistics import median

from bench import table
from bench.edits import Editor
from bench.fetch import CHECKOUT
from bench.sandbox import Sandbox

LIMIT = 1000  # Milliseconds.
_PATIENCE = 900_000
# Headline and map come in separate answers, and both must have arrived.
_SHOWS = """(isBroken) => [".verdict.bad", ".stop.broken"].every(
    (sign) => Boolean(document.querySelector(sign)) === isBroken)"""


def edit_to_page(box: Sandbox, rounds: int, seed: int) -> str:
    sys.path.append(str(CHECKOUT / "tests"))
    from support.browser import chromium, scope

    editor = Editor(box, box.sources(), seed)
    with scope(box, "--no-open", env=box.environment) as server, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(_PATIENCE)

        def timed_edits() -> list[float]:
            times = []
            for edit in (each for _ in range(rounds) for each in editor.bypass_and_undo()):
                page.wait_for_timeout(500)
                started = time.perf_counter()
                edit.apply(box.root)
                page.wait_for_function(_SHOWS, arg=edit.bypass_line is not None)
                times.append((time.perf_counter() - started) * 1000)
            return times

        page.goto(server.url)
        page.wait_for_selector(".stop")
        samples = {"while the map is refined": timed_edits()}
        page.wait_for_timeout(500)
        page.wait_for_selector(".live")
        samples["once it is confirmed"] = timed_edits()
    rows = []
    for when, times in samples.items():
        figures = (f"{ms:,.0f} ms" for ms in (median(times), max(times), LIMIT))
        result = "met" if max(times) < LIMIT else "**missed**"
        rows.append([f"A bypass, or its undoing, {when}", len(times), *figures, result])
    return table.markdown(("Work", "n", "Median", "Slowest", "Target", "Result"), rows)
