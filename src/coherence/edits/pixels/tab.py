"""A page in a profile of its own. Wiping one costs far less than opening another."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, CDPSession, Error, Page

from coherence.edits.pixels.model import Viewport
from coherence.model.problems import InputError

# A blank page of the same origin, so that nothing of the last page can still write.
_LEAVE = 'location.replace(URL.createObjectURL(new Blob([], { type: "text/html" })))'
_RESTOCK = """items => {
  window.name = "";
  sessionStorage.clear();
  localStorage.clear();
  for (const { name, value } of items) localStorage.setItem(name, value);
}"""


class Screen(NamedTuple):
    width: int
    height: int
    zone: str


# A day ahead of UTC and a day behind it: each shows date mismatches that the other misses.
SCREENS: dict[Viewport, Screen] = {
    "desktop": Screen(1440, 900, "Pacific/Kiritimati"),
    "mobile": Screen(390, 844, "Pacific/Pago_Pago"),
}


@dataclass
class Tab:
    page: Page
    session: CDPSession
    viewport: Viewport
    state: Any  # The storage state that each visit starts from.
    size: tuple[int, int] = (0, 0)

    @classmethod
    async def open(cls, browser: Browser, viewport: Viewport, state: Any, script: str) -> Self:
        try:
            context = await browser.new_context(
                no_viewport=True,  # A picture would undo a size that another session had set.
                timezone_id=SCREENS[viewport].zone,
                locale="de-DE",
                storage_state=state,
                accept_downloads=False,
            )
        except Error:
            if not any(state.values()) or not browser.is_connected():
                raise
            # Playwright's message could quote the file.
            raise InputError("Chromium refuses `ui.loginState`. Save the login again.") from None
        await context.add_init_script(script)
        page = await context.new_page()
        tab = cls(page, await context.new_cdp_session(page), viewport, state)
        # Even unseen, a window's toolbar takes a quarter of the time.
        window = (await tab.session.send("Browser.getWindowForTarget"))["windowId"]
        change = {"windowId": window, "bounds": {"windowState": "fullscreen"}}
        await tab.session.send("Browser.setWindowBounds", change)
        await tab.set_height(SCREENS[viewport].height)
        return tab

    async def set_height(self, height: int) -> None:
        screen = SCREENS[self.viewport]
        if self.size != (screen.width, height):
            self.size = screen.width, height
            metrics = {"width": screen.width, "height": height, "deviceScaleFactor": 1}
            metrics |= {"screenWidth": screen.width, "screenHeight": screen.height, "mobile": False}
            await self.session.send("Emulation.setDeviceMetricsOverride", metrics)

    def can_be_wiped(self) -> bool:
        context = self.page.context
        is_alone = len(context.pages) == 1 and not context.service_workers
        return is_alone and not any(origin["indexedDB"] for origin in self.state["origins"])

    async def go(self, url: str) -> None:
        if unquote(urlsplit(url).path or "/") == unquote(urlsplit(self.page.url).path):
            await self._leave()  # Or it would be a reload, or a jump within the last page.
        await self.page.goto(url, wait_until="commit", timeout=0)

    async def wipe(self, origin: str, is_static: bool) -> None:
        """Undoes a visit that stayed at `origin`. Only a static page's files stay in the cache."""
        height = SCREENS[self.viewport].height
        was_resized = self.size[1] != height
        if not is_static or was_resized or not await self.page.evaluate("__coherence.isInert()"):
            await self._leave()
            await self.set_height(height)
        everything = {"origin": origin, "storageTypes": "all"}
        await asyncio.gather(
            self.session.send("Storage.clearDataForOrigin", everything),
            self.session.send("Network.clearBrowserCookies"),
            self.session.send("Page.resetNavigationHistory"),
            *([] if is_static else [self.clear_cache()]),
        )
        if self.state["cookies"]:
            await self.page.context.add_cookies(self.state["cookies"])
        saved = (place for place in self.state["origins"] if place["origin"] == origin)
        await self.page.evaluate(_RESTOCK, [i for place in saved for i in place["localStorage"]])

    async def clear_cache(self) -> None:
        await self.session.send("Network.clearBrowserCache")

    async def close(self) -> None:
        with suppress(Error):
            await self.page.context.close()

    async def _leave(self) -> None:
        async with self.page.expect_navigation(wait_until="commit"):
            await self.page.evaluate(_LEAVE)
