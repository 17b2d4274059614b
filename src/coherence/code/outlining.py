"""Gathers an outline while a language walks its syntax tree, and leaves out local names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from msgspec.structs import replace
from tree_sitter import Node

from coherence.code.document import Document
from coherence.code.outline import MODULE, Definition, Imported, Kind, Outline, Role, Use


class Scope:
    def __init__(self, owner: str, outer: "Scope | None", is_local: bool) -> None:
        self.owner, self.outer, self.is_local = owner, outer, is_local
        # A name's chain from the top level, or None for a plain local.
        self.names: dict[str, str | None] = {}

    def dotted(self, name: str) -> str:
        return f"{self.owner}.{name}" if self.owner else name

    def as_owner(self, owner: str) -> "Scope":
        """The same names, with uses going to another definition."""
        scope = Scope(owner, self.outer, self.is_local)
        scope.names = self.names
        return scope

    def meaning(self, name: str) -> str | None:
        scope: Scope | None = self
        while scope:
            if name in scope.names:
                return scope.names[name]
            scope = scope.outer
        return name


Visit = Callable[[Node, Scope, Role], object]


class Outliner:
    """Keeps its own stack, because generated code nests deeper than Python can recurse."""

    def __init__(self, document: Document, shallow: bool = False) -> None:
        """`shallow` enters no definition."""
        self.document, self.shallow = document, shallow
        self.imports: list[Imported] = []
        self._definitions: dict[str, Definition] = {}
        self._uses: list[tuple[list[str], int, Scope, Role]] = []
        self._stack: list[tuple[Node, Scope, Role]] = []

    def walk(self, visits: Mapping[str, Visit]) -> Outline:
        self.define(MODULE, "module", self.document.root)
        stack = self._stack
        self.push(self.document.root.named_children, Scope(MODULE, None, is_local=False))
        while stack:
            node, scope, role = stack.pop()
            if visit := visits.get(node.type):
                visit(node, scope, role)
            else:
                self.push(node.named_children, scope, "type" if role == "type" else "value")
        return self._finish()

    def push(self, nodes: Iterable[Node | None], scope: Scope, role: Role = "value") -> None:
        if not (self.shallow and (scope.outer or scope.owner)):
            self._stack += [(node, scope, role) for node in nodes if node][::-1]

    def define(
        self, name: str, kind: Kind, node: Node, bases: Iterable[str] = (), is_local: bool = False
    ) -> None:
        line_of = self.document.line_of
        line, end = line_of(node.start_byte), line_of(max(node.end_byte - 1, 0))
        bases = tuple(filter(None, bases))
        before = self._definitions.get(name)
        if before and is_local >= before.is_local:  # A local one gives way to a top-level one.
            if "alias" in (kind, before.kind) or is_local > before.is_local:
                return
            kind, bases = before.kind, before.bases + bases
            if end - line < before.end_line - before.line:  # An overload, or a later assignment.
                line, end = before.line, before.end_line
        self._definitions[name] = Definition(name, kind, line, end, (), bases, is_local)

    def use(self, names: list[str], last: Node, scope: Scope, role: Role) -> None:
        """`names` begins with an empty one if the receiver is an expression."""
        self._uses.append((names, last.start_byte, scope, role))

    def _finish(self) -> Outline:
        known = {name.partition(".")[0] for name in self._definitions}
        known |= {each.bound.partition(".")[0] for each in self.imports}
        uses: dict[str, list[Use]] = defaultdict(list)
        for (head, *members), offset, scope, role in self._uses:
            start = scope.meaning(head) if head else None
            if start and ("*" in known or start.partition(".")[0] in known):
                chain = ".".join([start, *members])
            elif members and role == "call":
                chain = f".{members[-1]}"
            elif start and role == "call":
                chain = start  # A builtin, such as `open` or `fetch`.
            else:
                continue
            uses[scope.owner].append(Use(chain, self.document.line_of(offset), offset, role))
        definitions = {n: replace(d, uses=tuple(uses[n])) for n, d in self._definitions.items()}
        return Outline(definitions, tuple(self.imports))
