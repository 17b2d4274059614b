"""Replaces a user's file so that a crash leaves the old text or the new, never a mix."""

import os
import shutil
from pathlib import Path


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
    finally:
        draft.unlink(missing_ok=True)
