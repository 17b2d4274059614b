"""Takes the pictures of one viewport, one after another, each from the same clean state."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from playwright.async_api import Browser, Error

from coherence.edits.pixels.model import Shot, Viewport, Visit
from coherence.edits.pixels.settling import page_script
from coherence.edits.pixels.tab import Tab
from coherence.edits.pixels.visit import Visitor
from coherence.model.quoting import quoted

# In the past, where no saved login has expired yet. It is 2025-06-16 at 09:30 UTC.
_INSTANT_MS = 1_750_066_200_000
_WIPE_SECONDS = 5


class Lane:
    def __init__(self, viewport: Viewport, browser: Callable[[], Awaitable[Browser]]) -> None:
        self._viewport, self._browser = viewport, browser
        self._clean: Tab | None = None
        self._turn = asyncio.Lock()

    async def warm_up(self, state: Any) -> None:
        async with self._turn:
            with suppress(Error):
                self._clean = await self._take_tab(state)

    async def shoot(self, visitor: Visitor, visits: Sequence[Visit]) -> list[Shot]:
        async with self._turn:
            if self._clean:
                with suppress(Error):  # Another build may be served at the same address now.
                    await self._clean.clear_cache()
            return [await self._shoot(visitor, visit) for visit in visits]

    async def _shoot(self, visitor: Visitor, visit: Visit) -> Shot:
        try:
            tab = await self._take_tab(visitor.state)
            shot, stayed = await visitor.shoot(tab, visit)
            await self._put_back(tab, visitor.origin if stayed else None, shot.is_static)
            if any(fault.kind == "hydration" for fault in shot.faults):
                return await self._with_faults_of_today(shot, visitor, visit)
            return shot
        except Error as error:
            failure = f"Chromium failed: {quoted(error.message)}"
            return Shot(visit.route, self._viewport, b"", status=0, failure=failure)

    async def _with_faults_of_today(self, shot: Shot, visitor: Visitor, visit: Visit) -> Shot:
        """The server keeps real time, so a page that shows the year disagrees only with us."""
        tab = await self._open_tab(visitor.state, int(time.time() * 1000))
        today, _ = await visitor.shoot(tab, visit)
        await tab.close()
        return shot if today.failure else replace(shot, faults=today.faults)

    async def _take_tab(self, state: Any) -> Tab:
        tab, self._clean = self._clean, None
        if tab and tab.state == state and not tab.page.is_closed():
            return tab
        if tab:
            await tab.close()
        return await self._open_tab(state, _INSTANT_MS)

    async def _open_tab(self, state: Any, start_ms: int) -> Tab:
        return await Tab.open(await self._browser(), self._viewport, state, page_script(start_ms))

    async def _put_back(self, tab: Tab, origin: str | None, is_static: bool) -> None:
        if origin and tab.can_be_wiped():
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(_WIPE_SECONDS):
                    await tab.wipe(origin, is_static)
                self._clean = tab
                return
        await tab.close()
