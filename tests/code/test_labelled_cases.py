"""The model-labelled forms in `cases/bypass`, each of which some language server misses."""

import json
import shutil
from pathlib import Path

import pytest
from support.rules import check, places, spec

CASES = Path(__file__).parent.parent / "cases/bypass"


@pytest.mark.parametrize(
    ("language", "door", "possible", "unseen"),
    [
        ("python", "door.py", {"untyped_param", "untyped_factory"}, set()),
        ("typescript", "door.ts", {"any_param"}, {"structural_param"}),
    ],
)
def test_labelled_sites(project, language, door, possible, unseen):
    shutil.copytree(CASES / language, project.root, dirs_exist_ok=True)
    labels = json.loads(project.read("labels.json"))
    targets = labels["targets"]
    rules = [(f"{name} in {target['file']}", door) for name, target in targets.items()]
    entries = dict(
        zip(targets, check(project.write({"App.spec.md": spec(*rules), door: ""})), strict=True)
    )

    def ruling(label):
        entry, place = entries[label["target"]], f"{label['file']}:{label['line']}"
        if place in places(entry.bypasses):
            return "confirmed"
        return "possible" if place in places(entry.possible) else "clear"

    def expected(label):
        if not label["bypass"] or label["form"] in unseen:
            return "clear"
        return "possible" if label["form"] in possible else "confirmed"

    forms = {label["form"]: label for label in labels["labels"]}
    assert {f: ruling(it) for f, it in forms.items()} == {
        f: expected(it) for f, it in forms.items()
    }
    assert {entry.refutation for entry in entries.values()} == {"automatic"}
