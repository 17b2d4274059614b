"""A page in a profile of its own. Wiping one costs a sixth of what opening another does."""

from contextlib import suppress
from typing import Any, NamedTuple, Self

from playwright.async_api import Browser, CDPSession, Error, Page, ViewportSize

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
    size: ViewportSize
    zone: str


# A day ahead of UTC and a day behind it: each shows date mismatches that the other misses.
SCREENS: dict[Viewport, Screen] = {
    "desktop": Screen({"width": 1440, "height": 900}, "Pacific/Kiritimati"),
    "mobile": Screen({"width": 390, "height": 844}, "Pacific/Pago_Pago"),
}


class Tab(NamedTuple):
    page: Page
    session: CDPSession
    viewport: Viewport
    state: Any  # The storage state that each visit starts from.

    @classmethod
    async def open(cls, browser: Browser, viewport: Viewport, state: Any, script: str) -> Self:
        try:
            context = await browser.new_context(
                viewport=SCREENS[viewport].size,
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
        return cls(page, await context.new_cdp_session(page), viewport, state)

    def can_be_wiped(self) -> bool:
        context = self.page.context
        is_alone = len(context.pages) == 1 and not context.service_workers
        return is_alone and not any(origin["indexedDB"] for origin in self.state["origins"])

    async def wipe(self, origin: str) -> None:
        """Undoes a visit that stayed at `origin`, except for what it put in the cache."""
        async with self.page.expect_navigation(wait_until="commit"):
            await self.page.evaluate(_LEAVE)
        await self.session.send(
            "Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"}
        )
        await self.session.send("Network.clearBrowserCookies")
        await self.session.send("Page.resetNavigationHistory")
        if self.state["cookies"]:
            await self.page.context.add_cookies(self.state["cookies"])
        saved = (place for place in self.state["origins"] if place["origin"] == origin)
        await self.page.evaluate(_RESTOCK, [i for place in saved for i in place["localStorage"]])
        if self.page.viewport_size != SCREENS[self.viewport].size:
            await self.page.set_viewport_size(SCREENS[self.viewport].size)

    async def clear_cache(self) -> None:
        await self.session.send("Network.clearBrowserCache")

    async def close(self) -> None:
        with suppress(Error):
            await self.page.context.close()
