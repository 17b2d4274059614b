"""Shows the state databases that were damaged and set aside."""

from collections.abc import Iterator
from pathlib import Path

from coherence.doctor.symptoms import Symptom
from coherence.workspace.folders import state_folder
from coherence.workspace.state_damage import kept_aside


def examine_state(root: Path) -> Iterator[Symptom]:
    for folder in kept_aside(state_folder(root)):
        fix = "read `coherence docs recovery`, then delete that folder."
        yield Symptom("project", "warning", f"A damaged local state is kept in {folder}.", fix)
