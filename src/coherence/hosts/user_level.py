"""The hooks in a host's settings for the user, which run in every folder."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from coherence.hosts.gemini_settings import GeminiSettings, gemini_folder
from coherence.hosts.host import Host
from coherence.hosts.launcher import installation_in, user_command
from coherence.hosts.marks import is_users
from coherence.hosts.settings import SettingsFile
from coherence.hosts.wiring import Wiring, drift_of


class UserSettings(SettingsFile):
    owns = staticmethod(is_users)
    replaces = staticmethod(is_users)


class _GeminisUserSettings(UserSettings, GeminiSettings):
    pass


def user_folder(host: Host) -> Path:
    if host.settings_form is GeminiSettings:
        return gemini_folder().absolute()
    given = os.environ.get(host.user_folder_variable) if host.user_folder_variable else None
    return Path(given or Path.home() / os.path.dirname(host.user_settings or "")).absolute()


def user_settings(host: Host) -> UserSettings:
    folder = user_folder(host)
    form = _GeminisUserSettings if host.settings_form is GeminiSettings else UserSettings
    return form(folder, str(folder / os.path.basename(host.user_settings or "")))


def is_in_use(host: Host) -> bool:
    return user_folder(host).is_dir() or bool(shutil.which(host.name))


def own_command(host: Host) -> str:
    script = os.path.join(sysconfig.get_path("scripts"), "coherence-hook")
    beside = Path(sys.argv[0]).resolve().with_name("coherence-hook")  # As after `pip --user`.
    return user_command(host, sys.executable, script if os.path.exists(script) else str(beside))


def read_user_wiring(host: Host) -> Wiring:
    """Hooks that run another installation have not drifted, for as long as it is there."""
    file = user_settings(host)
    if not (entries := file.entries()):
        return Wiring(host.name, (), (), None, (), False)
    command = entries[0].command
    python, script = installation_in(command)
    drift = list(drift_of(host, file, user_command(host, python, script)))
    if not drift and not (os.path.exists(python) and os.path.exists(script)):
        drift.append(f"{file.name} runs an installation that is gone: {script}.")
    events = tuple(event for event in host.events if any(e.event == event for e in entries))
    return Wiring(host.name, (file.name,), events, command, tuple(drift), True)


def user_hint(host: Host) -> str:
    return f"`coherence hooks install --user --host {host.name}`"
