"""A break as a patch: applying one to a copy, and finding the one staged in the working tree."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from coherence.model.problems import UnavailableError
from coherence.model.secrets import find_secrets
from coherence.workspace.copies import Copy
from coherence.workspace.git import GitError, git, head, split_paths
from coherence.workspace.registry import top_of

_LARGEST = 100_000  # Bytes of a patch that is kept.
_HEADER = re.compile(rb"^(?:diff --git|index|--- a/|\+\+\+ b/).*", re.MULTILINE)
_MOST_TRIED_ALONE = 6
# The user's settings must not change a patch's form.
_DIFF = ("diff", "--binary", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "-U3")
_PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/")


def cleaned(raw: bytes) -> bytes:
    """As git reads it, however an editor or a shell saved it."""
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = raw.decode("utf-16", errors="replace").encode()
    raw = raw.removeprefix(b"\xef\xbb\xbf")
    if raw.count(b"\r\n") == raw.count(b"\n"):
        raw = raw.replace(b"\r\n", b"\n")
    raw = _HEADER.sub(
        lambda line: line[0].rstrip(b" "), raw if b"\n" in raw else raw.replace(b"\r", b"\n")
    )
    return raw if raw.endswith(b"\n") else raw + b"\n"


def why_not_kept(patch: bytes) -> str:
    """Records are committed, so they hold only modest text without secrets."""
    if len(patch) > _LARGEST:
        return "it is larger than 100 kB"
    try:
        secrets = find_secrets(patch.decode())
    except UnicodeDecodeError:
        return "it is not UTF-8"
    return f"it holds a secret ({secrets[0].kind})" if secrets else ""


def apply(root: Path, copy: Copy, patch: bytes, reverse: bool = False) -> str:
    """Returns git's objection, if any. Paths start at the root or at the repository's top."""
    depth = len(root.relative_to(top_of(root)).parts)
    top = copy.root.parents[depth - 1] if depth else copy.root
    # git itself refuses a path that leaves the folder or passes through a link.
    command = ["apply", "--ignore-whitespace", "--whitespace=nowarn", "-C1"]
    command += ["--reverse"] if reverse else []
    is_from_top = f" b/{copy.root.relative_to(top)}/".encode() in patch
    objections = []
    for folder in dict.fromkeys((top, copy.root) if is_from_top else (copy.root, top)):
        try:
            git(folder, *command, stdin=patch, env={"GIT_CEILING_DIRECTORIES": str(top.parent)})
        except GitError as error:
            objections.append(error.reason or "git apply failed")
        else:
            return ""
    return objections[0]


def staged_breaks(root: Path, may_be_broken: Callable[[str], bool]) -> Iterator[bytes]:
    """Guesses at which uncommitted changes are the break, smallest first."""
    if head(root) is None:
        return
    top, seen = top_of(root), set()

    listed = split_paths(git(top, "status", "--porcelain", "-z", "--no-renames", "-uall"))
    states = {
        line[3:]: line[:2]
        for line in listed
        if may_be_broken(os.path.relpath(top / line[3:], root))
    }
    tracked = [path for path, state in states.items() if state != "??"]
    unstaged = [path for path in tracked if states[path][1] != " "]

    def diff(*arguments: str) -> bytes:
        try:
            return git(top, "--literal-pathspecs", *_DIFF, *_PREFIXES, *arguments, ok=(0, 1))
        except UnavailableError:
            return b""

    new = [path for path, state in states.items() if state == "??" and (top / path).is_file()]
    added = [diff("--no-index", "--", os.devnull, path) for path in new[:50]]
    for base, paths in (((), unstaged), (("HEAD",), tracked)):
        changed = [diff(*base, "--", path) for path in paths[:50]]
        alone = [*changed, *added][:_MOST_TRIED_ALONE]
        for patch in (*alone, b"".join(changed), b"".join((*changed, *added))):
            if patch and patch not in seen:
                seen.add(patch)
                yield patch
