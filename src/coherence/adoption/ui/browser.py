"""Sees that there is a browser to render pages in."""

from collections.abc import Callable
from pathlib import Path

from coherence.edits.pixels.browser import find_browser, install_browser, need_browser
from coherence.model.problems import UnavailableError


def provide_browser(may_install: bool, report: Callable[[str], object]) -> tuple[Path | None, str]:
    """The browser, or why there is none and the command that gets one."""
    if may_install and not find_browser():
        report("Downloading Chromium, once")
        install_browser()
    try:
        return need_browser(), ""
    except UnavailableError as error:
        return None, str(error)
