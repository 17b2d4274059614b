"""What makes Aider skip the two settings that stand in for hooks."""

import os
from collections.abc import Iterator
from pathlib import Path

from coherence.doctor.symptoms import Symptom
from coherence.hosts.aider import AIDER
from coherence.hosts.aider_config import AiderConfig


def examine_aider(top: Path) -> Iterator[Symptom]:
    project = AiderConfig(top, AIDER.settings)
    files = [project]
    if "auto-lint" not in project.users_values():
        files.append(AiderConfig(Path.home(), AIDER.settings))
    for file in files:
        if switch := file.switched_off_by():
            message = f"{file.path} sets {switch}, so no edit is checked."
            yield Symptom(AIDER.name, "dead", message, "remove that setting.")
    names = [name for name in ("AIDER_LINT_CMD", "AIDER_LOAD") if os.environ.get(name)]
    if os.environ.get("AIDER_AUTO_LINT", "").lower() in ("false", "no", "off", "0"):
        names.append("AIDER_AUTO_LINT")
    for name in names:
        message = f"{name} is set, and outranks {AIDER.settings}."
        yield Symptom(AIDER.name, "dead", message, "unset it.")
