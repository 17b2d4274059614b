"""Adds a folder to the registry."""

from pathlib import Path

from coherence.hosts.splice import JsonText
from coherence.model.problems import InputError
from coherence.workspace.atomic import replace_file
from coherence.workspace.config import load_config
from coherence.workspace.registry import tidy, why_not_adoptable
from coherence.workspace.root import CONFIG_NAME


def adopt_folder(top: Path, folder: str) -> str:
    """Returns the folder as it is listed."""
    replace_file(top / CONFIG_NAME, registry_with(top, folder))
    return tidy(folder)


def registry_with(top: Path, folder: str) -> bytes:
    """The rest of the config stays byte for byte."""
    config, problems = load_config(top)
    if problems:
        raise InputError(f"Nothing was adopted. Mend this first:\n{problems[0]}")
    if fault := why_not_adoptable(top, folder := tidy(folder), config.projects):
        raise InputError(f"{fault} Nothing was adopted.")
    document = JsonText.of_file(top / CONFIG_NAME, '{\n  "projects": []\n}\n')
    [key] = document.spelled(("projects",))
    if key not in document.value():
        raise InputError(
            f"{CONFIG_NAME} makes the whole repository one project. To adopt folders one by one "
            'instead, add "projects": [] to it.'
        )
    document.append((key,), folder)
    return document.text.encode()
