"""What must be true of every source file, where no chokepoint can say so."""

import ast
from functools import cache
from graphlib import CycleError, TopologicalSorter
from hashlib import sha256

import pytest
from support.layers import CHECKOUT, SOURCE

from coherence.workspace.migrations import MIGRATIONS

RELEASED_MIGRATIONS = 18, "a26434ff0f9d87f0"  # How many, and their digest.
WAYS_IN = {"click": ("cli/", "mcp/"), "starlette": ("scope/",), "uvicorn": ("scope/",)}


@cache
def sources():
    """The nodes of each file, by its path in the package."""
    top = CHECKOUT / SOURCE
    return {
        path.relative_to(top).as_posix(): list(ast.walk(ast.parse(path.read_bytes())))
        for path in top.rglob("*.py")
    }


@cache
def modules():
    """Each file, by its dotted name."""
    names = {file: f"coherence/{file}".removesuffix(".py").replace("/", ".") for file in sources()}
    return {name.removesuffix(".__init__"): file for file, name in names.items()}


@cache
def imports(file):
    """Dotted names, also those in a function or under TYPE_CHECKING."""
    found = set()
    for node in sources()[file]:
        if isinstance(node, ast.Import):
            found |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{each.name}" for each in node.names)
            found |= {name if name in modules() else node.module for name in inner}
    return found


def test_no_module_imports_itself_by_any_way():
    files = modules()
    graph = {file: {files[n] for n in imports(file) if n in files} - {file} for file in sources()}

    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(f"{' <- '.join(error.args[1])}. Move what they share to a module of its own.")


def test_only_the_ways_in_know_the_terminal_or_http():
    strays = [
        f"{file} imports {library}"
        for file in sources()
        for library, folders in WAYS_IN.items()
        if library in {name.partition(".")[0] for name in imports(file)}
        and not file.startswith(folders)
    ]

    assert not strays, "Return a value, and let `cli` or `scope` show it."


def test_only_one_module_starts_git():
    starters = {"subprocess", "coherence.workspace.processes"}
    found = {
        file
        for file, nodes in sources().items()
        for node in nodes
        if isinstance(node, ast.List | ast.Tuple) and imports(file) & starters
        if [getattr(first, "value", None) for first in node.elts[:1]] == ["git"]
    }

    assert found == {"workspace/git.py"}, "Call `git` in workspace/git.py."


def test_no_file_of_the_users_is_written_in_place():
    listed = (CHECKOUT / "tests/governance/scratch_writers.txt").read_text().splitlines()
    excused = tuple(line.partition(":")[0] for line in listed if line)
    found = {
        file
        for file, nodes in sources().items()
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr in ("write_text", "write_bytes")
    }

    assert not {file for file in found if not file.startswith(excused)}, (
        "Call `replace_file` in workspace/atomic.py. If the file is only ever a scratch file, "
        "list its writer in tests/governance/scratch_writers.txt."
    )


def test_released_migrations_are_as_they_were():
    count, digest = RELEASED_MIGRATIONS
    words = " ".join(MIGRATIONS[:count]).split()

    assert sha256(" ".join(words).encode()).hexdigest()[:16] == digest, "Append a step instead."
