"""Tells git what to commit under `.coherence/`, and how to merge it."""

from collections.abc import Callable
from pathlib import Path

from coherence.workspace.atomic import replace_file
from coherence.workspace.root import RECORDS_FOLDER

IGNORE_FILE = f"{RECORDS_FOLDER}/.gitignore"
_STORES = (b"journal", b"runs", b"work")
_IGNORE_THE_REST = b"/*"
_COMMITTED = (b".gitignore", b".gitattributes", *(store + b"/" for store in _STORES), b"hooks/")
_ATTRIBUTES = [
    store + rule
    for store in _STORES
    for rule in (b"/*.jsonl merge=union", b"/** linguist-generated=true")
]


def prepare_records_folder(root: Path) -> None:
    folder = root / RECORDS_FOLDER
    has_edits = (folder / "edits").is_dir()
    for path, content in (
        (folder / ".gitignore", amended_ignore_file(root, has_edits)),
        (attributes := folder / ".gitattributes", _amended(attributes, _with_attributes)),
    ):
        if content is not None:
            replace_file(path, content)


def amended_ignore_file(root: Path, has_edits: bool) -> bytes | None:
    """None if it is right as it is."""
    committed = (*_COMMITTED, b"edits/") if has_edits else _COMMITTED
    return _amended(root / IGNORE_FILE, lambda lines: _with_ignore_rules(lines, committed))


def _amended(path: Path, amend: Callable[[list[bytes]], list[bytes]]) -> bytes | None:
    content = path.read_bytes() if path.exists() else b""
    lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
    ending = b"\r\n" if b"\r\n" in content else b"\n"
    wanted = amend(lines)
    return b"".join(line + ending for line in wanted) if wanted != lines else None


def _with_ignore_rules(lines: list[bytes], committed: tuple[bytes, ...]) -> list[bytes]:
    """The last matching line wins, so ours go above the user's."""
    # agent-coherence writes `*`, which matches at every depth and would hide the records.
    # `/*` hides only what is directly in the folder, and that still covers its hook.secret.
    lines = [_IGNORE_THE_REST if line.strip() in (b"*", b"**", b"/*") else line for line in lines]
    if _IGNORE_THE_REST not in lines:
        lines.insert(0, _IGNORE_THE_REST)
    end = len(lines) - lines[::-1].index(_IGNORE_THE_REST)
    included = {line[1:].strip(b"/ ") for line in lines[end:] if line.startswith(b"!")}
    missing = [b"!/" + name for name in committed if name.rstrip(b"/") not in included]
    return lines[:end] + missing + lines[end:]


def _with_attributes(lines: list[bytes]) -> list[bytes]:
    present = {line.strip().removeprefix(b"/") for line in lines}
    return [rule for rule in _ATTRIBUTES if rule not in present] + lines
