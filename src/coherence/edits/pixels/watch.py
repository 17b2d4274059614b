"""Listens to one page: what it requests, where it goes and what it complains of."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal, Self

from playwright.async_api import ConsoleMessage, Error, Page, Request, Response, WebSocket

from coherence.edits.pixels.faults import page_fault
from coherence.edits.pixels.hosts import held_back_host, origin_of
from coherence.edits.pixels.model import PageFault

PATIENCE_SECONDS = 6  # For one request. A long poll is never answered.
_AWAITED = {"document", "script", "stylesheet", "image", "font", "fetch", "xhr"}
_DATA = {"fetch", "xhr", "eventsource"}
_MOST_REPEATS = 5
# How Chromium, Axios and the usual loaders say that a request got no answer.
_UNANSWERED = re.compile(
    r"failed to (fetch|load)|network ?error|net::ERR_|WebSocket connection|^Event$", re.IGNORECASE
)


class Watch:
    def __init__(self, page: Page, allowed: Sequence[str], conceal: Callable[[str], str]) -> None:
        self.requests = 0
        self.fetched_data = False
        self.gave_up = False
        self.held_back: set[str] = set()
        self.origins: set[str] = set()  # Of the documents that it opened.
        self.destination = ""  # Of the last navigation, even one that failed.
        self.document: Response | None = None
        self._page, self._allowed, self._conceal = page, allowed, conceal
        self._pending: dict[Request, float] = {}
        self._answered = asyncio.Event()
        self._faults: Counter[PageFault] = Counter()
        self._listeners: dict[Any, Any] = {
            "request": self._on_request,
            "response": self._on_response,
            "requestfinished": self._on_end,
            "requestfailed": self._on_end,
            "websocket": self._on_socket,
            "console": self._on_console,
            "pageerror": self._on_error,
        }

    def __enter__(self) -> Self:
        for event, listener in self._listeners.items():
            self._page.on(event, listener)
        return self

    def __exit__(self, *_: object) -> None:
        for event, listener in self._listeners.items():
            self._page.remove_listener(event, listener)

    async def answers(self) -> None:
        """Waits for each request that is under way."""
        while self._pending:
            request, started = next(iter(self._pending.items()))
            self._answered.clear()
            if (left := started + PATIENCE_SECONDS - time.monotonic()) <= 0:
                self.gave_up = True
                del self._pending[request]
                continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self._answered.wait(), left)

    def is_waiting(self) -> bool:
        return bool(self._pending)

    def faults(self) -> tuple[PageFault, ...]:
        """Sorted, because they may come in any order."""
        found = [
            fault
            for fault, count in self._faults.items()
            if not self._is_our_doing(fault.message)
            for _ in range(1 if fault.kind == "hydration" else min(count, _MOST_REPEATS))
        ]
        return tuple(sorted(found, key=lambda fault: (fault.kind, fault.message)))

    def _is_our_doing(self, message: str) -> bool:
        """Whether it says no more than that a request which we held back has failed."""
        if not self.held_back or not _UNANSWERED.search(message):
            return False
        names_ours = re.search(r"(?<![\w:/])/\w", message)  # Our own URLs have become paths.
        return not names_ours or any(host in message for host in self.held_back)

    def _note_host(self, url: str) -> None:
        if host := held_back_host(url, self._allowed):
            self.held_back.add(host)

    def _is_navigation(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame is self._page.main_frame

    def _on_request(self, request: Request) -> None:
        self._note_host(request.url)
        self.fetched_data |= request.resource_type in _DATA
        if self._is_navigation(request):
            self.destination = request.url
            self._pending.clear()  # Those of the page that it leaves may never be heard of again.
        if request.resource_type in _AWAITED:
            self.requests += 1
            self._pending[request] = time.monotonic()

    def _on_response(self, response: Response) -> None:
        if response.request.is_navigation_request():
            self.origins.add(origin_of(response.url))
        if self._is_navigation(response.request):
            self.document = response
        if response.headers.get("content-type", "").startswith(("text/event-stream", "multipart/")):
            self._on_end(response.request)

    def _on_end(self, request: Request) -> None:
        self._pending.pop(request, None)
        self._answered.set()

    def _on_socket(self, socket: WebSocket) -> None:
        self._note_host(socket.url)
        self.fetched_data = True

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.type != "error":
            return
        text, url = message.text, message.location.get("url", "")
        if text.startswith("Failed to load resource"):
            # The browser asks for an icon when it likes, and a shot has the page's own status.
            if url.endswith("/favicon.ico") or url == self.destination:
                return
            text = f"{url.partition('?')[0]}: {text}"
        self._add("console", text)

    def _on_error(self, error: Error) -> None:
        self._add("page", f"{error.name}: {error.message}" if error.name else error.message)

    def _add(self, kind: Literal["console", "page"], message: str) -> None:
        self._faults[page_fault(kind, self._conceal(message))] += 1
