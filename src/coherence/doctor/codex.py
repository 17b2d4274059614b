"""Codex skips, without a word, the hooks of a project or an entry that it does not trust."""

import re
import shutil
import tomllib
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

import msgspec

from coherence.doctor.symptoms import Symptom
from coherence.hosts.codex import CODEX
from coherence.hosts.codex_server import list_hooks
from coherence.hosts.hook_file import Entry
from coherence.hosts.settings import SettingsFile
from coherence.hosts.user_level import user_folder, user_settings
from coherence.model.limits import SETTINGS, TooLargeError, shallow
from coherence.model.problems import InputError
from coherence.workspace.bounded import text_within
from coherence.workspace.git import in_main_checkout

_TRUST_HOOKS = "start Codex here, then trust and enable them with /hooks."


class _Project(msgspec.Struct):
    trust_level: str = ""


class _HookState(msgspec.Struct):
    trusted_hash: str = ""
    enabled: bool = True


class _Hooks(msgspec.Struct):
    state: dict[str, _HookState] = {}


class _Features(msgspec.Struct):
    hooks: bool = True


class _Config(msgspec.Struct):
    projects: dict[str, _Project] = {}
    hooks: _Hooks = msgspec.field(default_factory=_Hooks)
    features: _Features = msgspec.field(default_factory=_Features)


def examine_codex(top: Path) -> Iterator[Symptom]:
    if (file := _hooks_file(top)).entries():
        yield _examine_file(file, top, needs_project=True)
    else:
        fix = f"run `coherence hooks install --host codex` in {file.folder}."
        yield _dead(f"In a linked worktree Codex reads {file.path}, which lacks the hooks.", fix)


def examine_codex_for_user(top: Path) -> Iterator[Symptom]:
    symptom = _examine_file(user_settings(CODEX), top, needs_project=False)
    yield msgspec.structs.replace(symptom, message=f"User-level hooks: {symptom.message}")


def _examine_file(file: SettingsFile, top: Path, needs_project: bool) -> Symptom:
    path = user_folder(CODEX) / "config.toml"
    config, program = _read_config(path), shutil.which("codex")
    if file.path.read_bytes().startswith(BOM_UTF8):
        fix = "save it as UTF-8 without one."
        return _dead(f"Codex ignores {file.name} because it has a byte order mark.", fix)
    if not config.features.hooks:
        return _dead(
            f"{path} sets features.hooks = false, so no hook runs.", "remove that setting."
        )
    if needs_project and not _trusts_project(config, top):
        fix = "start Codex here and trust the project, then trust the hooks with /hooks."
        return _dead("The project is not trusted, so Codex loads none of its hooks.", fix)
    return _ask_codex(program, file, top) if program else _consult_config(config, file)


def _read_config(path: Path) -> _Config:
    try:
        return msgspec.convert(shallow(tomllib.loads, text_within(SETTINGS, path)), _Config)
    except FileNotFoundError:
        return _Config()
    except (ValueError, TooLargeError, msgspec.ValidationError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error


def _trusts_project(config: _Config, top: Path) -> bool:
    folders = (str(top), str(in_main_checkout(top)))
    levels = [config.projects[f].trust_level for f in folders if f in config.projects]
    return levels[:1] == ["trusted"]


def _ask_codex(program: str, file: SettingsFile, top: Path) -> Symptom:
    listed = {hook.key: hook for hook in list_hooks(program, top)}
    ours = _entries_by_key(file)
    if not listed.keys() & ours.keys():
        fix = "start Codex here and read its warning. One entry that it rejects voids the file."
        return _dead(f"Codex does not load {file.name}.", fix)
    trusted = {
        key for key, hook in listed.items() if hook.enabled and hook.trust_status == "trusted"
    }
    return _untrusted(file, trusted) or Symptom(CODEX.name, "ok", "Codex trusts the hooks.")


def _consult_config(config: _Config, file: SettingsFile) -> Symptom:
    trusted = {
        key for key, hook in config.hooks.state.items() if hook.enabled and hook.trusted_hash
    }
    message = "The hooks were trusted once. Only Codex can say whether that still holds."
    return _untrusted(file, trusted) or Symptom(
        CODEX.name, "warning", message, "put codex on PATH."
    )


def _untrusted(file: SettingsFile, trusted: set[str]) -> Symptom | None:
    ours = _entries_by_key(file)
    running = {entry for key, entry in ours.items() if key in trusted}
    events = ", ".join(dict.fromkeys(e.event for e in ours.values() if e not in running))
    message = f"These hooks are not trusted, so Codex skips them: {events}."
    return _dead(message, _TRUST_HOOKS) if events else None


def _hooks_file(top: Path) -> SettingsFile:
    """In a linked worktree, Codex reads the main checkout's."""
    return SettingsFile(in_main_checkout(top), CODEX.settings)


def _entries_by_key(file: SettingsFile) -> dict[str, Entry]:
    return {_key(file.path, entry): entry for entry in file.entries()}


def _key(file: Path, entry: Entry) -> str:
    event = re.sub("(?<=.)(?=[A-Z])", "_", entry.event).lower()
    return f"{file}:{event}:{entry.group}:{entry.position}"


def _dead(message: str, fix: str) -> Symptom:
    return Symptom(CODEX.name, "dead", message, fix)
