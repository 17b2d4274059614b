"""Which files an edit may declare, and under which scope."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from coherence.edits.app.model import App, Role
from coherence.edits.model import Edit, Scope
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.workspace.listing import FOREIGN_FOLDERS

_VENDOR = FOREIGN_FOLDERS | {".next", ".turbo", "bower_components"}
_TEXTS = (".json", ".yaml", ".yml", ".po")  # A component's words are often kept apart from it.


class Target(NamedTuple):
    name: str
    file: str


def find_target(app: App, given: str, scope: Scope) -> Target:
    name = given.strip().removeprefix("@")
    is_token = name.startswith("--")
    if is_token:
        found = [Target(token.name, token.file) for token in app.tokens if token.name == name]
    else:
        found = [
            Target(each.name, each.file)
            for each in app.components
            if name in (each.name, *each.parts) or name.upper() == each.id
        ]
    if not found:
        known = [*(token.name for token in app.tokens), *(each.name for each in app.components)]
        advice = suggest(name, known, "`coherence edit inventory` lists them.")
        raise InputError(f"No component or token is {quoted(given)}. {advice}")
    if not is_token and len(files := sorted({target.file for target in found})) > 1:
        raise InputError(
            f"{quoted(given)} is in {one_line(', '.join(files))}. Give its ID, or no target."
        )
    fitting = ("tokens",) if is_token else ("component", "variant")
    if scope not in fitting:
        raise InputError(f"The target {quoted(given)} needs the scope {' or '.join(fitting)}.")
    return found[0]


def checked_paths(root: Path, paths: Iterable[str]) -> tuple[str, ...]:
    """Each once. They are known to be in the project."""
    for path in paths:
        file = root / path
        if not _VENDOR.isdisjoint(path.split("/")):
            raise InputError(f"{quoted(path)} is installed or generated. Change its source.")
        if Path(os.path.realpath(file)) != file:
            raise InputError(f"{quoted(path)} is a link, or lies behind one. Name the real file.")
        if file.is_dir():
            raise InputError(f"{quoted(path)} is a folder. Name each file.")
    return tuple(dict.fromkeys(paths))


def check_scope(app: App, edit: Edit) -> None:
    """Raises with every file that the scope does not cover."""
    if not edit.declared:
        raise InputError("Declare at least one file with --modify or --create, or give a --target.")
    if faults := list(_beyond_scope(app, edit)):
        lines = [f"  {one_line(path)}: {why}" for path, why in faults]
        advice = "Make a separate edit for each scope. If they only work together, begin one edit "
        advice += "with the scope new-component, which covers any file."
        raise InputError("\n".join([f"The scope {edit.scope} does not cover:", *lines, advice]))


def _beyond_scope(app: App, edit: Edit) -> Iterator[tuple[str, str]]:
    for path in edit.declared:
        role = app.roles.get(path, "other")
        if why := _why_beyond(edit, path, "other" if is_local_style(path) else role, app.imports):
            yield path, why


def _why_beyond(edit: Edit, path: str, role: Role, reached: Collection[str]) -> str:
    is_modified = path in edit.modify
    if role == "generated":
        return "it is generated. `coherence edit ds-sync` keeps it current"
    match edit.scope:
        case "tokens" if role != "stylesheet" and not is_local_style(path):
            return "it is no stylesheet and no Tailwind config"
        case "design-system" if role != "preview":
            return "it is no preview (`<name>.preview.tsx`)"
        case "page" if is_modified and role == "component":
            return "it is a component, which takes the scope component or variant"
        case "page" if is_modified and role == "stylesheet":
            return "it is a global stylesheet, which takes the scope tokens"
        case "component" | "variant" if is_modified and edit.target_file:
            others: Sequence[Role] = ("page", "layout") if edit.scope == "variant" else ()
            is_text = path.endswith(_TEXTS) and path in reached
            if not (_belongs_to(path, edit.target_file) or role in others or is_text):
                return f"it is not the file of {quoted(edit.target)}" + ", or a page" * bool(others)
    return ""


def is_local_style(path: str) -> bool:
    return ".module." in path.rpartition("/")[2]


def _belongs_to(path: str, component: str) -> bool:
    """Its own file, or the preview or CSS module beside it."""
    stem = os.path.splitext(component)[0]
    return path == component or path.startswith((f"{stem}.preview.", f"{stem}.module."))
