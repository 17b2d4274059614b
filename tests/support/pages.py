"""A loopback site whose pages a test writes, and a camera to point at it."""

import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from coherence.edits.pixels.model import Visit

_SOCKET_KEY = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


class Reply(NamedTuple):
    body: str | bytes = ""
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()
    kind: str = "text/html; charset=utf-8"
    delay: float = 0
    stays_open: bool = False


def redirect(target):
    return Reply(status=302, headers=(("Location", target),))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.asked.append(self.path)
        reply = site.pages.get(self.path.partition("?")[0], Reply("missing", 404))
        reply = reply(self) if callable(reply) else reply
        reply = Reply(f"<!doctype html><body>{reply}") if isinstance(reply, str) else reply
        if key := self.headers["Sec-WebSocket-Key"]:
            accept = b64encode(sha1((key + _SOCKET_KEY).encode()).digest()).decode()
            headers = ("Upgrade", "websocket"), ("Connection", "Upgrade")
            reply = reply._replace(status=101, headers=(*headers, ("Sec-WebSocket-Accept", accept)))
            self.protocol_version = "HTTP/1.1"
        time.sleep(reply.delay)
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in (("Content-Type", reply.kind), *reply.headers):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode() if isinstance(reply.body, str) else reply.body)
        if reply.stays_open:
            site.closing.wait()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`pages` maps a path to a page's body, a Reply, or a function from the request to either."""

    request_queue_size = 64

    def __init__(self, pages):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.asked, self.closing = pages, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"


@contextmanager
def serving(pages):
    with Site(pages) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()


def visits(*paths):
    return [Visit(path, path) for path in paths]


def desktop_shots(camera, pages, *paths):
    """Of the given paths, or else of `/`."""
    with serving(pages) as site:
        return camera.shoot(site.url, visits(*paths or ["/"]))[::2]
