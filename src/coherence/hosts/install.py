"""Puts Coherence's hooks into a host's settings, and takes them out."""

from pathlib import Path

import msgspec

from coherence.hosts import exclude
from coherence.hosts.hook_file import HookFile
from coherence.hosts.host import Host
from coherence.hosts.launcher import hook_command
from coherence.hosts.user_level import own_command, user_settings
from coherence.hosts.wiring import hook_file, layers, local_layer
from coherence.model.problems import InputError
from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import state_folder


def install(host: Host, top: Path, local: bool, custom: str | None) -> dict[str, bool]:
    """Each file that holds the hooks, and whether it changed."""
    if top == Path.home().resolve():
        raise InputError(
            "In your home folder these hooks would apply to every project, and run each one's own "
            "programs. Add --user, or run this in a project."
        )
    command = hook_command(host, custom)
    files = _targets(host, top, local)
    if local:
        _refuse_second_command(hook_file(host, top, host.settings), command)
    changed = {}
    for file in files:
        if not file.entries():
            _EmptyPlaces(top).remember(file)
        if file.name == host.local_settings:
            exclude.hide(file.folder, file.name)
        file.install(host.events, command)
        changed[file.name] = file.save()
    return changed


def uninstall(host: Host, top: Path, local: bool) -> list[str]:
    """The files that held hooks of ours."""
    files = [local_layer(host, top)] if local else layers(host, top)
    files = [file for file in files if file.entries()]
    for file in files:
        file.uninstall(_EmptyPlaces(top).recall(file))
        file.save()
        if not file.path.exists():
            exclude.reveal(file.folder, file.name)
    return [file.name for file in files]


def install_for_user(host: Host) -> dict[str, bool]:
    file = user_settings(host)
    if not file.entries():
        _EmptyPlaces(Path.home()).remember(file)
    file.install(host.events, own_command(host))
    return {file.name: file.save()}


def uninstall_for_user(host: Host) -> list[str]:
    file = user_settings(host)
    if not file.entries():
        return []
    file.uninstall(_EmptyPlaces(Path.home()).recall(file))
    file.save()
    return [file.name]


def _targets(host: Host, top: Path, local: bool) -> list[HookFile]:
    if local:
        return [local_layer(host, top)]
    if host.settings_reach_subfolders:
        return [hook_file(host, top, host.settings)]
    # The local file does load in a subfolder, and a command that both files hold runs once.
    return layers(host, top)


def _refuse_second_command(shared: HookFile, command: str) -> None:
    if any(entry.command != command for entry in shared.entries()):
        raise InputError(
            f"{shared.name} runs Coherence through another command, so each event would be "
            "handled twice. Leave out --local to replace it, or set COHERENCE_HOME to choose "
            "your own installation."
        )


class _EmptyPlaces:
    """Which files and containers were there but empty. Nothing else of the settings is kept."""

    def __init__(self, top: Path) -> None:
        self._path = state_folder(top) / "empty-settings.json"
        stored = self._path.read_bytes() if self._path.exists() else b"{}"
        self._by_file = msgspec.json.decode(stored, type=dict[str, dict[str, str]])

    def remember(self, file: HookFile) -> None:
        self._by_file[str(file.path)] = file.empty_containers()
        replace_file(self._path, msgspec.json.encode(self._by_file))

    def recall(self, file: HookFile) -> dict[str, str]:
        return self._by_file.get(str(file.path), {})
