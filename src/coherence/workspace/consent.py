"""Whether a person has taken a repository for their own. Until then it is a stranger's."""

import os
from contextlib import suppress
from pathlib import Path

from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import repository_key, state_home
from coherence.workspace.git import common_folder, git_folder, in_main_checkout
from coherence.workspace.registry import top_of
from coherence.workspace.root import find_root, worktree_top

_TOKEN = "coherence-own"


def take_as_own(root: Path) -> None:
    """A token in the git folder keeps a later clone at the same path from inheriting this."""
    if not is_own(top := top_of(root)):
        if token := token_file(top):
            token.unlink(missing_ok=True)  # It could be a link to another file.
            replace_file(token, os.urandom(16).hex().encode())
        _marker(top).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(_marker(top), _token(top) + b"\n" + os.fsencode(in_main_checkout(top)))


def disown(root: Path) -> None:
    _marker(top_of(root)).unlink(missing_ok=True)


def is_own(root: Path) -> bool:
    with suppress(OSError, ValueError):
        top = top_of(root)
        token, _, checkout = _marker(top).read_bytes().partition(b"\n")
        return token == _token(top) and (os.fsencode(top) == checkout or _is_listed(top))
    return False


def is_a_strangers_beside(home: str, folder: str) -> bool:
    """A host that trusts `home` has trusted its repository, worktrees included, and no other."""
    ours, theirs = worktree_top(home), worktree_top(folder)
    if ours and theirs:
        is_same = ours == theirs or (
            common_folder(Path(ours)) == (common := common_folder(Path(theirs)))
            and (common == git_folder(Path(theirs)) or _is_listed(Path(theirs)))
        )
    else:
        is_same = not theirs and Path(folder).resolve().is_relative_to(Path(home).resolve())
    return not is_same and not is_own(Path(find_root(folder)))


def is_too_wide(root: Path) -> bool:
    """The home folder or the whole disk: no project, and far too large to scan."""
    return root in (Path("/"), Path.home().resolve()) and not (root / ".git").exists()


def token_file(top: Path) -> Path | None:
    common = common_folder(top)
    return common / _TOKEN if common else None


def _marker(top: Path) -> Path:
    return state_home() / repository_key(top) / "own"


def _token(top: Path) -> bytes:
    token = token_file(top)
    return token.read_bytes() if token else b"%d" % top.stat().st_ino


def _is_listed(top: Path) -> bool:
    """As a worktree of the repository. Any folder's `.git` file can point at another's."""
    own, common = git_folder(top), common_folder(top)
    if own is None or common is None or own.parent != common / "worktrees":
        return False
    return (own / os.fsdecode((own / "gitdir").read_bytes()).strip()).resolve() == top / ".git"
