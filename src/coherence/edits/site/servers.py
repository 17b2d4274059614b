"""Serves a finished build, and runs the backend that its pages need."""

import http.client
import ipaddress
import re
import socket
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from os import fsdecode, fsencode
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from coherence.edits.site.contents import Contents
from coherence.edits.site.mirror import Mirror, lent, prepared_environment
from coherence.edits.site.model import Build
from coherence.edits.site.next_config import read_facts
from coherence.edits.site.project import Project, start
from coherence.edits.site.shelf import Label, Shelf
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import quoted
from coherence.workspace.processes import Running
from coherence.workspace.ui_settings import Backend

_HOST = "127.0.0.1"
_PORTS = range(20_000, 30_000)  # Below those that the system hands out, above dev servers'.
_STARTUP_SECONDS = 120
_HERE = Path(__file__).parent


@contextmanager
def serve(project: Project, build: Build) -> Iterator[str]:
    shelf = Shelf(project)
    if build.failure or not (label := shelf.label(build.key)):
        raise UnavailableError("That build failed or is no longer in the cache. Build again.")
    copy, app, port = shelf.top(build.key), shelf.folder(build.key), _free_port(project)
    env = project.environment(copy, prepared_environment(project.top, copy))
    env |= {"PORT": str(port), "HOST": _HOST, "HOSTNAME": _HOST}
    origin, base = f"http://{_HOST}:{port}", read_facts(app).base_path
    with (
        lent(list(map(fsdecode, label.secrets)), project.top, copy),
        start(_command(project, copy, label, port), app, env) as running,
    ):
        _await(project, copy, running, urlsplit(origin + (base or "/")), "server", below=600)
        if announced := re.search(r"^Base: (/.*)", running.output(), re.M):
            base = announced[1]
        yield origin + base.rstrip("/")


def _command(project: Project, copy: Path, label: Label, port: int) -> list[str] | str:
    if project.settings.serve:
        return project.settings.serve
    if project.framework == "other":
        raise InputError("Set `ui.serve` in the config to a command that listens on $PORT.")
    if project.framework == "vite":
        vite = project.installed(copy, "vite/dist/node/index.js")
        return ["node", str(_HERE / "vite_preview.mjs"), str(vite), *label.vite_arguments]
    facts = read_facts(copy / project.app)
    if facts.exported_to:
        script = str(_HERE / "exported.py")
        return [sys.executable, "-I", script, facts.exported_to, facts.base_path, str(port)]
    return [project.program(copy, "next"), "start", "--hostname", _HOST, "--port", str(port)]


@contextmanager
def backend(project: Project, settings: Backend, inputs: Contents) -> Iterator[None]:
    """One that already answers is the user's own: it is used, and left running."""
    ready = _on_loopback(settings.ready)
    if _answers(ready, below=500):
        yield
        return
    mirror = Mirror(project.cache / "backend", project.top, shares_packages=False)
    mirror.sync(inputs)  # Also undoes what the last run did to its data.
    cwd = (mirror.top / project.root.relative_to(project.top) / settings.cwd).resolve()
    if not (cwd.is_relative_to(mirror.top) and cwd.is_dir()):
        raise InputError(f"`ui.backend.cwd` is {quoted(settings.cwd)}: no folder of the project.")
    env = project.environment(mirror.top, mirror.environment())
    env["PATH"] = f"{cwd}/node_modules/.bin:{env['PATH']}"
    with (
        lent(inputs.secrets, project.top, mirror.top),
        start(settings.command, cwd, env) as running,
    ):
        _await(project, mirror.top, running, ready, "backend", below=500)
        yield


def _on_loopback(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        host = parts.hostname or ""
        is_local = host == "localhost" or ipaddress.ip_address(host).is_loopback
        if parts.scheme == "http" and parts.port != 0 and is_local:
            return parts
    raise InputError(
        f"`ui.backend.ready` is {quoted(url)}. Give a URL on this machine, "
        "such as http://127.0.0.1:8000/health."
    )


def _free_port(project: Project) -> int:
    """The same each time if it can be, since a page may show its own address."""
    first = zlib.crc32(fsencode(project.root))
    for step in range(len(_PORTS)):
        port = _PORTS[(first + step) % len(_PORTS)]
        with suppress(OSError), socket.create_server((_HOST, port)):
            return port
    raise UnavailableError(f"No port from {_PORTS[0]} to {_PORTS[-1]} is free on {_HOST}.")


def _await(
    project: Project, copy: Path, running: Running, url: SplitResult, what: str, below: int
) -> None:
    deadline = time.monotonic() + _STARTUP_SECONDS
    while (status := running.wait(0.02)) is None and time.monotonic() < deadline:
        if _answers(url, below):
            return
    how = f"in {_STARTUP_SECONDS} s" if status is None else f"and ended with status {status}"
    said = project.last_lines(copy, running.output(), most=20)
    raise UnavailableError(f"The {what} did not answer at {url.geturl()} {how}.\n{said}".strip())


def _answers(url: SplitResult, below: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(url.hostname or "", url.port, 30)) as connection:
            connection.request("GET", url._replace(scheme="", netloc="").geturl() or "/")
            return connection.getresponse().status < below
    except (OSError, http.client.HTTPException):
        return False
