"""Where a worktree's summaries of its records are kept. All of them can be rebuilt."""

import hashlib
import os
import stat
from pathlib import Path

from coherence.workspace.folders import cache_folder


def cache_file(root: Path, suffix: str) -> Path:
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return cache_folder() / "records" / f"{name}.{suffix}"


def spare_folder() -> Path:
    """For a sandbox that lets us write only to the project and the temporary folder."""
    folder = Path(os.environ.get("TMPDIR") or "/tmp", f"coherence-records-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode & 0o077 or not stat.S_ISDIR(found.st_mode):
        raise PermissionError(f"{folder} is not private")
    return folder
