"""Lets a person log in to the application by hand, and saves the login for the camera."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from coherence.edits.pixels.browser import QUIET_FLAGS, browser_environment, need_browser
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import quoted
from coherence.workspace.atomic import replace_file
from coherence.workspace.git import ignored, is_repository
from coherence.workspace.ui_settings import Ui

if TYPE_CHECKING:
    from playwright.sync_api import BrowserContext


def save_login(root: Path, settings: Ui, base_url: str) -> Path:
    """Opens a window, and returns once the person has closed it.

    No host is held back here, because the person may need an identity provider.
    """
    path, program = _login_file(root, settings), need_browser()
    from playwright.sync_api import Error, sync_playwright

    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                env=browser_environment(), executable_path=program, headless=False, args=QUIET_FLAGS
            )
            context = browser.new_context(no_viewport=True)
            context.new_page().goto(base_url, wait_until="commit")
            _wait_until_closed(context)
            state = context.storage_state(indexed_db=True)
    except Error as error:
        raise UnavailableError(
            f"No login was saved: {quoted(error.message)}. "
            "Run this on a desktop, and close the browser's window without quitting the browser."
        ) from error
    if not any(state.values()):
        raise InputError("No login was saved, because the page kept none. Log in, then close it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    path.chmod(0o600)  # The new content takes the mode of the old.
    replace_file(path, json.dumps(state).encode())
    return path


def _login_file(root: Path, settings: Ui) -> Path:
    if not (name := settings.login_state):
        raise InputError('Name the file to save it in: "ui": {"loginState": ".auth/login.json"}.')
    if is_repository(root) and not ignored(root, [name]):
        raise InputError(f"Git would commit the login. Add {quoted(name)} to .gitignore first.")
    return root / name


def _wait_until_closed(context: "BrowserContext") -> None:
    from playwright.sync_api import Error

    while context.pages:
        with suppress(Error):
            context.pages[0].wait_for_event("close", timeout=0)
