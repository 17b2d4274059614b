"""One running Chromium, and the pages open in it."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright, async_playwright

from coherence.edits.pixels.browser import QUIET_FLAGS, browser_environment
from coherence.edits.pixels.hosts import confining_flags
from coherence.edits.pixels.lane import Lane
from coherence.edits.pixels.login import Login
from coherence.edits.pixels.model import Shot, Visit
from coherence.edits.pixels.tab import SCREENS
from coherence.edits.pixels.visit import Visitor
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import quoted
from coherence.workspace.ui_settings import Ui

_STEADY_FLAGS = (
    "--disable-gpu",
    "--disable-partial-raster",
    "--disable-skia-runtime-opts",
    "--disable-smooth-scrolling",
    "--disable-checker-imaging",
    "--disable-lcd-text",
    # Stops animated images and SVG. It replaces Playwright's flag, whose values give a mouse.
    "--blink-settings=imageAnimationPolicy=2,primaryHoverType=2,availableHoverTypes=2,"
    "primaryPointerType=4,availablePointerTypes=4",
)
# This list replaces Playwright's.
_UNWANTED_FEATURES = (
    # Each of these calls home.
    "AimEnabled,AutofillServerCommunication,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PreconnectToSearch,Translate,"
    # Each of these changes what a page does.
    "DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,"
    # Each of these does work that a visit does not need.
    "BackForwardCache,ProactivelySwapBrowsingInstance,RenderDocument,ScriptStreaming,"
    "SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup"
)
_BAD_SELECTORS = """selectors => selectors.filter(selector => {
  try { document.querySelector(selector); } catch { return true; }
})"""


class Studio:
    def __init__(self, program: Path, settings: Ui, login: Login) -> None:
        self._program, self._settings, self._login = program, settings, login
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._launching = asyncio.Lock()
        self._lanes = [Lane(viewport, self.browser) for viewport in SCREENS]

    async def browser(self) -> Browser:
        """Launches it, and again if it has crashed."""
        async with self._launching:
            if not self._browser or not self._browser.is_connected():
                self._browser = await self._launch()
            return self._browser

    async def warm_up(self) -> None:
        await self.browser()
        state = self._login.state_at("http://127.0.0.1")
        if not state["origins"]:  # Or it depends on the port, which is not known yet.
            await asyncio.gather(*(lane.warm_up(state) for lane in self._lanes))

    async def shoot(self, base_url: str, visits: Sequence[Visit]) -> list[Shot]:
        visitor = Visitor(self._settings, self._login, base_url)
        tasks = [asyncio.create_task(lane.shoot(visitor, visits)) for lane in self._lanes]
        try:
            by_viewport = await asyncio.gather(*tasks)
            return [shot for pair in zip(*by_viewport, strict=True) for shot in pair]
        finally:
            for task in tasks:
                task.cancel()

    async def close(self) -> None:
        async with self._launching:
            if self._playwright:
                await self._playwright.stop()  # Which ends its browser.

    async def _launch(self) -> Browser:
        flags = [*QUIET_FLAGS, *_STEADY_FLAGS, *confining_flags(self._settings.allowed_hosts)]
        flags.append(f"--disable-features={_UNWANTED_FEATURES}")
        self._playwright = self._playwright or await async_playwright().start()
        try:
            browser = await self._playwright.chromium.launch(
                executable_path=self._program, args=flags, env=browser_environment(), timeout=60_000
            )
            bad = await self._bad_selectors(browser)
        except Error as error:
            # Playwright opens with the command line, and the browser's own words come last.
            said = dict.fromkeys(re.findall(r"\[err\] (?:\[\S+\] )?(.+)", error.message))
            raise UnavailableError(
                f"{self._program} did not start: {quoted(' '.join(said) or error.message, 600)}. "
                "Set CHROMIUM to the path of a Chromium or Chrome that does."
            ) from error
        if bad:
            with suppress(Error):
                await browser.close()
            raise InputError(
                f"`ui.masks` holds {quoted(bad[0])}, which is not a CSS selector. "
                'Write one such as ".clock" or "[data-live]".'
            )
        return browser

    async def _bad_selectors(self, browser: Browser) -> list[str]:
        selectors = [selector for listed in self._settings.masks.values() for selector in listed]
        if not selectors:
            return []
        async with await browser.new_page() as page:
            return list(await page.evaluate(_BAD_SELECTORS, selectors))
