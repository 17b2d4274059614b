"""One settings file of a host: its hook entries, and how ours go in and come out."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from coherence.hosts.hook_file import Entry, HookFile
from coherence.hosts.splice import Address, JsonText, without_comments
from coherence.model.limits import TooLargeError, shallow
from coherence.model.problems import InputError, Problem
from coherence.workspace.atomic import replace_file

TIMEOUT = 60
_BLANK_FILE = "blank file"
_EVERY_TOOL = (None, "", "*", ".*")


class _Group(msgspec.Struct):
    hooks: list[dict[str, Any]] = []


class _Shape(msgspec.Struct):
    hooks: dict[str, list[_Group]] = {}


class _Permissions(msgspec.Struct, frozen=True):
    deny: list[str] = []


class _Policy(msgspec.Struct):
    permissions: _Permissions = msgspec.field(default_factory=_Permissions)


class SettingsFile(HookFile):
    allows_comments = False
    not_events: tuple[str, ...] = ()  # Other keys that `hooks` may have.

    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(folder, name)
        self._json = JsonText(_checked_text(name, self._stored or b"", type(self)))
        self._discarded = False

    def values(self) -> dict[str, Any]:
        return dict(self._json.value())

    def get(self, key: str) -> object:
        return self.values().get(key)

    def hook(self, command: str) -> dict[str, object]:
        return {"type": "command", "command": command, "timeout": TIMEOUT}

    def entries(self, wanted: Callable[[str], bool] | None = None) -> list[Entry]:
        wanted = wanted or self.owns
        return [
            Entry(event, group_number, position, command)
            for event, groups in self._json.value().get("hooks", {}).items()
            if event not in self.not_events
            for group_number, group in enumerate(groups)
            for position, hook in enumerate(group.get("hooks", ()))
            if isinstance(command := hook.get("command"), str) and wanted(command)
        ]

    def holds(self, entry: Entry, command: str) -> bool:
        return bool(self._json.value(entry.group_address) == {"hooks": [self.hook(command)]})

    def departures(self, entry: Entry) -> str:
        group = self._json.value(entry.group_address)
        hook = group["hooks"][entry.position]
        found = (
            group.get("matcher") not in _EVERY_TOOL and group["matcher"],
            hook.get("if"),
            hook.get("async") and "async",
        )
        return " ".join(str(each) for each in found if each)

    def switched_off_by(self) -> str:
        return "disableAllHooks" if self.get("disableAllHooks") else ""

    def empty_containers(self) -> dict[str, str]:
        events = self._json.value().get("hooks")
        addresses: list[Address] = [] if self._stored is None else [()]
        if events is not None:
            addresses += [("hooks",), *(("hooks", event) for event in events)]
        empty = {_key(a): self._json.source(a) for a in addresses if not self._json.value(a)}
        if self._stored is not None and _is_blank(self._stored.decode()):
            empty[_BLANK_FILE] = self._stored.decode()
        return empty

    def install(self, events: Iterable[str], command: str) -> None:
        kept = {event: self._place(event, command) for event in events}
        for entry in reversed(self.entries(self.replaces)):
            if kept.get(entry.event) != entry.group:
                self._remove(entry, {})

    def uninstall(self, once_empty: Mapping[str, str]) -> None:
        for entry in reversed(self.entries()):
            self._remove(entry, once_empty)
        if _BLANK_FILE in once_empty and not self._json.value():
            self._json.text = once_empty[_BLANK_FILE]

    def denied(self) -> list[str]:
        """The entries of `permissions.deny`."""
        try:
            return msgspec.convert(self._json.value(), _Policy).permissions.deny
        except msgspec.ValidationError as error:
            text = self._json.text
            line = text.count("\n", 0, max(text.find('"permissions"'), 0)) + 1
            fix = 'use the form {"permissions": {"deny": ["Bash(sudo *)"]}}.'
            problem = Problem(self.name, line, f"these are not permissions: {error}.", fix)
            raise InputError(str(problem)) from None

    def deny(self, entry: str) -> None:
        if entry in self.denied():
            return
        if "permissions" not in self._json.value():
            self._json.append((), {}, key="permissions")
        if "deny" not in self._json.value(("permissions",)):
            self._json.append(("permissions",), [], key="deny")
        self._json.append(("permissions", "deny"), entry)

    def save(self) -> bool:
        """Whether the file changed."""
        content = self._json.text.encode()
        if self._discarded and not self.path.is_symlink():
            self.path.unlink()
            if not self.path.parent.is_symlink() and not any(self.path.parent.iterdir()):
                self.path.parent.rmdir()
        elif content != self._stored:
            replace_file(self.path, content)
        return content != self._stored

    def _place(self, event: str, command: str) -> int:
        """Reuses a group where it can, since Codex ties its trust to each group's position."""
        if "hooks" not in self._json.value():
            self._json.append((), {}, key="hooks")
        if event not in self._json.value(("hooks",)):
            self._json.append(("hooks",), [], key=event)
        entry = next((e for e in self._replaceable_groups() if e.event == event), None)
        if entry is None:
            self._json.append(("hooks", event), {"hooks": [self.hook(command)]})
            return len(self._json.value(("hooks", event))) - 1
        if not self.holds(entry, command):
            self._json.replace(entry.group_address, {"hooks": [self.hook(command)]})
        return entry.group

    def _replaceable_groups(self) -> list[Entry]:
        return [
            entry
            for entry in self.entries(self.replaces)
            if len(self._json.value((*entry.group_address, "hooks"))) == 1
        ]

    def _remove(self, entry: Entry, once_empty: Mapping[str, str]) -> None:
        """Also removes each container that this leaves empty, unless it was there before."""
        hooks = (*entry.group_address, "hooks")
        self._json.remove((*hooks, entry.position))
        if self._json.value(hooks):
            return
        address = entry.group_address
        while address:
            self._json.remove(address)
            address = address[:-1]
            if self._json.value(address):
                return
            if _key(address) in once_empty:
                self._json.set_source(address, once_empty[_key(address)])
                return
        self._discarded = True


def _key(address: Address) -> str:
    return ".".join(map(str, address))


def _is_blank(text: str) -> bool:
    return not text.removeprefix("\ufeff").strip()


def _checked_text(name: str, content: bytes, form: type[SettingsFile]) -> str:
    try:
        text = content.decode()
        if _is_blank(text):
            return "{}\n"
        bare = without_comments(text) if form.allows_comments else text
        match value := shallow(json.loads, bare.removeprefix("\ufeff")):
            case {"hooks": {**events}}:
                value["hooks"] = {k: v for k, v in events.items() if k not in form.not_events}
        msgspec.convert(value, _Shape)
    except TooLargeError as error:
        raise error.in_file(name) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        problem = Problem(name, line, "this is not UTF-8 text.", "save the file as UTF-8.")
    except json.JSONDecodeError as error:
        barred = "" if form.allows_comments else "no comments and "
        fix = f"correct it. JSON allows {barred}no comma before a closing bracket."
        problem = Problem(name, error.lineno, f"this is not valid JSON: {error.msg}.", fix)
    except msgspec.ValidationError as error:
        line = text.count("\n", 0, max(text.find('"hooks"'), 0)) + 1
        fix = 'use the form {"hooks": {"<Event>": [{"hooks": [{...}]}]}}.'
        problem = Problem(name, line, f"these are not hook settings: {error}.", fix)
    else:
        return text
    raise InputError(str(problem))
