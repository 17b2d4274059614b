"""Gemini CLI's settings files."""

import os
from contextlib import suppress
from pathlib import Path

from coherence.hosts.instructions import down_to, with_imports
from coherence.hosts.settings import TIMEOUT, SettingsFile
from coherence.model.problems import InputError

HOOK_NAME = "coherence"  # Without one, Gemini shows the whole command wherever it names the hook.


class GeminiSettings(SettingsFile):
    allows_comments = True
    not_events = ("enabled", "disabled", "notifications")

    def hook(self, command: str) -> dict[str, object]:
        return {"name": HOOK_NAME} | super().hook(command) | {"timeout": TIMEOUT * 1000}

    def switched_off_by(self) -> str:
        match self.get("hooksConfig"):
            case {"enabled": False}:
                return "hooksConfig.enabled"
            case {"disabled": [*names]} if HOOK_NAME in names:
                return "hooksConfig.disabled"
        return ""


def gemini_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")


def files_of_gemini(cwd: Path, agent: str) -> list[Path]:
    """From the top of the worktree down to the folder, under each name that the settings give."""
    names = _context_names(cwd / ".gemini") or _context_names(gemini_folder()) or ["GEMINI.md"]
    files = (folder / name for folder in down_to(cwd) for name in names)
    return with_imports(list(filter(Path.is_file, files)))


def _context_names(folder: Path) -> list[str]:
    with suppress(InputError, OSError):
        match GeminiSettings(folder, "settings.json").get("context"):
            case {"fileName": str(name)}:
                return [name]
            case {"fileName": [*names]}:
                return [name for name in names if isinstance(name, str)]
    return []
