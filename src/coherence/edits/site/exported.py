"""Serves a static export of Next.js. A script, with the arguments: folder, base path, port."""

import os
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Pages(SimpleHTTPRequestHandler):
    base = ""

    def translate_path(self, path: str) -> str:
        if not path.startswith(self.base):
            return ""
        file = super().translate_path(path.removeprefix(self.base)).rstrip("/")
        return next(filter(os.path.isfile, (file, f"{file}.html", f"{file}/index.html")), "")


class Server(ThreadingHTTPServer):
    request_queue_size = 128


if __name__ == "__main__":
    folder, Pages.base, port = sys.argv[1:]
    Server(("127.0.0.1", int(port)), partial(Pages, directory=folder)).serve_forever()
