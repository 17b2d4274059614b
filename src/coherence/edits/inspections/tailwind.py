"""Asks the project's own Tailwind which classes and variables it knows."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path

import msgspec

from coherence.edits.app.css import without_comments
from coherence.edits.app.model import App
from coherence.edits.app.roles import STYLES, is_tailwind_config
from coherence.edits.app.sources import text_of
from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted

_BRIDGE = Path(__file__).with_name("tailwind.mjs")
_ENTRY = re.compile(r"""@tailwind\s|@import\s+(?:url\()?["']tailwindcss""")
_ANSWER = "coherence-answer "
_SECONDS = 60


def entries(root: Path, app: App) -> list[str]:
    """The stylesheets that bring Tailwind in, directly or through another."""
    sheets = [path for path in app.imports if path.endswith(STYLES)]
    texts = {path: text_of(root, path).decode(errors="replace") for path in sheets}
    found = {path for path in sheets if _ENTRY.search(without_comments(texts[path]))}
    while more := {path for path in sheets if not found.isdisjoint(app.imports[path])} - found:
        found |= more
    return sorted(found)


def known(root: Path, app: App, sheets: list[str], names: Collection[str]) -> set[str]:
    """Those of the classes and `--variables` that give CSS. Raises UnavailableError."""
    from coherence.workspace.processes import run_tree

    configs = [path for path in app.roles if is_tailwind_config(path)]
    question = {
        "sheets": [str(root / path) for path in sheets],
        "configs": [str(root / path) for path in sorted(configs, key=len)],
        "names": sorted(names),
    }
    # Tailwind loads a config through jiti, which would cache it in node_modules.
    env = {**os.environ, "JITI_CACHE": "false", "JITI_FS_CACHE": "false"}
    done = run_tree(["node", str(_BRIDGE), json.dumps(question)], root / app.folder, _SECONDS, env)
    _, answered, answer = done.output.rpartition(_ANSWER)
    if done.status != 0 or not answered:
        raise UnavailableError(
            f"Tailwind could not check the classes: {quoted(done.output or 'it gave no answer')}. "
            "Install the application's packages, and see that its stylesheets build."
        )
    return msgspec.json.decode(answer.partition("\n")[0], type=set[str])
