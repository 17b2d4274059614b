"""Real Chromium, and a running `coherence scope` for it to open."""

import json
import os
import pty
import shutil
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from support.project import BIN

# Read now, because each test clears the environment. The Makefile looks for the same names.
_NAMES = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, (shutil.which(name) for name in _NAMES if name)), None)


@contextmanager
def chromium():
    assert CHROMIUM, "Chromium is missing. Run `make tools`, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Server:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:")
        self.host, self.path = urlsplit(self.url)[1:3]

    def send(self, path="", body=None, **headers):
        """A path without a leading slash is below the token. Returns status, text and headers."""
        connection = HTTPConnection(self.host, timeout=60)
        path = path if path.startswith("/") else self.path + path
        connection.request("GET" if body is None else "POST", path, body, headers)
        with connection.getresponse() as response:
            return response.status, response.read().decode(), response.headers

    def read(self, question):
        status, text, _ = self.send(f"api/{question}")
        assert status == 200, text
        return json.loads(text)

    def act(self, action, **form):
        return self.send(f"api/{action}", json.dumps(form), Origin=f"http://{self.host}")[:2]


@contextmanager
def scope(project, *arguments, at_terminal=False, env=None, command="scope"):
    keyboard, terminal = pty.openpty()
    with (
        open(keyboard),
        open(terminal) as stdin,
        subprocess.Popen(
            [BIN / "coherence", command, *arguments],
            cwd=project.root,
            env={**os.environ, **(env or {})},
            stdin=stdin if at_terminal else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        try:
            yield Server(process)
        finally:
            process.terminate()
