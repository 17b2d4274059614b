"""Reads an `apply_patch` envelope as the edits that it proposes."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from coherence.hosts.hunks import apply_hunks
from coherence.hosts.wire import absolute
from coherence.model.events import FileEdit

_ADD, _UPDATE, _DELETE = "*** Add File: ", "*** Update File: ", "*** Delete File: "
_MOVE = "*** Move to: "

_Propose = Callable[[str], str | None]


class _Section(Struct):
    header: str
    path: str
    moved_to: str | None = None
    body: list[str] = []


class _Updated(Struct, frozen=True, eq=False):
    start: _Propose
    bodies: tuple[list[str], ...] = ()

    def __call__(self, present: str) -> str | None:
        text = self.start(present)
        for body in self.bodies:
            text = None if text is None else apply_hunks(body, text)
        return text


def read_patch(patch: str, cwd: str) -> tuple[FileEdit, ...]:
    """One edit per path. A move is the deletion of one path and the writing of another."""
    edits: dict[str, FileEdit] = {}
    for section in _sections(patch, cwd):
        if section.header == _UPDATE:
            _update(edits, section)
        else:
            propose = partial(_added, section.body) if section.header == _ADD else _deleted
            edits[section.path] = FileEdit(section.path, propose, replaces=section.header == _ADD)
    return tuple(edits.values())


def _sections(patch: str, cwd: str) -> list[_Section]:
    sections: list[_Section] = []
    for line in _envelope_lines(patch):
        # Within an update, an indented header is a line of context.
        in_update = sections and sections[-1].header == _UPDATE
        marker = line.rstrip() if in_update else line.strip()
        header = next((h for h in (_ADD, _UPDATE, _DELETE) if marker.startswith(h)), None)
        if header:
            sections.append(_Section(header, absolute(marker.removeprefix(header), cwd)))
        elif in_update and marker.startswith(_MOVE):
            sections[-1].moved_to = absolute(marker.removeprefix(_MOVE), cwd)
        elif sections:
            sections[-1].body.append(line)
    return sections


def _envelope_lines(patch: str) -> Iterator[str]:
    lines = patch.replace("\r\n", "\n").split("\n")
    ends = [number for number, line in enumerate(lines) if line.strip() == "*** End Patch"]
    yield from lines[: ends[-1]] if ends else ()


def _update(edits: dict[str, FileEdit], section: _Section) -> None:
    """A section sees what earlier sections of the same patch did to its file."""
    earlier = edits.get(section.path, FileEdit(section.path, _unchanged))
    before = earlier.propose if isinstance(earlier.propose, _Updated) else _Updated(earlier.propose)
    propose = _Updated(before.start, (*before.bodies, section.body))
    target, source = section.moved_to or section.path, earlier.moved_from or section.path
    edits[section.path] = FileEdit(section.path, _deleted)
    moved_from = source if source != target else None
    edits[target] = FileEdit(target, propose, moved_from, earlier.replaces or bool(moved_from))


def _added(body: list[str], present: str) -> str:
    return "".join(line[1:] + "\n" for line in body if line.startswith("+"))


def _deleted(present: str) -> None:
    return None


def _unchanged(present: str) -> str:
    return present
