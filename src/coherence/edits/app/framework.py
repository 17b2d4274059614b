"""Which framework builds the application."""

import json
from pathlib import Path

from coherence.edits.app.roles import folder_of, inside
from coherence.model.problems import InputError
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.ui_settings import Framework, Ui

_KNOWN: tuple[Framework, ...] = ("next", "vite")
_KINDS = ("dependencies", "devDependencies")
# These build on Vite, but neither start at index.html nor serve as it does.
_OWN_SERVERS = frozenset({"@react-router/dev", "@remix-run/dev", "@sveltejs/kit", "astro", "nuxt"})


def framework_of(root: Path, settings: Ui) -> Framework:
    folder = folder_of(settings)
    if (f"{folder}/".startswith(("../", "/")) and folder) or not (root / folder).is_dir():
        raise InputError(
            f"`ui.app` in {CONFIG_NAME} names no folder of the project. "
            "Set it to the application's folder, relative to that file."
        )
    framework = settings.framework or _depended_on(dependencies(root, folder))
    if framework == "other" and not settings.serve:
        raise InputError(
            f"{inside(folder, 'package.json')} shows no Next.js or plain Vite application. "
            f"In {CONFIG_NAME}, set `ui.app` to its folder, or set `ui.build`, `ui.serve` and "
            "`ui.routes` for any other kind."
        )
    return framework


def dependencies(root: Path, folder: str, kinds: tuple[str, ...] = _KINDS) -> set[str]:
    path = inside(folder, "package.json")
    try:
        manifest = json.loads((root / path).read_bytes())
    except FileNotFoundError:
        return set()
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}. Make it valid JSON.") from error
    keys = kinds if isinstance(manifest, dict) else ()
    return {name for key in keys if isinstance(manifest.get(key), dict) for name in manifest[key]}


def _depended_on(packages: set[str]) -> Framework:
    usable = set() if packages & _OWN_SERVERS else packages
    return next((name for name in _KNOWN if name in usable), "other")
