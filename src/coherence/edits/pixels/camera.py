"""Takes pictures of pages, for callers that know nothing of asyncio."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Self

from coherence.edits.pixels.browser import need_browser
from coherence.edits.pixels.login import read_login
from coherence.edits.pixels.model import Shot, Visit
from coherence.model.problems import CoherenceError
from coherence.workspace.ui_settings import Ui

if TYPE_CHECKING:
    from coherence.edits.pixels.studio import Studio


class Camera:
    """Entering it launches Chromium in the background, so that a build can run meanwhile."""

    def __init__(self, root: Path, settings: Ui) -> None:
        """UnavailableError without a browser or the extra; InputError for a bad saved login."""
        self._program, self._settings = need_browser(), settings
        self._login = read_login(root, settings.login_state)
        self._opened: Future[tuple[Studio, asyncio.AbstractEventLoop]] = Future()
        self._closing = asyncio.Event()
        self._thread = Thread(target=lambda: asyncio.run(self._run()), name="camera", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._opened.exception():
            self._opened.result()[1].call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def shoot(self, base_url: str, visits: Sequence[Visit]) -> list[Shot]:
        """Desktop and then mobile for each visit, in order. A bad page gives a `failure`."""
        assert self._thread.is_alive() or self._opened.done(), "Use the camera in a `with` block."
        studio, loop = self._opened.result()
        shooting = asyncio.run_coroutine_threadsafe(studio.shoot(base_url, visits), loop)
        try:
            return shooting.result()
        finally:
            shooting.cancel()

    async def _run(self) -> None:
        try:
            from coherence.edits.pixels.studio import Studio  # Playwright is slow to import.
        except Exception as error:
            self._opened.set_exception(error)
            return
        studio = Studio(self._program, self._settings, self._login)
        self._opened.set_result((studio, asyncio.get_running_loop()))
        try:
            with suppress(CoherenceError):  # `shoot` tries again, and raises it to the caller.
                await studio.warm_up()
            await self._closing.wait()
        finally:
            await studio.close()
