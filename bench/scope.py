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
_CONFIRMABLE = 5000  # Files. More would keep the bench waiting for minutes.
_SHOWS = """([link, isListed]) => {
    const all = (selector) => [...document.querySelectorAll(`.inspector ${selector}`)];
    all("details").forEach((list) => (list.open = true));
    return isListed === all(".site").some((site) => site.textContent === link);
}"""


def edit_to_page(box: Sandbox, rounds: int, seed: int) -> str:
    sys.path.append(str(CHECKOUT / "tests"))
    from support.browser import chromium, scope

    editor = Editor(box, box.sources(), seed)
    with scope(box, "--no-open", env=box.environment) as server, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(_PATIENCE)

        def timed_edits() -> list[float]:
            times, link = [], ""
            for edit in (each for _ in range(rounds) for each in editor.bypass_and_undo()):
                if edit.bypass_line:
                    link = f"{edit.path}:{edit.bypass_line}"
                page.wait_for_timeout(500)
                started = time.perf_counter()
                edit.apply(box.root)
                page.wait_for_function(_SHOWS, arg=[link, bool(edit.bypass_line)])
                times.append((time.perf_counter() - started) * 1000)
            return times

        page.goto(f"{server.url}#structure?rule=./{box.corpus.rule}")
        page.wait_for_selector(".stop")
        samples = {"while the map is refined": timed_edits()}
        if len(box.sources()) <= _CONFIRMABLE:
            page.wait_for_selector(".live")
            samples["once it is confirmed"] = timed_edits()
    rows = []
    for when, times in samples.items():
        figures = (f"{ms:,.0f} ms" for ms in (median(times), max(times), LIMIT))
        result = "met" if max(times) < LIMIT else "**missed**"
        rows.append([f"A bypass, or its undoing, {when}", len(times), *figures, result])
    return table.markdown(("Work", "n", "Median", "Slowest", "Target", "Result"), rows)
