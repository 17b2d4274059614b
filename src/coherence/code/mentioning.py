"""Makes a mention at a place in a document, for any language."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from tree_sitter import Node

from coherence.code.document import Document, Lineage
from coherence.code.model import Kind, Mention


class Mentioning(NamedTuple):
    functions: Collection[str]  # The types of the nodes that have a scope of their own.
    enclosing: Callable[[Document, Lineage], tuple[str, str]]  # The owner and the symbol.

    def scope(self, lineage: Lineage) -> Node | None:
        return next((node for node in lineage if node.type in self.functions), None)

    def mention(
        self,
        document: Document,
        word: str,
        kind: Kind,
        lineage: Lineage,
        offset: int,
        **details: Any,
    ) -> Mention:
        owner, symbol = self.enclosing(document, lineage)
        return Mention(
            word=word,
            kind=kind,
            offset=offset,
            line=document.line_of(offset),
            owner=owner,
            symbol=symbol,
            top_level=self.scope(lineage) is None,
            **details,
        )
