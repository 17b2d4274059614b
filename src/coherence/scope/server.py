"""The live page's routes."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import PurePosixPath

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from coherence.journal.writer import Writer
from coherence.model.limits import FORM
from coherence.model.problems import CoherenceError, InputError
from coherence.scope import document
from coherence.scope.access import Access, Visitor
from coherence.scope.keeper import Keeper, explained
from coherence.scope.sources import Sources
from coherence.scope.view import Action, Query
from coherence.scope.views.registry import VIEWS

HEADERS = [
    ("Cache-Control", "no-store"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),  # The token is in the address.
    ("X-Content-Type-Options", "nosniff"),
]
_NO_TOKEN = "This link is not valid now. Open the one that `coherence scope` printed.\n"


class Site:
    """An ASGI application. No route is reached without a token."""

    def __init__(self, keeper: Keeper, access: Access) -> None:
        self.is_ending: Callable[[], bool] = lambda: False
        self._keeper, self._access = keeper, access
        self._routes = Starlette(
            routes=[
                Route("/{token}/", self._page),
                Route("/{token}/page/{name:path}", self._file),
                Route("/{token}/events", self._events),
                Route("/{token}/api/{view}", self._read),
                Route("/{token}/image/{view}", self._image),
                Route("/{token}/api/{view}/{action}", self._act, methods=["POST"]),
            ]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = scope["path"].removeprefix("/").partition("/")[0]
        answer: Starlette | Response = self._routes
        if not self._access.is_from_here(scope["method"], Headers(scope=scope)):
            answer = PlainTextResponse("Scope answers only its own page.\n", 403)
        elif link := self._access.redeem(token):
            answer = RedirectResponse(link)
        elif visitor := self._access.visitor(token):
            scope["user"] = visitor
        else:
            answer = PlainTextResponse(_NO_TOKEN, 403)
        await answer(scope, receive, send)

    async def _page(self, request: Request) -> Response:
        allowed = [
            f"{view.key}/{name}"
            for view in VIEWS.values()
            for name, action in view.actions.items()
            if request.user.may(action)
        ]
        html, policy = document.live_page(allowed)
        return Response(html, media_type="text/html", headers={"Content-Security-Policy": policy})

    async def _file(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in document.files():
            return _refusal("The page has no such file.", 404)
        media_type = document.MEDIA_TYPES[PurePosixPath(name).suffix]
        return Response(document.files()[name], media_type=media_type)

    async def _events(self, request: Request) -> Response:
        return StreamingResponse(self._news(), media_type="text/event-stream")

    async def _news(self) -> AsyncIterator[bytes]:
        changed, told = asyncio.Event(), None
        listener = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        self._keeper.listeners.add(listener)
        try:
            while not self.is_ending():
                changed.clear()
                if (news := self._keeper.news) != told:
                    told = news
                    yield b"data: %s\n\n" % msgspec.json.encode(document.shown(news))
                try:
                    await asyncio.wait_for(changed.wait(), 0.25)
                except TimeoutError:
                    continue
        finally:
            self._keeper.listeners.discard(listener)

    async def _read(self, request: Request) -> Response:
        view, query = VIEWS.get(request.path_params["view"]), dict(request.query_params)
        if view is None:
            return _refusal("There is no such view.", 404)
        return await self._answer(lambda sources: view.read(sources, query))

    def _image(self, request: Request) -> Response:
        """Not async, so that it runs on a thread of its own and holds up no answer."""
        view = VIEWS.get(request.path_params["view"])
        if not (view and view.image):
            return _refusal("There is no such picture.", 404)
        try:
            png = view.image(self._keeper.root, dict(request.query_params))
        except (CoherenceError, OSError) as error:
            return _refusal(str(error), 404)
        return Response(png, media_type="image/png")

    async def _act(self, request: Request) -> Response:
        view = VIEWS.get(request.path_params["view"])
        action = view.actions.get(request.path_params["action"]) if view else None
        if action is None:
            return _refusal("There is no such action.", 404)
        if not request.user.may(action):
            return _refusal("Only a person can do this. Run `coherence scope` in a terminal.", 403)
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > FORM.most:
                return _refusal(f"Nothing was recorded: {FORM.exceeded}.", 413)
        try:
            form = msgspec.json.decode(body, type=dict[str, str])
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            return _refusal(f"The form is not a JSON object of texts: {error}.", 400)
        filled = {name: text.strip() for name, text in form.items() if text.strip()}
        return await self._answer(partial(_perform, action, filled, request.user))

    async def _answer(self, job: Callable[[Sources], object]) -> Response:
        try:
            return _json(await asyncio.wrap_future(self._keeper.ask(job)))
        except Exception as error:
            return _refusal(explained(error), 400 if isinstance(error, InputError) else 500)


def _perform(action: Action, form: Query, visitor: Visitor, sources: Sources) -> dict[str, str]:
    writer = Writer(sources.root, visitor.session, visitor.agent, index=sources.journal)
    return {"receipt": action.run(sources, form, writer)}


def _json(value: object, status: int = 200) -> Response:
    body = msgspec.json.encode(document.shown(value))
    return Response(body, status, media_type="application/json")


def _refusal(message: str, status: int) -> Response:
    return _json({"error": message}, status)


def serve(site: Site, listener: socket.socket) -> None:
    """Until the process is interrupted."""
    config = uvicorn.Config(
        site,
        lifespan="off",
        ws="none",
        log_level="error",
        proxy_headers=False,
        server_header=False,
        headers=HEADERS,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    site.is_ending = lambda: server.should_exit
    server.run([listener])
