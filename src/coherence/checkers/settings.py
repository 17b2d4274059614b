"""Where each checker's settings are. Every `run` asks, so this loads no parser."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from coherence.workspace.registry import top_of

TACH, IMPORT_LINTER, PYRIGHT = "tach", "import-linter", "Pyright"
TACH_DOMAIN = "tach.domain.toml"
# The files that each reads, in its own order, with what a shared one must hold.
FILES = {
    TACH: {"tach.toml": b"", "pyproject.toml": b"[tool.tach"},
    IMPORT_LINTER: {
        "setup.cfg": b"[importlinter]",
        ".importlinter": b"",
        "pyproject.toml": b"[tool.importlinter",
        "importlinter.toml": b"",
    },
    PYRIGHT: {"pyrightconfig.json": b"", "pyproject.toml": b"[tool.pyright"},
}


def settings_in(checker: str, folder: Path) -> Path | None:
    for name, mark in FILES[checker].items():
        with suppress(OSError):
            if mark in (folder / name).read_bytes():
                return folder / name
    return None


def settings_over(checker: str, path: Path, root: Path) -> Path | None:
    """The nearest, from a path of the project at `root` up to the top of its repository."""
    return next(filter(None, (settings_in(checker, f) for f in upward(path, root))), None)


def may_guard(checker: str, settings: Path, path: Path, name: str) -> bool:
    """False where the settings alone rule it out, which spares reading the project's modules."""
    if checker == PYRIGHT:
        return name.startswith("_")
    if checker != TACH:
        return True
    import tomllib

    domains = (folder / TACH_DOMAIN for folder in upward(path, settings.parent))
    try:
        texts = (f.read_text(encoding="utf-8") for f in (settings, *domains) if f.is_file())
        return any("interfaces" in repr(tomllib.loads(text)) for text in texts)
    except (OSError, ValueError):
        return True  # Whoever reads it next says why.


def upward(path: Path, root: Path) -> Iterator[Path]:
    top = top_of(root)
    return (folder for folder in (path, *path.parents) if folder.is_relative_to(top))
