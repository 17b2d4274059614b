"""Finds a project's web applications, and names one in its config."""

import json
import posixpath
from pathlib import Path

from coherence.edits.app.framework import framework_of
from coherence.hosts.splice import JsonText
from coherence.model.problems import InputError
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.ui_settings import Ui


def find_apps(root: Path) -> list[str]:
    """The folders of those that need no further settings."""
    files = list_files(root, Exclusions(root, load_config(root)[0].ignore))
    folders = (
        posixpath.dirname(p) or "." for p in files if posixpath.basename(p) == "package.json"
    )
    return sorted(folder for folder in folders if is_known(root, folder))


def is_known(root: Path, folder: str) -> bool:
    try:
        framework = framework_of(root, Ui(app=folder))
    except InputError:
        return False
    # Libraries and servers use Vite or Next too, but have no page of their own.
    signs = {"next": ("app", "src/app", "pages", "src/pages"), "vite": ("index.html",)}
    return any((root / folder / sign).exists() for sign in signs.get(framework, ()))


def with_ui_section(app: str, text: str) -> str:
    """The rest of the config stays byte for byte."""
    document = JsonText(text if text.strip("\ufeff \t\r\n") else "{}\n")
    key = _key_for("ui", document.value())
    if key is None:
        document.append((), {"app": app}, key="ui")
    elif document.value((key,)) is None:
        document.replace((key,), {"app": app})
    elif inner := _key_for("app", document.value((key,))):
        document.set_source((key, inner), json.dumps(app))
    else:
        document.append((key,), app, key="app")
    return document.text


def _key_for(name: str, values: dict[str, object]) -> str | None:
    return next((key for key in values if key.strip().lower() == name), None)
