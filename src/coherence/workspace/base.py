"""The commit that the working tree is compared with, and the files that it holds."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from sys import intern
from typing import NamedTuple

from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted
from coherence.workspace.git import common_folder, git, git_folder, split_paths
from coherence.workspace.tree import signature

_USUAL_DEFAULTS = ("main", "master", "trunk")
_LOCAL, _ORIGIN = "refs/heads/", "refs/remotes/origin/"
_FETCH = "Fetch it with its history (in GitHub Actions, `fetch-depth: 0`)."
KEPT_COMMITS = 4  # In memory. Each commit of an agent may be a new base.


class NoHistoryError(UnavailableError):
    """There is no repository or no commit, so nothing came before the working tree."""


class Base(NamedTuple):
    commit: str  # The full id.
    ref: str  # What it is the merge base with: a full ref name, "HEAD", or the text given.

    @property
    def name(self) -> str:
        return self.ref.removeprefix(_LOCAL).removeprefix("refs/remotes/")


def resolve_base(root: Path, given: str | None = None) -> Base:
    """The merge base with `given`, else with the default branch or its upstream, else HEAD."""
    folder = git_folder(root)
    if folder is None:
        raise NoHistoryError("There is no base to compare with: this is no git repository.")
    if not (head := commit_of(root, "HEAD")):
        raise NoHistoryError("There is no base to compare with: nothing is committed to git yet.")
    ref = _default_ref(root, folder) if given is None else given.strip()
    if ref == "HEAD":
        return Base(head, ref)
    name = quoted(Base("", ref).name)
    if not (tip := commit_of(root, ref)):
        raise UnavailableError(f"The base {name} is not in this repository. {_FETCH}")
    # What an unfinished merge has brought in counts as merged.
    merging = ["MERGE_HEAD"] if (folder / "MERGE_HEAD").exists() else []
    if not (commit := git(root, "merge-base", tip, head, *merging, ok=(0, 1)).decode().strip()):
        raise UnavailableError(f"The base {name} shares no commit with HEAD here. {_FETCH}")
    return Base(commit, ref)


def commit_of(root: Path, ref: str, env: Mapping[str, str] | None = None) -> str:
    """Empty if it names none."""
    asked = ("--verify", "-q", "--end-of-options", f"{ref}^{{commit}}")
    return git(root, "rev-parse", *asked, ok=(0, 1, 128), env=env).decode().strip()


def _default_ref(root: Path, folder: Path) -> str:
    fields = "--format=%(refname) %(HEAD)%(symref) %(upstream)"
    wanted = (_LOCAL, *(_ORIGIN + name for name in ("HEAD", *_USUAL_DEFAULTS)))
    lines = os.fsdecode(git(root, "for-each-ref", fields, *wanted)).splitlines()
    refs = {line.split(" ")[0]: line.split(" ")[1:] for line in lines}
    current = next((ref for ref, rest in refs.items() if rest[0] == "*"), "")
    stated = refs[_ORIGIN + "HEAD"][-2] if _ORIGIN + "HEAD" in refs else ""
    usual = (name for name in _USUAL_DEFAULTS if {_LOCAL + name, _ORIGIN + name} & refs.keys())
    name = stated.removeprefix(_ORIGIN) or next(usual, "")
    if not name and not current and ((common_folder(root) or folder) / "shallow").exists():
        raise UnavailableError(f"This shallow clone lacks the default branch. {_FETCH}")
    local = _LOCAL + name if name else current
    upstream = refs[local][-1] if local in refs else ""
    if upstream and (upstream in refs or commit_of(root, upstream)):
        return upstream
    if stated or _ORIGIN + name in refs:
        return stated or _ORIGIN + name
    return "HEAD" if local == current else local


class Refs:
    """Tells without starting git whether HEAD or a base may have moved."""

    def __init__(self, root: Path) -> None:
        self._own, self._common = str(git_folder(root) or ""), str(common_folder(root) or "")

    def branch(self) -> str:
        """The full name, or nothing when HEAD is detached."""
        if not self._own:
            return ""
        with open(f"{self._own}/HEAD", "rb", buffering=0) as file:
            return os.fsdecode(file.read()).partition("ref: ")[2].strip()

    def state(self, base: Base | None) -> object:
        if not self._own:
            return None
        own = ("HEAD", "MERGE_HEAD", "reftable/tables.list")
        shared = ["config", "packed-refs", "shallow", "reftable/tables.list", _LOCAL, _ORIGIN]
        shared += filter(None, (self.branch(), base and base.ref))
        paths = [*(f"{self._own}/{n}" for n in own), *(f"{self._common}/{n}" for n in shared)]
        return list(map(signature, paths))


class Commit:
    """The files of one commit, by their paths from `root`. Get one from `at_commit`."""

    def __init__(self, root: Path, id: str) -> None:
        self.root, self.id = root, id
        self._found: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        self._last_read: dict[str, bytes | None] = {}

    @cached_property
    def files(self) -> frozenset[str]:
        listed = split_paths(git(self.root, "ls-tree", "-r", "-z", "--name-only", self.id))
        return frozenset(map(intern, listed))  # Most are those of the other commits.

    @cached_property
    def folders(self) -> frozenset[str]:
        found = {"."}
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in found:
                found.add(path)
        return frozenset(found)

    def read(self, path: str) -> bytes | None:
        """None if the commit has no such file."""
        if path not in self._last_read:
            if len(self._last_read) > 200:
                self._last_read.clear()
            self._last_read[path] = self.read_all([path]).get(path)
        return self._last_read[path]

    def read_all(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Those that are there, in one call to git. A path may climb to the repository's top."""
        asked = [path for path in paths if "\n" not in path]
        lines = b"".join(os.fsencode(f"{self.id}:./{path}\n") for path in asked)
        output = git(self.root, "cat-file", "--batch", stdin=lines) if asked else b""
        found, at = {}, 0
        for path in asked:
            end = output.index(b"\n", at)
            header, at = output[at:end].split(b" "), end + 1
            if header[-1].isdigit():
                if header[1] == b"blob":
                    found[path] = output[at : at + int(header[-1])]
                at += int(header[-1]) + 1
        return found

    def holding(self, text: str, within: Collection[str] = ()) -> list[str]:
        """The files that contain the text. `within` holds git pathspecs."""
        key = text, tuple(within)
        if key not in self._found:
            asked = ("-lzIF", "--no-full-name", "-e", text, self.id, "--", *within)
            found = split_paths(git(self.root, "grep", *asked, ok=(0, 1)))
            self._found[key] = [path.removeprefix(f"{self.id}:") for path in found]
        return self._found[key]


@lru_cache(maxsize=KEPT_COMMITS)
def at_commit(root: Path, id: str) -> Commit:
    """`id` must be a full one, since what is read is kept."""
    return Commit(root, id)
