"""The files that `init` would write. Working them out writes nothing, and raises for bad ones."""

import json
import os
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from coherence.adoption.adopt import registry_with
from coherence.hosts.install import install
from coherence.hosts.marks import is_posthogs
from coherence.hosts.registry import HOSTS
from coherence.hosts.wiring import install_hint, layers, read_wiring
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.atomic import replace_file
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.registry import is_within, top_of
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.roots import adopted_folders, root_of


class Change(NamedTuple):
    files: tuple[str, ...]  # From the top of the repository.
    purpose: str
    make: Callable[[], object]


def config_changes(root: Path, languages: Collection[str]) -> Iterator[Change]:
    top = top_of(root)
    folder = root.relative_to(top).as_posix()
    if os.path.lexists(root / CONFIG_NAME) or folder in adopted_folders(top):
        return
    if root_of(root) == root:
        settings = {"name": root.name} | ({"language": list(languages)} if languages else {})
        content = f"{json.dumps(settings, indent=2)}\n".encode()
        write = partial(replace_file, root / CONFIG_NAME, content)
        yield Change((os.path.normpath(f"{folder}/{CONFIG_NAME}"),), "marks the project", write)
    else:
        write = partial(replace_file, top / CONFIG_NAME, registry_with(top, folder))
        _refuse_to_strand_specs(top, folder)
        yield Change((CONFIG_NAME,), f"lists {one_line(folder)} as a project", write)


def hook_changes(top: Path, hosts: Collection[str]) -> Iterator[Change]:
    """Hooks that are there already, ours or those that ours would replace, stay as they are."""
    for host in (HOSTS[name] for name in hosts):
        files = layers(host, top)
        if not any(file.entries() or file.entries(is_posthogs) for file in files):
            names = tuple(file.name for file in files[: 1 if host.settings_reach_subfolders else 2])
            names += host.companions
            yield Change(names, f"hooks for {host.title}", partial(install, host, top, False, None))


def hook_chores(top: Path, hosts: Collection[str]) -> Iterator[str]:
    if not hosts:
        options = " or ".join(f"`--host {name}`" for name in HOSTS)
        yield f"No agent host was found, so no hooks run. Run `coherence init` with {options}."
    for host in (HOSTS[name] for name in hosts):
        wiring = read_wiring(host, top)
        if wiring.drift:
            yield f"{wiring.drift[0]} To replace them, run {install_hint(host, wiring)}."
        if host.after_install:
            yield host.after_install


def _refuse_to_strand_specs(top: Path, folder: str) -> None:
    """A registry has no rules of its own, so those that hold today would stop being checked."""
    if (top / CONFIG_NAME).exists():
        return
    for path in list_files(top, Exclusions(top, ())):
        if path.endswith(SPEC_SUFFIX) and not is_within(path, folder):
            raise InputError(
                f"{quoted(path)} would no longer be checked if only {quoted(folder)} were a "
                "project. Run `coherence init` without a folder. Nothing was written."
            )
