"""Which files can change what pages show, told from the path alone. A hook loads this."""

import posixpath
import re

from coherence.workspace.ui_settings import Ui

STYLES = (".css", ".scss", ".sass", ".less", ".styl", ".pcss")
SCRIPTS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
MARKUP = (".html", ".htm", ".mdx", ".vue", ".svelte", ".astro")
_TEMPLATES = (".jinja", ".jinja2", ".j2", ".njk", ".hbs", ".ejs", ".erb", ".liquid", ".twig")
_MEDIA = (
    *(".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".mp4", ".webm"),
    *(".woff", ".woff2", ".ttf", ".otf"),
)
_SHOWN = (*STYLES, *SCRIPTS, *MARKUP, *_TEMPLATES, *_MEDIA)
_SERVED_AS_IS = ("public", "static")
_CONTENT = ("content", "posts", "_posts", "messages", "locales", "i18n")
_ROUTED = ("app/", "pages/", "src/app/", "src/pages/")  # Any folder name is a URL there.
_BESIDE = frozenset(
    {"docs", "doc", "scripts", "coverage", "dist", "build", "out", "backend", "htmlcov", "venv"}
)
_TESTS = frozenset({"test", "tests", "e2e", "cypress", "playwright", "stories"})
_NEVER = re.compile(
    r"(?:^|/)(?:node_modules|__tests__|__mocks__|__snapshots__)/"
    r"|\.(?:test|spec|cy|stories|story|d)\.\w+$|(?:^|/)(?:setupTests|\w+\.setup)\.\w+$"
)
_CONFIG = re.compile(r"(?:next|vite|tailwind|postcss|astro|svelte|nuxt|uno)\.config\.\w+")


def is_ui_file(path: str, settings: Ui) -> bool:
    folder = folder_of(settings)
    if folder and not path.startswith(f"{folder}/"):
        return False
    inner = path.removeprefix(f"{folder}/") if folder else path
    *folders, name = inner.split("/")
    top, lower = folders[0] if folders else "", name.lower()
    if top in _SERVED_AS_IS:
        return True
    if top.startswith(".") or name.startswith(".") or top in _BESIDE or _NEVER.search(inner):
        return False
    if not inner.startswith(_ROUTED) and not _TESTS.isdisjoint(folders):
        return False
    if not folders and ".config." in name:
        return _CONFIG.fullmatch(name) is not None
    if lower.endswith(".json"):
        return top in ("src", "app", "components", "lib", "data", *_CONTENT)
    if lower.endswith(".md"):
        return lower != "readme.md" and any(each in _CONTENT for each in folders)
    return lower.endswith(_SHOWN)


def is_tailwind_config(path: str) -> bool:
    return posixpath.basename(path).startswith("tailwind.config.")


def is_stylesheet(path: str) -> bool:
    return path.lower().endswith(STYLES) or is_tailwind_config(path)


def is_preview(path: str) -> bool:
    return path.endswith((".preview.tsx", ".preview.jsx"))


def folder_of(settings: Ui) -> str:
    """Empty at the root."""
    folder = posixpath.normpath(settings.app)
    return "" if folder == "." else folder


def inside(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder else path
