"""Replaces a user's file so that a crash leaves the old text or the new, never a mix."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

_LONGEST_WRITE = 60  # Seconds.


def replace_file(path: Path, content: bytes) -> None:
    target = path.resolve()  # A symlinked file stays a symlink.
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:  # It names the draft or, on a full disk, nothing.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    with suppress(OSError):
        for left in drafts_of(target):
            if left.stat().st_mtime < time.time() - _LONGEST_WRITE:
                left.unlink()


def drafts_of(path: Path) -> list[Path]:
    """What writers of this file are at work on, or left when they were killed."""
    form = re.compile(re.escape(f".{path.name}.") + r"[0-9a-f]{8}\.tmp")
    names = os.listdir(path.parent) if path.parent.is_dir() else []
    return [path.with_name(name) for name in names if form.fullmatch(name)]
