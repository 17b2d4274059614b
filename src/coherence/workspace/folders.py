"""Where Coherence keeps what does not belong in the repository."""

import hashlib
import os
from pathlib import Path

import platformdirs

from coherence.workspace.git import common_folder


def cache_folder() -> Path:
    """Holds only what can be rebuilt."""
    return platformdirs.user_cache_path("coherence")


def state_home() -> Path:
    return platformdirs.user_state_path("coherence")


def state_folder(root: Path) -> Path:
    """Private to the user, and shared by the worktrees of one repository."""
    folder = state_home() / repository_key(root)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def data_home() -> Path:
    return platformdirs.user_data_path("coherence")


def data_folder(root: Path) -> Path:
    """Holds a repository's work that is the user's to keep or drop."""
    folder = data_home() / repository_key(root)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def config_folder() -> Path:
    """Holds what the user writes for themselves."""
    return platformdirs.user_config_path("coherence")


def repository_key(root: Path) -> str:
    return hashlib.sha256(os.fsencode(common_folder(root) or root)).hexdigest()[:16]
