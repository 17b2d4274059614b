"""The value that each key has in a project, and the file that gives it."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from coherence.hosts.splice import JsonText
from coherence.model.problems import InputError
from coherence.settings.keys import Setting, as_data, leaves
from coherence.workspace.config import Config, load_config
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.roots import daemon_and_folder
from coherence.workspace.settings_file import Key, SettingsFile

ABSENT: Any = object()


class Value(msgspec.Struct, frozen=True):
    key: str
    value: Any
    default: Any
    sources: list[str]  # Files, from the project's root. None gives the default.


class Values:
    def __init__(self, root: Path) -> None:
        config, self.problems = load_config(root)
        self._root, self._top = root, daemon_and_folder(root)[0]
        self._own, self._above = _OwnFile(root), _OwnFile(self._top)
        self._values = as_data(config)

    def all(self) -> list[Value]:
        return [self.of(setting) for setting in leaves()]

    def of(self, setting: Setting) -> Value:
        value, default = at(self._values, setting.key, setting.default), setting.default
        return Value(setting.name, value, default, self._sources(setting.key, value, default))

    def _sources(self, key: Key, value: Any, default: Any) -> list[str]:
        own, above = self._own.given(key), self._above.given(key)
        sources = [] if own is ABSENT else [CONFIG_NAME]
        if self._top != self._root and above is not ABSENT:
            is_replaced = self._own.given(key[:1]) is not ABSENT
            is_taken = value != default or (value == above and not is_replaced)
            if value != own if sources else is_taken:
                sources.insert(0, os.path.relpath(self._top / CONFIG_NAME, self._root))
        return sources


def at(data: Any, key: Key, otherwise: Any = ABSENT) -> Any:
    for part in key:
        holder = dict(enumerate(data)) if isinstance(data, list) else data
        if not isinstance(holder, dict) or part not in holder:
            return otherwise
        data = holder[part]
    return data


def config_text(root: Path) -> JsonText:
    """Raises if it is no JSON object, which cannot be changed in one place."""
    with suppress(ValueError, RecursionError):
        document = JsonText.of_file(root / CONFIG_NAME)
        if isinstance(json.loads(document.text.removeprefix("\ufeff")), dict):
            return document
    raise InputError(f"Nothing was changed. Mend this first:\n{load_config(root)[1][0]}")


class _OwnFile:
    """What one folder's file says, as it is understood."""

    def __init__(self, root: Path) -> None:
        self._file = SettingsFile(root, CONFIG_NAME)
        self._data = as_data(self._file.read(Config))

    def given(self, key: Key) -> Any:
        return at(self._data, key) if self._file.gives(key) else ABSENT
