"""Example URLs for dynamic routes."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from coherence.edits.app.roles import folder_of, inside
from coherence.model.problems import InputError
from coherence.workspace.settings_file import PATH_PATTERN, SettingsFile
from coherence.workspace.ui_settings import Ui

_NAME = ".coherent/preview-params.json"
Url = Annotated[str, Meta(pattern=PATH_PATTERN)]


def example_urls(root: Path, settings: Ui) -> dict[str, str]:
    """By route pattern. The config's win, then those in the application's folder."""
    found: dict[str, str] = {}
    for name in dict.fromkeys((_NAME, inside(folder_of(settings), _NAME))):
        file = SettingsFile(root, name)
        found |= file.read_table(Url)
        if file.problems:
            raise InputError("\n".join(map(str, file.problems)))
    return found | settings.examples
