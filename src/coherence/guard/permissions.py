"""What a person has let through: one call once, or a kind of call for the project."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from coherence.guard.model import Objection
from coherence.hosts.splice import JsonText
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import quoted
from coherence.model.weakenings import weakening_id
from coherence.workspace.atomic import replace_file
from coherence.workspace.base import at_commit, resolve_base
from coherence.workspace.config import Config, Permission, load_config
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.settings_file import SettingsFile
from coherence.workspace.state import State, read_state

PASS_SECONDS = 3600


def call_id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:8]


def note_denial(state: State, id: str, shown: str) -> None:
    """So that the person who lets it through sees what it is."""
    with state.transaction() as db:
        db.execute("INSERT OR IGNORE INTO passes VALUES (?, ?, 0, ?)", (id, shown, time.time()))


def denied_call(root: Path, id: str) -> str | None:
    rows = read_state(root, "SELECT shown FROM passes WHERE id = ?", id)
    return rows[0][0] if rows else None


def grant_pass(state: State, id: str) -> None:
    with state.transaction() as db:
        db.execute("UPDATE passes SET granted = 1, at = ? WHERE id = ?", (time.time(), id))


def use_pass(state: State, id: str) -> bool:
    with state.transaction() as db:
        query = "DELETE FROM passes WHERE id = ? AND granted AND at > ?"
        return db.execute(query, (id, time.time() - PASS_SECONDS)).rowcount > 0


def covering(root: Path, config: Config, objection: Objection) -> Permission | None:
    fitting = (
        each for each in config.guard.allow if _lets(each, objection.subject, objection.rule.id)
    )
    return next((each for each in fitting if is_in_force(root, each)), None)


def is_in_force(root: Path, permission: Permission) -> bool:
    """An agent can edit the config, so it must be confirmed here or be part of the base."""
    if read_state(root, "SELECT 1 FROM confirmed WHERE weakening = ?", id_of(permission)):
        return True
    with suppress(UnavailableError):
        text = at_commit(root, resolve_base(root).commit).read(CONFIG_NAME) or b""
        config = SettingsFile(root, CONFIG_NAME).read(Config, text.decode("utf-8-sig", "replace"))
        return any(includes(each, permission) for each in config.guard.allow)
    return False


def add(root: Path, permission: Permission) -> None:
    """It is in force once it is approved, as any weakening is."""

    def change(document: JsonText, guard: str, allow: str) -> None:
        entry = msgspec.to_builtins(permission)
        if document.has((guard, allow)):
            document.append((guard, allow), entry)
        else:
            document.put((guard, allow), [entry])

    if id_of(permission) not in map(id_of, load_config(root)[0].guard.allow):
        _edit_config(root, change)


def remove(root: Path, state: State, index: int, permission: Permission) -> None:
    _edit_config(root, lambda document, guard, allow: document.remove((guard, allow, index)))
    with state.transaction() as db:
        db.execute("DELETE FROM confirmed WHERE weakening = ?", (id_of(permission),))


def includes(wide: Permission, narrow: Permission) -> bool:
    """Whether the one lets through all that the other does. A pattern stands for its matches."""
    is_named = narrow.command or narrow.rule
    return not is_named or _lets(wide, " ".join(narrow.command.split()) or "*", narrow.rule or "*")


def id_of(permission: Permission) -> str:
    """That of the weakening which adding it is, so that a person confirms it only once."""
    return weakening_id("exception", permission.command.split(), permission.rule)


def described(permission: Permission) -> str:
    what = quoted(permission.command) if permission.command else "anything"
    return f"{what} against the rule {quoted(permission.rule)}" if permission.rule else what


def _lets(permission: Permission, subject: str, rule: str) -> bool:
    """Only `*` is special, since commands are full of brackets."""
    pattern = (permission.command or "*").replace("[", "[[]").replace("?", "[?]")
    is_named = bool(permission.command or permission.rule)
    is_rule = fnmatchcase(rule, permission.rule or "*")
    return is_named and is_rule and fnmatchcase(subject, " ".join(pattern.split()))


def _edit_config(root: Path, change: Callable[[JsonText, str, str], None]) -> None:
    if problems := load_config(root)[1]:
        raise InputError(f"Nothing was changed. Mend this first:\n{problems[0]}")
    path = root / CONFIG_NAME
    document = JsonText.of_file(path)
    change(document, *map(str, document.spelled(("guard", "allow"))))
    replace_file(path, document.text.encode())
