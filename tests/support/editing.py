"""Drives `coherence edit`, and a site of plain pages that builds in no time."""

import json
import sys
from contextlib import closing

from coherence.edits.store import Store
from support.project import Project

SERVE = f'"{sys.executable}" serve.py'
SERVER = """
    import os, random
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    class Pages(SimpleHTTPRequestHandler):
        def do_GET(self):
            leads_to = {"/account": "/login.html", "/start": "/home.html"}.get(self.path)
            if self.path == "/lottery":
                self.answer(200, "Content-Type", "text/html")
                self.wfile.write(b"<h1>Lottery</h1><p>%.9f</p>" % random.random())
            elif leads_to:
                self.answer(302, "Location", leads_to)
            else:
                super().do_GET()

        def answer(self, status, *header):
            self.send_response(status)
            self.send_header(*header)
            self.end_headers()

    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Pages).serve_forever()
"""


class Editor(Project):
    def __init__(self, root):
        super().__init__(root, init=False)

    def edit(self, *arguments, status=0, **options):
        done = self.cli("edit", *arguments, "--json", **options)
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    def begin(self, scope, *modify, create=(), more=()):
        files = [*(f"--modify={p}" for p in modify), *(f"--create={p}" for p in create)]
        return self.edit("begin", "As asked", "--scope", scope, *files, *more)

    def refused(self, *arguments):
        done = self.cli("edit", *arguments)
        assert done.returncode and done.stderr.startswith("coherence: "), done.stdout + done.stderr
        return done.stderr

    def failed(self, level="final"):
        """Its problems, by check."""
        report = self.edit("verify", "--level", level, status=1)
        assert (report["verdict"], report["status"]) == ("failed", "open")
        return {problem["check"]: problem for problem in report["problems"]}

    def swap(self, path, old, new):
        assert old in self.read(path)
        return self.write({path: self.read(path).replace(old, new).encode()})

    def without_renders(self):
        with closing(Store(self.root)) as store:
            store.set_renders(False)
        return self


def outcomes(report):
    return {route["route"]: route["outcome"] for route in report["routes"]}


def plain_site(project, folder="web", **settings):
    ui = {"app": folder, "build": "sh build.sh", "serve": SERVE, "routes": ["/home.html"]}
    files = {
        "home.html": "<h1>Home</h1>\n",
        "login.html": "<form><input type=password></form>\n",
        "favicon.ico": b"",
        "style.css": "h1 { color: green }\n",
        "build.sh": "! grep -l BROKEN *.html\n",
        "serve.py": SERVER,
    }
    project.write({f"{folder}/{name}": text for name, text in files.items()})
    project.write({"coherence.config.json": {"ui": ui | settings}, ".gitignore": ".env\n"})
    return Editor(project.commit().root)
