"""A copy of a file with its dynamic forms spelled plainly, so that a server can answer."""

from collections import defaultdict

from msgspec import Struct
from tree_sitter import Node

from coherence.code.model import Mention


class _Edit(Struct, frozen=True):
    start: int
    end: int
    text: bytes
    probe: tuple[int, int] | None  # A mention's offset, and where in the text to ask about it.


class Rewrite:
    def __init__(self, text: bytes) -> None:
        self._original = text
        self._edits: list[_Edit] = []
        self._placed: list[tuple[_Edit, int]] = []
        self._probes: dict[int, list[int]] = defaultdict(list)

    def __bool__(self) -> bool:
        return bool(self._edits)

    def replace(self, start: int, end: int, text: str) -> None:
        self._add(_Edit(start, end, text.encode(), None))

    def wrap(self, node: Node, before: str, after: str = "") -> None:
        if _Edit(node.start_byte, node.start_byte, before.encode(), None) not in self._edits:
            self.replace(node.start_byte, node.start_byte, before)
            self.replace(node.end_byte, node.end_byte, after)

    def probe(self, mention: Mention, at: int, before: str, name: str, after: str = "") -> None:
        """Inserts text, and has the mention asked about at its `name`."""
        text = (before + name + after).encode()
        self._add(_Edit(at, at, text, (mention.offset, len(before.encode()))))

    def probe_member(self, mention: Mention, receiver: Node) -> None:
        if any(edit.probe and edit.probe[0] == mention.offset for edit in self._edits):
            return
        self._edits.append(_Edit(receiver.start_byte, receiver.start_byte, b"(", None))
        self.probe(mention, receiver.end_byte, ").", mention.word)

    def render(self) -> bytes:
        pieces, taken, size = [], 0, 0
        for edit in sorted(self._edits, key=lambda edit: (edit.start, edit.end)):
            if edit.start < taken:
                continue  # Within text that another edit replaced.
            size += edit.start - taken
            pieces += [self._original[taken : edit.start], edit.text]
            self._placed.append((edit, size))
            if edit.probe:
                self._probes[edit.probe[0]].append(size + edit.probe[1])
            size += len(edit.text)
            taken = edit.end
        return b"".join([*pieces, self._original[taken:]])

    def offsets(self, mention: Mention) -> list[int]:
        """Where to ask about a mention in the rendered text."""
        probes = self._probes.get(mention.offset, [])
        return probes if probes and mention.masked else [*probes, self.forward(mention.offset)]

    def forward(self, offset: int) -> int:
        moved = offset
        for edit, at in self._placed:
            if edit.end <= offset:
                moved = at + len(edit.text) + offset - edit.end
            elif edit.start <= offset:
                return at
        return moved

    def back(self, offset: int) -> int | None:
        """The offset in the original, or None within inserted text."""
        moved = offset
        for edit, at in self._placed:
            if at + len(edit.text) <= offset:
                moved = edit.end + offset - at - len(edit.text)
            elif at <= offset:
                return None
        return moved

    def _add(self, edit: _Edit) -> None:
        if edit.start == edit.end or edit not in self._edits:
            self._edits.append(edit)
