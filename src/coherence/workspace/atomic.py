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
    _sweep(draft)


def _sweep(draft: Path) -> None:
    """Removes the drafts of the same file that killed writers have left."""
    stem = draft.name[: -len("01234567.tmp")]
    with suppress(OSError):
        for name in os.listdir(draft.parent):
            is_draft = name.startswith(stem) and re.fullmatch(
                r"[0-9a-f]{8}\.tmp", name[len(stem) :]
            )
            if is_draft and draft.with_name(name).stat().st_mtime < time.time() - _LONGEST_WRITE:
                draft.with_name(name).unlink()
