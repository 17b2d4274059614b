"""How far beyond its own file an edit can change what names resolve to."""

from difflib import SequenceMatcher

from tree_sitter import Node

from coherence.code.document import Document, changed_span, parts
from coherence.code.sources import Source

# The top-level names whose meaning may differ. None: anything about the module may.
Names = frozenset[str] | None
_MOST_NAMES = 20


def changed_names(old: Source, new: Source) -> Names:
    language, before, after = new.language, old.document, new.document
    start, old_end, new_end = changed_span(old.text, new.text)
    body = language.sealed_body(after, start, new_end)
    if body is not None and body == language.sealed_body(before, start, old_end):
        return frozenset()
    gone, added = _statements(before, start, old_end), _statements(after, start, new_end)
    bound = []
    matcher = SequenceMatcher(None, _texts(before, gone), _texts(after, added), autojunk=False)
    for change, first, last, new_first, new_last in matcher.get_opcodes():
        if change != "equal":
            bound += [language.bound_by(before, node) for node in gone[first:last]]
            bound += [language.bound_by(after, node) for node in added[new_first:new_last]]
    if None in bound or before.root.has_error or after.root.has_error:
        return None
    return _with_dependants(new, set().union(*filter(None, bound)))


def _statements(document: Document, start: int, end: int) -> list[Node]:
    return [n for n in parts(document.root) if n.start_byte <= end and n.end_byte >= start]


def _texts(document: Document, statements: list[Node]) -> list[bytes]:
    # From the start of the line, since in Python the indentation is part of the meaning.
    text = document.text
    return [text[n.start_byte - n.start_point[1] : n.end_byte].rstrip() for n in statements]


def _with_dependants(source: Source, names: set[str]) -> Names:
    """Adds the names that the file declares in terms of these."""
    language, document, waiting = source.language, source.document, list(names)
    while waiting and len(names) <= _MOST_NAMES:
        for offset, lineage in document.occurrences(waiting.pop()):
            if language.sealed_body(document, offset, offset + 1) is None:
                statement = next((n for n in reversed(lineage) if n != document.root), None)
                bound = language.bound_by(document, statement) if statement else None
                if bound is None:
                    return None
                waiting += bound - names
                names |= bound
    return None if waiting else frozenset(names)
