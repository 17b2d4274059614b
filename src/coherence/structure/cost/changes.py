"""The files that differ from a commit, staged or not."""

from pathlib import Path

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.workspace.base import commit_of, resolve_base
from coherence.workspace.git import git, is_repository, split_paths
from coherence.workspace.registry import top_of


def changed_paths(root: Path, since: str | None = None) -> set[str]:
    """Since the merge base with a ref, else since HEAD. Deleted files are among them."""
    if not is_repository(root):
        raise InputError("This is no git repository, so nothing is known to have changed.")
    if since is not None and not commit_of(root, since.strip()):
        raise InputError(f"{quoted(since)} names no commit here. Check its spelling, or fetch it.")
    # `git diff` against the working tree would refresh the user's index.
    options = "--porcelain", "--untracked-files=all", "--no-renames", "-z", "--", "."
    top = top_of(root)
    changed = (top / line[3:] for line in split_paths(git(root, "status", *options)))
    paths = {path.relative_to(root).as_posix() for path in changed}
    if since is not None:
        base = resolve_base(root, since).commit
        compared = "-r", "--name-only", "--no-renames", "--relative", "-z", base, "HEAD"
        paths.update(split_paths(git(root, "diff-tree", *compared)))
    return paths
