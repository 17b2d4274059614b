"""Whether a host still runs our hooks."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from coherence.hosts.hook_file import HookFile
from coherence.hosts.launcher import hook_command
from coherence.hosts.registry import HOSTS
from coherence.hosts.wiring import hook_file
from coherence.model.problems import InputError
from coherence.model.weakenings import Weakening, weakening_id
from coherence.workspace.git import in_main_checkout

KIND = "hooks"


class Hooks(Struct, frozen=True):
    """What one settings file says of them."""

    host: str
    file: str  # From the project's root.
    is_shared: bool
    # By event, the ways in which it is run. An empty one is as `hooks install` writes it.
    events: dict[str, tuple[str, ...]]
    disables: str = ""  # The setting that switches them off.


def settings_files(top: Path) -> list[tuple[str, Path, str]]:
    """Each file's host, folder and name."""
    main = in_main_checkout(top)
    shared = [(host.name, top, host.settings) for host in HOSTS.values()]
    return shared + [(h.name, main, h.local_settings) for h in HOSTS.values() if h.local_settings]


def companions() -> list[str]:
    """The files, from the top, that a host's settings hand over to."""
    return [name for host in HOSTS.values() for name in host.companions]


def read_hooks(root: Path, top: Path) -> tuple[Hooks, ...]:
    found = []
    for host, folder, name in settings_files(top):
        try:
            file = hook_file(HOSTS[host], folder, name)
        except InputError:
            continue  # The host cannot read it either, so it runs no hook.
        events, disables = _events(host, file), file.switched_off_by()
        if events or disables:
            path = os.path.relpath(file.path, root)
            found.append(Hooks(host, path, name == HOSTS[host].settings, events, disables))
    return tuple(found)


def _events(host: str, file: HookFile) -> dict[str, tuple[str, ...]]:
    events: dict[str, tuple[str, ...]] = {}
    for entry in file.entries():
        command = entry.command != hook_command(HOSTS[host]) and entry.command
        departures = command, file.departures(entry)
        if entry.event in HOSTS[host].events:
            way = " ".join(str(each) for each in departures if each)
            events[entry.event] = (*events.get(entry.event, ()), way)
    return events


def hooks_lost(before: tuple[Hooks, ...], after: tuple[Hooks, ...]) -> Iterator[Weakening]:
    for host in HOSTS.values():
        old, new = ([each for each in side if each.host == host.name] for side in (before, after))
        for file in (each for each in old if each.events):
            # A teammate has only the shared file.
            left = [each for each in new if each.is_shared or not file.is_shared]
            if lost := [event for event in file.events if not _is_kept(event, file, left)]:
                which = "" if len(lost) == len(file.events) else f" for {', '.join(lost)}"
                sentence = f"Coherence's {host.title} hooks{which} were removed or altered."
                yield _weakening(file, sentence, sorted(lost))
                break
        switch = next((each for each in new if each.disables), None)
        if switch and any(each.events for each in old) and not any(each.disables for each in old):
            sentence = f"`{switch.disables}` switches off {host.title}'s hooks."
            yield _weakening(switch, sentence, "all")


def _is_kept(event: str, file: Hooks, left: list[Hooks]) -> bool:
    ways = {way for each in left for way in each.events.get(event, ())}
    return bool(ways & {"", *file.events[event]})


def _weakening(file: Hooks, sentence: str, lost: object) -> Weakening:
    id = weakening_id(KIND, file.host, lost)
    return Weakening(id=id, kind=KIND, file=file.file, sentence=sentence, subject=file.host)
