"""Finds the TypeScript 7 server, and fetches a pinned one for projects that have none."""

import json
import platform
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from coherence.model.problems import UnavailableError
from coherence.model.quoting import one_line
from coherence.workspace.folders import cache_folder
from coherence.workspace.git import in_main_checkout
from coherence.workspace.listing import Exclusions, list_files

VERSION = "7.1.2"
_ARCHITECTURE = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
_PACKAGE = f"@typescript/typescript-{sys.platform}-{_ARCHITECTURE}"
_BINARY = f"node_modules/{_PACKAGE}/lib/tsc"
_SIZE = "size"  # Of the binary, as it was fetched.
MISSING = "The TypeScript server is not installed. `coherence run` fetches it."


def locate(root: Path) -> Path:
    """The project's own if it is version 7 or later, else the pinned one."""
    for home in (root, in_main_checkout(root)):
        with suppress(OSError, ValueError, KeyError):
            package = (home / "node_modules/typescript").resolve()
            version = json.loads((package / "package.json").read_bytes())["version"]
            binary = package.parent / _PACKAGE / "lib/tsc"  # Beside it, under pnpm too.
            if int(version.partition(".")[0]) >= 7 and binary.is_file():
                return binary
    if _is_whole(_pinned()):
        return _pinned() / _BINARY
    raise UnavailableError(MISSING)


def fetch_if_needed(root: Path) -> None:
    try:
        locate(root)
    except UnavailableError:
        files = list_files(root, Exclusions(root, ()))
        if any(
            path.endswith((".ts", ".tsx", "/package.json")) or path == "package.json"
            for path in files
        ):
            fetch()


def fetch() -> None:
    """Through npm, so that the user's registry and credentials apply."""
    target = _pinned()
    if _is_whole(target):
        return
    if shutil.which("npm") is None:
        raise UnavailableError("Fetching the TypeScript server needs npm. Install Node.js.")
    target.parent.resolve().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, "draft")
        command = ["npm", "install", "--prefix", str(draft), "--ignore-scripts", "--no-audit"]
        done = subprocess.run(
            [*command, f"{_PACKAGE}@{VERSION}"], cwd=folder, capture_output=True, errors="replace"
        )
        if done.returncode != 0:
            raise UnavailableError(f"npm could not fetch {_PACKAGE}: {one_line(done.stderr)}")
        (draft / _SIZE).write_bytes(b"%d" % (draft / _BINARY).stat().st_size)
        if not _is_whole(target):  # Unless another process got there first.
            shutil.rmtree(target, ignore_errors=True)
            draft.rename(target)


def _is_whole(folder: Path) -> bool:
    """One that was cut short is fetched again."""
    binary, noted = folder / _BINARY, folder / _SIZE
    size = binary.stat().st_size if binary.is_file() else 0
    return size > 0 and (not noted.exists() or noted.read_bytes() == b"%d" % size)


def _pinned() -> Path:
    return cache_folder() / "typescript" / VERSION
