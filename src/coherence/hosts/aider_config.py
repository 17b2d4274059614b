"""Aider's config, and the two small files that our lines in it name.

Aider takes one `load` and one `lint-cmd`, and of two equal keys the last. So ours go at the end,
the user's stay where they are, and `aider_session` carries them out.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

from coherence.hosts.hook_file import Entry, HookFile, plain, put, stored
from coherence.model.limits import TooLargeError
from coherence.model.problems import InputError, Problem
from coherence.workspace.bounded import bounded_yaml

FOLDER = ".coherence/hooks/aider"  # Git ignores what lies directly in `.coherence`.
LOCAL = ".coherence/aider"  # What a session writes. Git ignores it.
NEXT_COMMANDS = f"{LOCAL}/next"
FILES = _START, _SCRIPT = f"{FOLDER}/start", f"{FOLDER}/hook.sh"
FAILED = 3  # The hook's exit status when the model must mend something. No crash gives it.

_EVENTS = "SessionStart", "PostToolUse", "Stop"
_KEYS = {"load": _START, "lint-cmd": f"sh {_SCRIPT}"}
_MARK = "# coherence-kit"
_OUR_LINE = re.compile(rf"^(?:load|lint-cmd):.*{_MARK}[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_HEADING = "# Written by `coherence hooks install`, which also replaces it.\n"
# `/run` would ask at each start whether to add its output to the chat.
_COMMANDS = f"{_HEADING}/test sh {_SCRIPT}\n/load {NEXT_COMMANDS}\n"
# Each line ends in a comment, so that it still runs when git has given it a carriage return.
_BEFORE = f'{_HEADING}export COHERENCE_AIDER="$1"; ( #\n'
_AFTER = f"\n) </dev/null; [ $? != {FAILED} ] #\n"
_ORIGINAL_END = "end"


class AiderConfig(HookFile):
    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(folder, name)
        try:
            self._text = None if self._stored is None else self._stored.decode()
        except UnicodeDecodeError:
            raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
        self._values = _parsed(name, self._text or "")
        self._files = {each: stored(folder / each) for each in FILES}

    def users_values(self) -> dict[str, Any]:
        """What the file says without our lines."""
        return _parsed(self.name, _OUR_LINE.sub("", self._text or ""))

    def entries(self, wanted: Callable[[str], bool] | None = None) -> list[Entry]:
        script = plain(self._files[_SCRIPT])
        command = script.removeprefix(_BEFORE).removesuffix(_AFTER).strip()
        is_wanted = _OUR_LINE.search(self._text or "") and (wanted is None or wanted(command))
        return [Entry(event, 0, 0, command) for event in _EVENTS] if is_wanted else []

    def holds(self, entry: Entry, command: str) -> bool:
        return entry.command == command and not self.departures(entry)

    def departures(self, entry: Entry) -> str:
        key = "load" if entry.event == "SessionStart" else "lint-cmd"
        found = self._values.get(key), *(plain(self._files[each]) for each in FILES)
        is_as_written = found == (_KEYS[key], *_texts(entry.command))
        return "" if is_as_written else f"{key} {crc32(repr(found).encode()):x}"

    def switched_off_by(self) -> str:
        is_off = str(self._values.get("auto-lint")).lower() in ("false", "no", "off", "0")
        return "auto-lint" if is_off else "no-auto-lint" if self._values.get("no-auto-lint") else ""

    def empty_containers(self) -> dict[str, str]:
        is_open = self._text is not None and not self._text.endswith("\n")
        return {_ORIGINAL_END: "open"} if is_open else {}

    def install(self, events: Iterable[str], command: str) -> None:
        for name, text in zip(FILES, _texts(command), strict=True):
            if plain(self._files[name]) != text:
                self._files[name] = text.encode()
        if not self._is_ours():
            self._text = _with_our_lines(_OUR_LINE.sub("", self._text or ""))
            try:
                self._values = _parsed(self.name, self._text)
            except InputError:
                raise InputError(
                    f"No line can be added to {self.name}. Write it with one `key: value` a line, "
                    "not indented."
                ) from None

    def uninstall(self, once_empty: Mapping[str, str]) -> None:
        text = _OUR_LINE.sub("", self._text or "")
        if _ORIGINAL_END in once_empty:
            self._text = text.removesuffix("\n").removesuffix("\r")
        else:
            self._text = text or ("" if self.path.is_symlink() else None)
        self._files = dict.fromkeys(FILES)

    def save(self) -> bool:
        files = self._files | {self.name: None if self._text is None else self._text.encode()}
        if files[_SCRIPT] is None and not (self.folder / LOCAL).is_symlink():
            files = {
                f"{LOCAL}/{each.name}": None for each in self.folder.glob(f"{LOCAL}/*")
            } | files
        changes = [put(self.folder, name, content) for name, content in files.items()]
        return any(changes)

    def _is_ours(self) -> bool:
        is_marked = len(_OUR_LINE.findall(self._text or "")) == len(_KEYS)
        return is_marked and all(self._values.get(key) == value for key, value in _KEYS.items())


def _texts(command: str) -> tuple[str, str]:
    return _COMMANDS, f"{_BEFORE}{command}{_AFTER}"


def _with_our_lines(text: str) -> str:
    end = "\r\n" if "\r\n" in text else "\n"
    lines = (f"{key}: {value}  {_MARK}{end}" for key, value in _KEYS.items())
    return text + end * (not text.endswith("\n") and bool(text)) + "".join(lines)


def _parsed(name: str, text: str) -> dict[str, Any]:
    if not text:
        return {}
    import yaml  # Slow to import, and most projects have no such file.

    try:
        values = yaml.safe_load(bounded_yaml(text)) or {}
    except TooLargeError as error:
        raise error.in_file(name) from None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        message = f"this is not valid YAML: {getattr(error, 'problem', error)}."
        problem = Problem(name, mark.line + 1 if mark else 1, message, "correct it.")
        raise InputError(str(problem)) from None
    if not isinstance(values, dict):
        raise InputError(str(Problem(name, 1, "these are not settings.", "write `key: value`.")))
    return values
