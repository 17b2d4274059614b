"""Several changes to specs, of which all are made or none."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from coherence.adoption.scaffold import ROOT_INTENT, Bullet, add_to_spec, scaffold_component
from coherence.code.languages import declared_names
from coherence.model.problems import InputError, Problem
from coherence.spec.handlers import Sources, entrance_problems
from coherence.spec.load import load_specs
from coherence.spec.outline import load_outline
from coherence.workspace.atomic import replace_file
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files

_VALUE = re.compile(rb"([^:]*:(?:\*\*|`)?)[ \t]*(?:(?i:`?none`?\.?)(?=\s*$))?(.*)", re.DOTALL)


class Edit(Struct, frozen=True, omit_defaults=True):
    """A new bullet, or else one `key: value` line for the bullet named `under`."""

    file: str
    section: str
    text: str
    under: str = ""


def apply(root: Path, edits: Sequence[Edit]) -> None:
    """Undoes them and raises if they leave a spec with a problem that it did not have."""
    known = Counter((problem.file, problem.message) for problem in _problems(root))
    paths = {root / edit.file for edit in edits}
    before = {path: path.read_bytes() if path.exists() else None for path in paths}
    try:
        for edit in edits:
            _make(root, edit)
        for problem in _problems(root):
            known[problem.file, problem.message] -= 1
            if known[problem.file, problem.message] < 0:
                raise InputError(f"Nothing was written. {problem.message} {problem.fix}")
    except BaseException:
        for path, content in before.items():
            if content is None:
                path.unlink(missing_ok=True)
            else:
                replace_file(path, content)
        raise


def _make(root: Path, edit: Edit) -> None:
    if not (root / edit.file).exists():
        scaffold_component(root, edit.file.rpartition("/")[0] or ".", ROOT_INTENT)
    if edit.under:
        _set_key(root, edit)
    else:
        add_to_spec(root, Bullet(edit.file, edit.text, []), edit.section)


def _set_key(root: Path, edit: Edit) -> None:
    """`entrances:` is a list, which gains an item. Any other key's line is replaced."""
    outline = load_outline(root, edit.file)
    bullets = outline.bullets(edit.section) if outline else []
    bullet = next((each for each in bullets if each.head.key == edit.under), None)
    if bullet is None or not bullet.lines:
        raise InputError(f"Nothing was written: {edit.file} has changed. Try again.")
    lines = (root / edit.file).read_bytes().splitlines(keepends=True)
    if not lines[-1].endswith((b"\n", b"\r")):
        lines[-1] += lines[0][len(lines[0].rstrip(b"\r\n")) :]
    key, _, value = edit.text.strip().partition(": ")
    written = next((line for line in bullet.lines if line.key == key), None)
    # Only an invariant's values run over several lines, so there a key goes before the last.
    at = (written or bullet.lines[-1]).number - 1
    model = lines[at]
    indent, ending = model[: -len(model.lstrip())], model[len(model.rstrip(b"\r\n")) :]
    line = indent + edit.text.strip().encode() + ending
    if written is None:
        lines.insert(at + (edit.section == "entrances"), line)
    elif key == "entrances" and (found := _VALUE.fullmatch(model)):
        is_alone = written.value.strip("`.").lower() == "none"
        lines[at] = b"%s %s%s%s" % (found[1], value.encode(), b"" if is_alone else b", ", found[2])
    else:
        lines[at] = line
    replace_file(root / edit.file, b"".join(lines))


def _problems(root: Path) -> list[Problem]:
    config, _ = load_config(root)
    files = list_files(root, Exclusions(root, config.ignore))
    specs = load_specs(root, config, files)
    return [*specs.problems, *entrance_problems(specs, Sources(root, files, declared_names))]
