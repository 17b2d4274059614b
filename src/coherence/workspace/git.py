"""Every call to git. None takes a lock or changes the index, the stash or a ref."""

import os
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

from coherence.model.problems import UnavailableError
from coherence.workspace.root import worktree_top

# `git diff` would rewrite the index even under --no-optional-locks.
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=false")
_COMMAND = ("git", "--no-optional-locks", *_SETTINGS)
# Inside a git hook, these would lead git to the hook's repository from any folder.
HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitError(UnavailableError):
    def __init__(self, command: str, reason: str) -> None:
        super().__init__(f"git {command} failed: {reason}")
        self.reason = reason  # The same for each command that one fault stops.


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    ok: Collection[int] = (0,),
    env: Mapping[str, str | None] | None = None,
) -> bytes:
    """In `env`, None unsets a variable."""
    # A relative entry would find a `git` in the repository itself.
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path())) or os.defpath
    variables = {**os.environ, "PATH": path, **dict.fromkeys(HOOK_VARIABLES), **(env or {})}
    try:
        done = subprocess.run(
            [*_COMMAND, *arguments],
            cwd=folder,
            env={name: value for name, value in variables.items() if value is not None},
            input=stdin,
            capture_output=True,
            timeout=120,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UnavailableError(f"git could not run: {error}") from error
    if done.returncode not in ok:
        raise GitError(arguments[0], done.stderr.decode(errors="replace").strip())
    return done.stdout


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def is_repository(folder: Path) -> bool:
    return worktree_top(str(folder)) is not None


def ignored(root: Path, paths: Collection[str]) -> set[str]:
    """The paths that an ignore rule covers, tracked or not."""
    if not paths or not is_repository(root):
        return set()
    # "./" keeps a leading colon from being read as pathspec magic.
    stdin = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
    output = git(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=stdin, ok=(0, 1))
    return {path.removeprefix("./") for path in split_paths(output)}


def head(root: Path) -> str | None:
    """The short id of HEAD, or None without a repository or a commit."""
    if not is_repository(root):
        return None
    return (
        git(root, "rev-parse", "--short", "--verify", "-q", "HEAD", ok=(0, 1)).decode().strip()
        or None
    )


def git_folder(root: Path) -> Path | None:
    """This worktree's own git folder, found without starting git."""
    top = worktree_top(str(root))
    if top is None:
        return None
    entry = Path(top, ".git")
    if entry.is_dir():
        return entry
    return Path(top, os.fsdecode(entry.read_bytes()).removeprefix("gitdir:").strip()).resolve()


def common_folder(root: Path) -> Path | None:
    """The git folder that all worktrees of the repository share."""
    own = git_folder(root)
    if own is None or not (own / "commondir").is_file():
        return own
    return (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()


def in_main_checkout(root: Path) -> Path:
    """The same folder in the repository's main checkout: `root` itself unless it is linked."""
    common, top = common_folder(root), worktree_top(str(root))
    if common is None or top is None or common.name != ".git":
        return root
    return common.parent / root.relative_to(top)


def committed_text(root: Path, path: str) -> str:
    """A file as HEAD has it; empty if HEAD does not."""
    if not is_repository(root):
        return ""
    return git(root, "cat-file", "blob", f"HEAD:./{path}", ok=(0, 128)).decode(errors="replace")
