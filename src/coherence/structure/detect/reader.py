"""What the readers of each language share. `code` parses; these follow what values are made of."""

from tree_sitter import Node

from coherence.code.document import Document
from coherence.structure.detect import outline as o


class Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.module = o.Module(document.path, end_line=document.line_of(len(document.text) - 1))

    def _spelled(self, node: Node, field: str) -> str:
        return self._document.source(node.child_by_field_name(field))

    def _lines(self, node: Node) -> tuple[int, int]:
        return self._document.line_of(node.start_byte), self._document.line_of(node.end_byte - 1)
