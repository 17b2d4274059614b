"""Settings that make Claude Code skip hooks that are installed."""

import sys
from collections.abc import Iterator
from pathlib import Path

from coherence.doctor.symptoms import Symptom
from coherence.hosts.claude import CLAUDE
from coherence.hosts.settings import SettingsFile
from coherence.hosts.user_level import user_settings
from coherence.hosts.wiring import local_layer

_MANAGED = (
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


def examine_claude(top: Path) -> Iterator[Symptom]:
    managed = SettingsFile(top, f"{_MANAGED}/managed-settings.json")
    user = user_settings(CLAUDE)
    lowest_first = [user, SettingsFile(top, CLAUDE.settings), local_layer(CLAUDE, top), managed]
    setters = [file for file in lowest_first if file.get("disableAllHooks") is not None]
    if setters and setters[-1].get("disableAllHooks"):
        message = f"{setters[-1].name} sets disableAllHooks, so no hook runs."
        yield Symptom(CLAUDE.name, "dead", message, "remove that setting.")
    if managed.get("allowManagedHooksOnly"):
        message = f"{managed.name} sets allowManagedHooksOnly, so no hook of ours runs."
        yield Symptom(CLAUDE.name, "dead", message, "ask your administrator to allow them.")
