"""Reads a `.codehere/` folder. Nothing is written here, so a fault in it stops the whole import."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyjson5

from coherence.memory.files import check_within, read_text
from coherence.memory.skills import FILE, read_skill
from coherence.model.problems import InputError
from coherence.model.quoting import one_line
from coherence.model.secrets import find_secrets

FOLDER = ".codehere"
_BRIEFINGS = ("agents.md", "context.md")
_HANDOVERS = ("memory/working/session.md", "handover.md")
_LESSONS, _PREFERENCES = "memory/semantic/lessons.jsonl", "memory/personal/preferences.json"
_PROMPTS = "prompts.md"
_TEXT_KEYS = ("lesson", "claim", "text", "content", "summary", "message")
_PATH_KEYS = ("about", "path", "paths", "file", "files")
_WITHDRAWN = ("rejected", "retracted", "superseded")
_FENCE_OR_HEADING = re.compile(r"(?m)^ *(```|~~~)(?s:.*?)^ *\1|^ {0,3}##[ \t]+(.+)$")


class OldLesson(NamedTuple):
    text: str
    about: tuple[str, ...]


class Contents(NamedTuple):
    briefing: str
    handover: str
    lessons: list[OldLesson]
    preferences: list[str]
    skills: dict[str, dict[str, Path | str]]  # By name, then by path: a file to copy, or a text.
    protocols: list[str]  # Files of rules that cannot be carried over.
    unread: list[str]


def read_folder(root: Path) -> Contents:
    folder = root / FOLDER
    if not folder.is_dir():
        raise InputError(
            f"There is no {FOLDER} folder in {root}. Run this in the project that has it."
        )
    found = sorted(path for path in folder.rglob("*") if path.is_file() or path.is_symlink())
    files = {path.relative_to(folder).as_posix().lower(): path for path in found}
    taken: set[Path] = set()

    def take(*names: str) -> str:
        present = [files[name] for name in names if name in files]
        taken.update(present)
        return "\n\n".join(filter(None, dict.fromkeys(_checked(path, root) for path in present)))

    briefing, handover = take(*_BRIEFINGS), take(*_HANDOVERS)
    lessons, preferences = list(_lessons(take(_LESSONS))), _preferences(take(_PREFERENCES))
    skills: dict[str, dict[str, Path | str]] = {n: {FILE: t} for n, t in _prompts(take(_PROMPTS))}
    for name, file in files.items():
        if re.fullmatch(r"skills/[^/]+/skill\.md", name):
            read_skill(file, root)
            within = [path for path in found if path.is_relative_to(file.parent) and path.is_file()]
            taken.update(within)
            for path in within:
                check_within(path, root)
                _refuse_secrets(path.read_text(errors="replace"), path, root)
            skills[file.parent.name] = {
                FILE if path == file else path.relative_to(file.parent).as_posix(): path
                for path in within
            }
    rest = [p.relative_to(root).as_posix() for p in found if p not in taken and p.name[0] != "."]
    protocols = [path for path in rest if path.lower().startswith(f"{FOLDER}/protocols/")]
    unread = [path for path in rest if path not in protocols]
    return Contents(briefing, handover, lessons, preferences, skills, protocols, unread)


def _checked(path: Path, root: Path) -> str:
    _refuse_secrets(text := read_text(path, root), path, root)
    return text


def _refuse_secrets(text: str, path: Path, root: Path) -> None:
    if secrets := find_secrets(text):
        shown = one_line(str(path.relative_to(root)))
        raise InputError(f"{shown} holds a secret ({secrets[0].kind}). Take it out first.")


def _lessons(text: str) -> Iterator[OldLesson]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"{FOLDER}/{_LESSONS}:{number}"
        value = _parsed(line, place)
        fields = (
            {k.lower(): v for k, v in value.items()}
            if isinstance(value, dict)
            else {"lesson": value}
        )
        said = [
            found
            for key in _TEXT_KEYS
            if isinstance(found := fields.get(key), str) and found.strip()
        ]
        if not said:
            raise InputError(
                f'{place} has no lesson. Write it as {{"lesson": "<text>"}}, or delete it.'
            )
        if str(fields.get("status")).strip().lower() not in _WITHDRAWN:
            named = (fields.get(key) for key in _PATH_KEYS)
            paths = (p for each in named for p in (each if isinstance(each, list) else [each]))
            about = (path.strip() for path in paths if isinstance(path, str) and path.strip())
            yield OldLesson(said[0].strip(), tuple(dict.fromkeys(about)))


def _preferences(text: str) -> list[str]:
    return list(_flattened(_parsed(text, f"{FOLDER}/{_PREFERENCES}"), ())) if text else []


def _flattened(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(inner, (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _flattened(inner, keys)
    elif value is not None and str(value).strip():
        said = value if isinstance(value, str) else pyjson5.encode(value)
        yield f"{'.'.join(keys)}: {said}" if keys else said


def _parsed(text: str, place: str) -> Any:
    try:
        return pyjson5.decode(text)
    except pyjson5.Json5Exception as error:
        raise InputError(
            f"{place} is not JSON: {one_line(str(error.message))}. Correct it."
        ) from error


def _prompts(text: str) -> Iterator[tuple[str, str]]:
    """Each `##` section is a skill. So is any text before the first, other than a title."""
    headings = [found for found in _FENCE_OR_HEADING.finditer(text) if found[2]]
    starts = [0, *(found.end() for found in headings)]
    ends = [*(found.start() for found in headings), len(text)]
    titles = ["prompts", *(found[2].strip(" \t#") for found in headings)]
    names: set[str] = set()
    for title, start, end in zip(titles, starts, ends, strict=True):
        body = text[start:end].strip()
        if re.sub(r"\A# .*", "", body).strip():
            name = stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:60] or "prompt"
            name = f"{stem}-{len(names) + 1}" if name in names else name
            names.add(name)
            yield name, f"---\nname: {name}\ndescription: {pyjson5.encode(title)}\n---\n\n{body}\n"
