"""Keeps a personal file out of `git status` without touching anything that is committed."""

import re
from pathlib import Path

from coherence.workspace.atomic import replace_file
from coherence.workspace.git import common_folder, ignored


def hide(top: Path, name: str) -> None:
    path = exclude_file(top)
    if path is None or _is_hidden(top, name):
        return
    present = path.read_bytes() if path.exists() else b""
    if _rule(name) not in present:
        replace_file(path, present + _rule(name))


def reveal(top: Path, name: str) -> None:
    """Undoes `hide`."""
    path = exclude_file(top)
    if path and path.exists() and _rule(name) in path.read_bytes():
        replace_file(path, path.read_bytes().replace(_rule(name), b""))


def hidden(top: Path) -> list[str]:
    """The names that `hide` was given."""
    path = exclude_file(top)
    present = path.read_bytes() if path and path.exists() else b""
    rule = re.escape(_rule("NAME")).replace(b"NAME", b"(.+)")
    return [name.decode(errors="replace") for name in re.findall(rule, present)]


def _is_hidden(top: Path, name: str) -> bool:
    # Git refuses to look beyond a symbolic link, and lists nothing there.
    return (top / name).parent.is_symlink() or bool(ignored(top, [name]))


def exclude_file(top: Path) -> Path | None:
    common = common_folder(top)
    return common / "info/exclude" if common else None


def _rule(name: str) -> bytes:
    return f"\n# Added by `coherence hooks install`.\n/{name}\n".encode()
