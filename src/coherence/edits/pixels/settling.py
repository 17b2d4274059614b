"""Brings a page to rest, with the scripts in `page/`."""

import asyncio
from contextlib import suppress
from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct
from playwright.async_api import Error, Frame

from coherence.edits.pixels.picture import TALLEST, WIDEST
from coherence.edits.pixels.tab import Tab
from coherence.edits.pixels.watch import PATIENCE_SECONDS, Watch

SETTLE_SECONDS = 15
_SCRIPTS = ("clock", "chance", "activity", "stillness", "settle", "survey", "leaving")
_TALLEST_WINDOW = 8_000
_CUT = "It is larger than a picture can be, and its far end was not compared."
_BUSY = "It was still loading or changing when its picture was taken."
_SCROLLS = "A part of it scrolls, and the end of that part was not compared."


class Survey(Struct, rename="camel"):
    text: str
    has_login_form: bool
    width: int
    height: int
    is_waiting: bool
    caveat: str = ""


def page_script(start_ms: int) -> str:
    values = f"START = {start_ms}, PATIENCE_MS = {PATIENCE_SECONDS * 1000}, TALLEST = {TALLEST}"
    is_blank = 'window === top && location.protocol === "blob:"'  # Between two visits.
    return f"(() => {{\nif ({is_blank}) return;\nconst {values};\n{_sources()}}})();"


async def settle(tab: Tab, watch: Watch, masks: list[str]) -> Survey:
    page, caveat = tab.page, _BUSY
    with suppress(TimeoutError):
        async with asyncio.timeout(SETTLE_SECONDS):
            await _run_out(page.main_frame, watch)
            caveat = await _unfold(tab, watch)
            for frame in page.frames[1:]:
                await _run_out(frame, watch)
    texts = []
    for frame in page.frames[1:]:
        with suppress(Error, TimeoutError):  # It may have gone, or never have loaded.
            texts.append((await asyncio.wait_for(_finish(frame, masks), 2)).text)
    survey = await _finish(page.main_frame, masks)
    survey.text = "\n".join([survey.text, *texts])
    if survey.is_waiting or watch.gave_up:
        caveat = _BUSY
    survey.caveat = _CUT if survey.height > TALLEST or survey.width > WIDEST else caveat
    return survey


async def _run_out(frame: Frame, watch: Watch) -> None:
    is_quiet = False
    while not frame.is_detached():
        await watch.answers()
        requests = watch.requests
        try:
            is_done = await frame.evaluate("q => window.__coherence?.step(q) ?? true", is_quiet)
        except Error as error:
            if "navigat" not in error.message and not frame.is_detached():
                raise
            is_quiet = False
            continue
        is_quiet = requests == watch.requests and not watch.is_waiting()
        if is_done and is_quiet:
            return


async def _unfold(tab: Tab, watch: Watch) -> str:
    """Makes the window tall enough for a pane that scrolls in place of the page."""
    page, measure = tab.page, "window.__coherence?.hiddenInPane()"
    if not (hidden := await page.evaluate(measure)):
        return ""
    await tab.set_height(min(tab.size[1] + hidden, _TALLEST_WINDOW))
    await _run_out(page.main_frame, watch)
    return _SCROLLS if await page.evaluate(measure) else ""


async def _finish(frame: Frame, masks: list[str]) -> Survey:
    return msgspec.convert(await frame.evaluate("m => __coherence.finish(m)", masks), Survey)


@cache
def _sources() -> str:
    folder = files(__package__) / "page"
    return "".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
