"""Earlier contents of files, kept by their hash in the user's state folder."""

import hashlib
import os
import re
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from coherence.model.secrets import find_secrets
from coherence.workspace.folders import state_folder

ABSENT = ""  # The version of a file that is not there.
LARGEST = 2**20  # Bytes. A larger file is hashed and never copied.
_DAY = 24 * 3600
_KEPT_FOR, _ROOM = 30 * _DAY, 256 * 2**20
_SECRET_NAME = re.compile(
    r"\.env(\.(?!example|sample|template|dist).*)?|.*\.(env|pem|key|p12|pfx|jks|kdbx|tfstate)"
    r"|id_(rsa|dsa|ecdsa|ed25519)|\.(netrc|npmrc|pypirc|pgpass|envrc|git-credentials)"
    r"|(credentials|secrets?)(\.(json|ya?ml|toml|ini))?",
    re.IGNORECASE,
)


def version_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def version_on_disk(path: str | Path) -> str:
    if not os.path.isfile(path):
        return ABSENT
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_secret_name(path: str | Path) -> bool:
    return _SECRET_NAME.fullmatch(os.path.basename(path)) is not None


def may_be_copied(path: str | Path, content: bytes) -> bool:
    return not (
        len(content) > LARGEST
        or has_secret_name(path)
        or find_secrets(content.decode(errors="replace"))
    )


class Snapshots:
    """Shared by a repository's worktrees, threads and processes."""

    def __init__(self, root: Path) -> None:
        self._folder = f"{state_folder(root)}/snapshots"

    def take(self, path: str | Path) -> str:
        """The version of a file as it is now."""
        try:
            if os.path.isfile(path) and os.path.getsize(path) <= LARGEST:
                return self.keep(path, Path(path).read_bytes())
            return version_on_disk(path)
        except FileNotFoundError:
            return ABSENT

    def keep(self, path: str | Path, content: bytes) -> str:
        """Its version. What bears a secret or is too large gets one too, but no copy."""
        version = version_of(content)
        target = f"{self._folder}/{version}"
        try:
            os.utime(target)
        except FileNotFoundError:
            if may_be_copied(path, content):
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
                # Not synced, for speed: `read` finds out what a crash has torn.
                draft = Path(f"{target}.{os.urandom(4).hex()}")
                draft.write_bytes(content)
                draft.replace(target)
        return version

    def read(self, version: str) -> bytes | None:
        """None if it was never copied, or has been pruned."""
        path = Path(self._folder, version)
        with suppress(FileNotFoundError):
            if version != ABSENT:
                if version_of(content := path.read_bytes()) == version:
                    return content
                path.unlink()
        return None

    def prune(self, spared: Collection[str], age: float = _KEPT_FOR, room: int = _ROOM) -> None:
        """Drops what was last kept longer ago than `age`, then the oldest beyond `room` bytes."""
        found = []
        with suppress(FileNotFoundError), os.scandir(self._folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    kept_at, size = entry.stat().st_mtime, entry.stat().st_blocks * 512
                    found.append((entry.name in spared, kept_at, entry.path, size))
        for is_spared, kept_at, path, size in sorted(found, reverse=True):
            room -= size
            if not is_spared and (room < 0 or kept_at < time.time() - age):
                Path(path).unlink(missing_ok=True)

    def prune_hourly(self, spared: Callable[[], Collection[str]]) -> None:
        mark = Path(f"{self._folder}.pruned")
        if not mark.exists() or mark.stat().st_mtime < time.time() - 3600:
            mark.touch()
            self.prune(spared())
