"""Finds a Chromium, or gets one."""

import os
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from coherence.model.problems import UnavailableError
from coherence.workspace.processes import run_tree

QUIET_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
)
_GET_EXTRA = "pip install '.[ui]' (in a clone of Coherence)"
_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
)
_PLACES = (
    "/usr/bin/chromium",
    "/snap/bin/chromium",
    "/opt/google/chrome/chrome",
    *(
        f"{folder}/{name}.app/Contents/MacOS/{name}"
        for name in ("Chromium", "Google Chrome", "Microsoft Edge")
        for folder in ("/Applications", "~/Applications")
    ),
)
_DOWNLOADS = ("chromium-*/chrome-linux*/chrome", "chromium-*/chrome-mac*/*.app/Contents/MacOS/*")
_INSTALLERS = {
    "brew": "brew install --cask google-chrome",
    "snap": "sudo snap install chromium",  # Ubuntu's package is only a pointer to this.
    "apt-get": "sudo apt-get install chromium",
    "dnf": "sudo dnf install chromium",
    "pacman": "sudo pacman -S chromium",
    "zypper": "sudo zypper install chromium",
    "apk": "sudo apk add chromium",
}
_DOWNLOAD_SECONDS = 180
_SILENCE_MS = 4000  # Playwright tries five times.


def find_browser() -> Path | None:
    places = map(os.path.expanduser, _PLACES)
    names = (os.environ.get("CHROMIUM", ""), *_PROGRAMS, *places, *map(str, _downloaded()))
    return next((Path(found).absolute() for name in names if (found := shutil.which(name))), None)


def install_browser() -> Path | None:
    """Playwright's own download. None if it fails."""
    if not find_spec("playwright"):
        return None
    command = [sys.executable, "-P", "-m", "playwright", "install", "--no-shell", "chromium"]
    env = {"PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT": str(_SILENCE_MS), **os.environ}
    finished = run_tree(command, Path("/"), _DOWNLOAD_SECONDS, env)
    return next(iter(_downloaded()), None) if finished.status == 0 else None


def how_to_get_a_browser() -> str:
    download = f"{sys.executable} -m playwright install chromium"
    command = next((line for tool, line in _INSTALLERS.items() if shutil.which(tool)), download)
    if _has_extra():
        return command
    return _GET_EXTRA if find_browser() else f"{_GET_EXTRA}, then {command}"


def need_extra() -> None:
    if not _has_extra():
        raise UnavailableError(f"Rendering pages needs the `ui` extra. Run: {_GET_EXTRA}")


def need_browser() -> Path:
    if not (browser := find_browser()) or not _has_extra():
        lacking = "the `ui` extra" if browser else "Chromium"
        raise UnavailableError(f"Rendering pages needs {lacking}. Run: {how_to_get_a_browser()}")
    return browser


def _has_extra() -> bool:
    return all(map(find_spec, ("playwright", "PIL")))


def _downloaded() -> list[Path]:
    """The newest first."""
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or user_cache_path("ms-playwright"))
    found = (path for pattern in _DOWNLOADS for path in folder.glob(pattern))
    return sorted(found, key=lambda path: [-int(n) for n in re.findall(r"\d+", str(path))])


def browser_environment() -> dict[str, str | float | bool]:
    """Chromium dies if the path of its socket, under TMPDIR, is too long for the system."""
    is_too_long = len(os.fsencode(os.environ.get("TMPDIR", ""))) > 56
    return {**os.environ, "TMPDIR": "/tmp"} if is_too_long else {**os.environ}
