"""Settings that make Claude Code skip hooks that are installed."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from coherence.doctor.symptoms import Symptom
from coherence.hosts.claude import CLAUDE
from coherence.hosts.settings import SettingsFile
from coherence.hosts.user_level import user_settings
from coherence.hosts.wiring import local_layer

PLUGIN = "coherence@coherence-kit"
_MANAGED = (
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


def examine_claude(top: Path) -> Iterator[Symptom]:
    managed = SettingsFile(top, f"{_MANAGED}/managed-settings.json")
    lowest_first = [*_lowest_first(top), managed]
    setters = [file for file in lowest_first if file.get("disableAllHooks") is not None]
    if setters and setters[-1].get("disableAllHooks"):
        message = f"{setters[-1].name} sets disableAllHooks, so no hook runs."
        yield Symptom(CLAUDE.name, "dead", message, "remove that setting.")
    if managed.get("allowManagedHooksOnly"):
        message = f"{managed.name} sets allowManagedHooksOnly, so no hook of ours runs."
        yield Symptom(CLAUDE.name, "dead", message, "ask your administrator to allow them.")


def examine_plugin(top: Path) -> Iterator[Symptom]:
    lists = (file.get("enabledPlugins") for file in _lowest_first(top))
    choices = [each[PLUGIN] for each in lists if isinstance(each, dict) and PLUGIN in each]
    if not choices or not choices[-1]:
        return
    if script := shutil.which("coherence-hook"):
        yield Symptom(CLAUDE.name, "ok", f"The plugin is enabled, and runs {script}.")
    else:
        message = "The plugin is enabled, but coherence-hook is not on PATH."
        yield Symptom(CLAUDE.name, "dead", message, "install coherence-kit with uv tool or pipx.")
    yield from examine_claude(top)


def _lowest_first(top: Path) -> list[SettingsFile]:
    return [user_settings(CLAUDE), SettingsFile(top, CLAUDE.settings), local_layer(CLAUDE, top)]
