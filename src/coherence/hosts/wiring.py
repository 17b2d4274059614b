"""What a host's settings hold, compared with what `hooks install` writes."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from coherence.hosts.hook_file import HookFile
from coherence.hosts.host import Host
from coherence.hosts.launcher import hook_command
from coherence.hosts.marks import is_custom, is_posthogs, without_mark
from coherence.hosts.settings import SettingsFile
from coherence.model.problems import InputError
from coherence.model.quoting import one_line
from coherence.workspace.git import in_main_checkout
from coherence.workspace.registry import top_of


class Wiring(Struct, frozen=True):
    host: str
    files: tuple[str, ...]  # Those that hold hooks of ours.
    events: tuple[str, ...]
    command: str | None
    drift: tuple[str, ...]
    subfolders: bool  # Whether the hooks run when the host is started below the top.


def host_folder(root: Path) -> Path:
    """Hosts look for settings at the top of the worktree, even for a project nested in it."""
    return top_of(root)


def hook_file(host: Host, folder: Path, name: str) -> HookFile:
    return (host.settings_form or SettingsFile)(folder, name)


def layers(host: Host, top: Path) -> list[HookFile]:
    """The shared file, then the personal one if the host has one."""
    local = [local_layer(host, top)] if host.local_settings else []
    return [hook_file(host, top, host.settings), *local]


def local_layer(host: Host, top: Path) -> SettingsFile:
    if host.local_settings is None:
        raise InputError(f"{host.title} has no settings file for one person. Leave out --local.")
    # Only the main checkout's is read in every folder of every worktree.
    return SettingsFile(in_main_checkout(top), host.local_settings)


def read_wiring(host: Host, top: Path, expected: str | None = None) -> Wiring:
    """Without `expected`, a command that was given to `--command` is not drift."""
    files = layers(host, top)
    entries = [entry for file in files for entry in file.entries()]
    command = entries[0].command if entries else None
    expected = expected or (command if command and is_custom(command) else hook_command(host))
    wired = tuple(file.name for file in files if file.entries())
    return Wiring(
        host=host.name,
        files=wired,
        events=tuple(event for event in host.events if any(e.event == event for e in entries)),
        command=command,
        drift=tuple(line for file in files for line in drift_of(host, file, expected)),
        subfolders=bool(wired) and (host.settings_reach_subfolders or host.local_settings in wired),
    )


def install_hint(host: Host, wiring: Wiring) -> str:
    """The command that mends the wiring and keeps the choices that it was installed with."""
    words = ["coherence", "hooks", "install", "--host", host.name]
    if wiring.files == (host.local_settings,):
        words.append("--local")
    if wiring.command and is_custom(wiring.command):
        words += ["--command", without_mark(wiring.command)]
    return f"`{one_line(shlex.join(words), limit=1000)}`"


def from_a_subfolder(host: Host) -> str:
    """For a host that reads the project's settings only at its top, and has no local ones."""
    return f"{host.title} runs the project's hooks only when it is started at the top."


def drift_of(host: Host, file: HookFile, command: str) -> Iterator[str]:
    if any(file.replaces(entry.command) for entry in file.entries(is_posthogs)):
        yield f"{file.name} still holds PostHog Coherence's hooks."
    entries = file.entries()
    if not entries:
        return
    events = [entry.event for entry in entries]
    faults = {
        "has no entry for": [event for event in host.events if event not in events],
        "has a changed entry for": [e.event for e in entries if not file.holds(e, command)],
        "has more than one entry for": [event for event in events if events.count(event) > 1],
        "has an entry that is not needed for": [e for e in events if e not in host.events],
    }
    for fault, affected in faults.items():
        if affected:
            yield f"{file.name} {fault} {', '.join(dict.fromkeys(affected))}."
