"""What must hold of each reader on any text. The property tests and `make fuzz` share it."""

import os
from pathlib import Path

from coherence.edits.app.css import read_markup, read_stylesheet, statements, without_comments
from coherence.hosts.patch import read_patch
from coherence.model.quoting import visible
from coherence.practices.load import load_practices
from coherence.shell.script import parse
from coherence.spec.load import load_specs
from coherence.workspace.config import Config

SPEC, PRACTICE = "App.spec.md", "App.practice.md"
FILES = (SPEC, PRACTICE, "app/store.py")


def specs_of(content: bytes, folder: Path):
    (folder / SPEC).write_bytes(content)
    return load_specs(folder, Config(), FILES)


def practices_of(content: bytes, folder: Path):
    specs = specs_of(b"# App\n\nSells.\n", folder)
    (folder / PRACTICE).write_bytes(content)
    return load_practices(folder, specs, FILES)


def check_spec(content: bytes, folder: Path):
    specs = specs_of(content, folder)
    _check_problems(specs.problems, SPEC, content)
    assert all(each.line in _lines(content) for each in (*specs.invariants, *specs.entrances))


def check_practice(content: bytes, folder: Path):
    practices = practices_of(content, folder)
    _check_problems(practices.problems, PRACTICE, content)
    assert len({each.id for each in practices.own}) == len(practices.own)


def check_shell(content: bytes, folder: Path):
    script = parse("rm first\n" + content.decode(errors="replace"), "/p")
    assert script.commands[0].argv == ("rm", "first") and script.names("/p/first")
    for access in (*script.reads, *script.writes, *script.deletes):
        assert os.path.isabs(access.path) and "\0" not in access.path


def check_patch(content: bytes, folder: Path):
    """The file that is patched comes first, up to a line of `====`."""
    present, _, body = content.decode(errors="replace").rpartition("\n====\n")
    edits = read_patch(f"*** Begin Patch\n{body}\n*** End Patch", "/p")
    assert len({edit.path for edit in edits}) == len(edits)
    for edit in edits:
        assert os.path.isabs(edit.path) and "\0" not in edit.path
        assert edit.propose(present) == edit.propose(present)


def check_css(content: bytes, folder: Path):
    text = content.decode(errors="replace")
    lines = (code := without_comments(text)).split("\n")
    assert (len(code), code.count("\n")) == (len(text), text.count("\n"))
    assert all(code.startswith(each.text, each.offset) for each in statements(text))
    for each in read_stylesheet(text).properties:
        assert "--" in lines[each.line - 1]
    read_markup(text)


def _check_problems(problems, file, content):
    for problem in problems:
        assert problem.file == file and problem.line in _lines(content), problem
        said = problem.message + problem.fix
        assert problem.message and problem.fix and visible(said) == said, problem


def _lines(content):
    return range(1, len(content.splitlines()) + 2)
