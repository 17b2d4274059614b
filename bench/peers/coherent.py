"""Coherent's final verification, re-created from a description of its steps. It is not its code.

A separate type check, a cold build, one page at a time with network idle and 600 ms more, and
the pictures compared in the browser. Its tree hashing and static scans are left out.

`python -m bench.peers.coherent FRAMEWORK PICTURES URL...` runs in the application's folder. It
prints the URLs that differ from the pictures of its last run.
"""

import json
import shutil
import socket
import subprocess
import sys
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Page, sync_playwright

from coherence.edits.pixels.browser import QUIET_FLAGS, need_browser
from coherence.workspace.processes import running_tree

TITLE = "Coherent's recipe"
_BIN = "node_modules/.bin"
# Vite's template checks nothing without `-b`.
TYPE_CHECKS = {"next": [f"{_BIN}/tsc", "--noEmit"], "vite": [f"{_BIN}/tsc", "-b"]}
_SERVERS = {"next": ["start", "--hostname"], "vite": ["preview", "--host"]}
_VIEWPORTS = ({"width": 1440, "height": 900}, {"width": 390, "height": 844})
_STILL = "*, *::before, *::after { animation: none !important; transition: none !important }"
_DIFFERS = """async pictures => {
  const [a, b] = await Promise.all(pictures.map(async picture => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${picture}` });
    await image.decode();
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return canvas.getImageData(0, 0, image.width, image.height).data;
  }));
  if (a.length !== b.length) return 1;
  let moved = 0;
  for (let i = 0; i < a.length; i++) if (Math.abs(a[i] - b[i]) > 1) moved++;
  return moved / a.length;
}"""


def verify(framework: str, pictures: Path, urls: list[str]) -> list[str]:
    subprocess.run(TYPE_CHECKS[framework], check=True, stdout=sys.stderr)
    for built in (".next", "dist"):
        shutil.rmtree(built, ignore_errors=True)
    subprocess.run([f"{_BIN}/{framework}", "build"], check=True, stdout=sys.stderr)
    pictures.mkdir(exist_ok=True)
    changed = set()
    with _served(framework) as origin, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_browser(), args=QUIET_FLAGS)
        comparing = browser.new_page()
        for size in _VIEWPORTS:
            page = browser.new_page(viewport=size, locale="de-DE", timezone_id="Pacific/Kiritimati")
            for url in urls:
                file = pictures / f"{quote(url, safe='')}-{size['width']}"
                picture = _picture(page, origin + url)
                if file.exists() and comparing.evaluate(_DIFFERS, [file.read_text(), picture]):
                    changed.add(url)
                file.write_text(picture)
    return sorted(changed)


def _picture(page: Page, url: str) -> str:
    page.goto(url, wait_until="networkidle")
    page.add_style_tag(content=_STILL)
    page.wait_for_timeout(600)
    return b64encode(page.screenshot(full_page=True)).decode()


@contextmanager
def _served(framework: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    command = [f"{_BIN}/{framework}", *_SERVERS[framework], host, "--port", str(port)]
    with running_tree(command, Path.cwd()) as server:
        while not _listens(host, port):
            if server.wait(0) is not None:
                sys.exit(server.output())
            time.sleep(0.02)
        yield f"http://{host}:{port}"


def _listens(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


if __name__ == "__main__":
    print(json.dumps(verify(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])))
