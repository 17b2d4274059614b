"""Prompt templates, as `SKILL.md` folders."""

import re
from pathlib import Path

import yaml
from msgspec import Struct

from coherence.memory.files import read_text
from coherence.model.limits import TooLargeError
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.workspace.bounded import bounded_yaml
from coherence.workspace.folders import config_folder
from coherence.workspace.registry import top_of

FOLDER, FILE = ".agents/skills", "SKILL.md"
_PROMPT = "$ARGUMENTS"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^[ \t]*---[ \t]*$", re.DOTALL | re.MULTILINE)


class Skill(Struct, frozen=True):
    name: str
    description: str
    template: str
    file: str  # Absolute. The files that the template names lie beside it.

    def applied_to(self, prompt: str) -> str:
        if _PROMPT in self.template:
            return self.template.replace(_PROMPT, prompt)
        return f"{self.template}\n\n{prompt}".strip()


def find_skill(root: Path, name: str) -> Skill:
    """Raises InputError, with the nearest name, if there is none."""
    files = _files(root)
    if (key := name.strip().casefold()) not in files:
        hint = suggest(name, list(files), f"Write it as {FOLDER}/<name>/{FILE}.")
        raise InputError(f"No skill is named {quoted(name)}. {hint}")
    return read_skill(*files[key])


def all_skills(root: Path) -> list[Skill]:
    return [read_skill(*place) for _, place in sorted(_files(root).items())]


def read_skill(file: Path, within: Path | None) -> Skill:
    text, fields = read_text(file, within), None
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        try:
            fields = yaml.load(bounded_yaml(front[1].expandtabs()), yaml.BaseLoader)  # Only texts.
        except TooLargeError as error:
            raise error.in_file(one_line(str(file))) from None
        except yaml.YAMLError as error:
            raise InputError(
                f"{one_line(str(file))}: the front matter is not YAML: {one_line(str(error))}. "
                "Put quotes around a value that holds a colon."
            ) from error
    if not text.strip():
        raise InputError(f"{one_line(str(file))} has no template. Write it below the front matter.")
    description = fields.get("description", "") if isinstance(fields, dict) else ""
    return Skill(file.parent.name, str(description).strip(), text.strip(), str(file))


def _files(root: Path) -> dict[str, tuple[Path, Path | None]]:
    """By name: the file, and the folder that it may not leave. The project's hide the person's."""
    top = top_of(root)
    shared = [(base / each, top) for base in (root, top) for each in (FOLDER, ".claude/skills")]
    found: dict[str, tuple[Path, Path | None]] = {}
    for folder, within in (*shared, (config_folder() / "skills", None)):
        for file in sorted(folder.glob("*/*")):
            if file.name.casefold() == FILE.casefold():
                found.setdefault(file.parent.name.casefold(), (file, within))
    return found
