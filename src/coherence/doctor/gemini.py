"""What makes Gemini CLI skip hooks that are installed."""

import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from coherence.doctor.symptoms import Symptom
from coherence.hosts.gemini import GEMINI
from coherence.hosts.gemini_settings import GeminiSettings, gemini_folder

_SYSTEM = (
    "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
)


def examine_gemini(top: Path) -> Iterator[Symptom]:
    system_path = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM}/settings.json"
    system = GeminiSettings(top, system_path)
    user = GeminiSettings(top, str(gemini_folder() / "settings.json"))
    project = GeminiSettings(top, GEMINI.settings)
    if project.path.exists() and project.path.read_bytes().startswith(BOM_UTF8):
        message = f"Gemini CLI cannot read {project.name} because it has a byte order mark."
        yield _dead(message, "save it as UTF-8 without one.")
    is_enabled = False  # By a file that outranks those still to come.
    for file in (system, project, user):
        switch = file.switched_off_by()
        if switch and not (is_enabled and switch == "hooksConfig.enabled"):
            yield _dead(f"{file.name} sets {switch}, so no hook runs.", "remove that setting.")
        is_enabled |= _setting(file, "hooksConfig", "enabled") is True
    if not _is_trusted(top, (system, user)):
        fix = "start Gemini CLI here and trust the folder. --skip-trust does not run hooks."
        yield _dead("The folder is not trusted, so Gemini CLI runs none of its hooks.", fix)


def _is_trusted(top: Path, highest_first: tuple[GeminiSettings, ...]) -> bool:
    told = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
    if os.environ.get("GEMINI_RESTRICTED_MODE") == "true" or told == "false":
        return False
    asks = (_setting(file, "security", "folderTrust", "enabled") for file in highest_first)
    if told == "true" or next((each for each in asks if each is not None), True) is False:
        return True
    path = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
    rules = GeminiSettings(top, path or str(gemini_folder() / "trustedFolders.json")).values()
    for rule in sorted(rules, key=len, reverse=True):  # The longest that covers the folder decides.
        folder = Path(rule).parent if rules[rule] == "TRUST_PARENT" else Path(rule)
        if top.resolve().is_relative_to(folder.resolve()):
            return rules[rule] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _setting(file: GeminiSettings, *keys: str) -> object:
    value: object = file.values()
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _dead(message: str, fix: str) -> Symptom:
    return Symptom(GEMINI.name, "dead", message, fix)
