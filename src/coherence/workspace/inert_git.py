"""Variables under which git runs no program that a repository names."""

import os
from pathlib import Path

from coherence.workspace.git import git, split_paths
from coherence.workspace.root import worktree_top

# A partial clone fetches what it lacks, through a command that its config may choose.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
SUBMODULE = "160000 "  # Starts its line in `ls-files -s`.
_UNFILTERED = {"clean": "", "smudge": "", "process": "", "required": "false"}


def without_filters(top: Path, with_submodules: bool = False) -> dict[str, str]:
    """For `status`, which filters each touched file. A submodule has a config of its own."""
    drivers = _drivers(top, with_submodules)
    settings = [(f"{each}.{key}", value) for each in drivers for key, value in _UNFILTERED.items()]
    settings.append(("core.hooksPath", os.devnull))
    given = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = OFFLINE | {"GIT_CONFIG_COUNT": str(given + len(settings))}
    for number, (key, value) in enumerate(settings, given):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def _drivers(top: Path, with_submodules: bool) -> set[str]:
    asked = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    # With GIT_CONFIG set, `git config` would read another file than `status` does.
    names = split_paths(git(top, *asked, ok=(0, 1), env={"GIT_CONFIG": None}))
    drivers = {name.rpartition(".")[0] for name in names}
    for line in split_paths(git(top, "ls-files", "-sz", env=OFFLINE)) if with_submodules else ():
        inner = f"{top}/" + line.partition("\t")[2]
        if line.startswith(SUBMODULE) and worktree_top(inner) == inner:
            drivers |= _drivers(Path(inner), with_submodules)
    return drivers
