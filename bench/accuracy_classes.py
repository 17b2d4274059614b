"""Sorts each line that Coherence, the peer or grep names into a class. The first that fits wins."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from bench.accuracy_sources import Evidence

AGREED, UNEXPLAINED = "Confirmed, and the peer agrees", "Unexplained"
_GRAMMARS = {".py": tree_sitter_python.language, ".ts": tree_sitter_typescript.language_typescript}
_TEXT = ("comment", "string_content", "string_fragment")


@dataclass(frozen=True, slots=True)
class Site:
    root: Path
    evidence: Evidence
    path: str
    line: int

    @property
    def text(self) -> str:
        return _lines(self.root / self.path)[self.line - 1]

    @property
    def found_by(self) -> str:
        evidence, line = self.evidence, (self.path, self.line)
        if line in evidence.confirmed:
            return "both" if line in evidence.peer else "coherence"
        if line in evidence.possible:
            return "possible"
        return "peer" if line in evidence.peer else "grep"

    def neighbours(self) -> list["Site"]:
        """The confirmed sites of the same file."""
        lines = (line for path, line in self.evidence.confirmed if path == self.path)
        return [Site(self.root, self.evidence, self.path, line) for line in lines]


@cache
def _lines(file: Path) -> list[str]:
    return file.read_text().split("\n")


@lru_cache(maxsize=4)
def _tree(file: Path) -> Node:
    return Parser(Language(_GRAMMARS[file.suffix]())).parse(file.read_bytes()).root_node


def _spells(site: Site, word: str) -> bool:
    return re.search(rf"\b{word}\b", site.text) is not None


def _is_text(site: Site) -> bool:
    tree, row = _tree(site.root / site.path), site.line - 1
    matches = re.finditer(rb"\b%s\b" % site.evidence.rule.word.encode(), site.text.encode())
    nodes = (tree.descendant_for_point_range((row, m.start()), (row, m.end())) for m in matches)
    return all(node and node.type in _TEXT for node in nodes)


def _is_declaration(site: Site) -> bool:
    rule = site.evidence.rule
    if not rule.symbol or site.path != rule.path:
        return False
    return f"def {rule.word}(" in site.text or rule.declaration(site.root).line == site.line


def _is_implementation(site: Site) -> bool:
    rule = site.evidence.rule
    return "." in rule.symbol and bool(re.match(rf"\s+{rule.word}\(.*\): .*\{{$", site.text))


def _is_within_module(site: Site) -> bool:
    rule = site.evidence.rule
    return not rule.symbol and site.path.startswith(rule.path)


def _is_wildcard(site: Site) -> bool:
    return re.match(r"export \* |from \S+ import \*", site.text) is not None


def _uses_import(site: Site) -> bool:
    """Spells a name that is bound by an import statement of this file that the peer lists."""
    if site.evidence.rule.symbol:
        return False
    tree = _tree(site.root / site.path)
    for path, line in site.evidence.peer:
        node = tree.descendant_for_point_range(*_span(site, line)) if path == site.path else None
        while node and node.type not in ("import_statement", "import_from_statement"):
            node = node.parent
        if node and any(_spells(site, name) for name in _bound_by(node)):
            return True
    return False


def _span(site: Site, line: int) -> tuple[tuple[int, int], tuple[int, int]]:
    end = len(_lines(site.root / site.path)[line - 1].split(" #")[0].rstrip().encode())
    return (line - 1, end - 1), (line - 1, end)


def _bound_by(statement: Node) -> list[str]:
    clause = (statement.text or b"").decode().partition("import")[2].partition(" from ")[0]
    return re.findall(r"\b(?!as\b|type\b)\w+\b(?! as\b)", clause)


def _uses_alias(site: Site) -> bool:
    aliases = (re.match(r"\s*(\w+) = [\w.]+$", other.text) for other in site.neighbours())
    return any(alias and _spells(site, alias[1]) for alias in aliases)


def _uses_exported_alias(site: Site) -> bool:
    """`export const alias: Type = module.word`, in any file that holds a confirmed site."""
    pattern = rf"export const (\w+)[^\n]*=\s+\w+\.{site.evidence.rule.word}\n"
    paths = {path for path, _ in site.evidence.confirmed}
    texts = ("\n".join(_lines(site.root / path)) for path in paths)
    return any(_spells(site, alias) for text in texts for alias in re.findall(pattern, text))


def _is_inherited_field(site: Site) -> bool:
    rule = site.evidence.rule
    return site.path != rule.path and bool(re.match(rf"\s*self\.{rule.word}\b.* = ", site.text))


def _has_no_possible_list(site: Site) -> bool:
    """A run lists no possible site in a test folder."""
    rule = site.evidence.rule
    return "/test/" in site.path and "." in rule.symbol and f".{rule.word}" in site.text


# Who found the line, the name of the class, and its test.
CLASSES: tuple[tuple[str, str, Callable[[Site], bool]], ...] = (
    ("both", AGREED, lambda site: True),
    ("coherence", "Coherence only: use of a name imported from the module", _uses_import),
    ("coherence", "Coherence only: use of an alias", _uses_alias),
    ("coherence", "Coherence only: use of an exported alias", _uses_exported_alias),
    ("coherence", "Coherence only: field set in a subclass", _is_inherited_field),
    ("coherence", "Coherence only: wildcard re-export", _is_wildcard),
    ("possible", "Possible, and the peer lists it", lambda s: (s.path, s.line) in s.evidence.peer),
    ("possible", "Possible, and the peer does not", lambda s: _spells(s, s.evidence.rule.word)),
    ("peer", "Peer only: the declaration", _is_declaration),
    ("peer", "Peer only: an implementation's declaration", _is_implementation),
    ("peer", "Peer only: import within the protected package", _is_within_module),
    ("peer", "Peer only: string in `__all__` or `__slots__`", _is_text),
    ("peer", "Peer only: rule not run", lambda site: bool(site.evidence.refusal)),
    ("grep", "Grep only: comment or string", _is_text),
    ("grep", "Grep only: untyped receiver in a test folder", _has_no_possible_list),
    ("grep", "Grep only: something else of that name", lambda site: True),
)


def classify(site: Site) -> str:
    fitting = (name for finder, name, fits in CLASSES if finder == site.found_by and fits(site))
    return next(fitting, UNEXPLAINED)
