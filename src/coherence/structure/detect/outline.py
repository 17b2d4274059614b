"""A source file reduced to what registering an entrance can depend on, alike in every language.

An outline depends on its file's text alone and holds no syntax tree, so it is cheap to keep.
Its parts compare by identity.
"""

from dataclasses import dataclass, field

from coherence.code.import_model import Written


class Expression:
    """By itself, one whose value cannot be told."""

    __slots__ = ()


UNKNOWN = Expression()
TRUE = Expression()


@dataclass(eq=False, slots=True)
class Text(Expression):
    value: str


@dataclass(eq=False, slots=True)
class Items(Expression):
    items: list[Expression]


@dataclass(eq=False, slots=True)
class Table(Expression):
    entries: dict[str, Expression]


@dataclass(eq=False, slots=True)
class Joined(Expression):
    """Strings or lists, end to end."""

    parts: list[Expression]


@dataclass(eq=False, slots=True)
class Either(Expression):
    options: list[Expression]


@dataclass(eq=False, slots=True)
class Each(Expression):
    """The variable of a loop."""

    of: Expression


@dataclass(eq=False, slots=True)
class Comprehension(Expression):
    loop: Each
    item: Expression


@dataclass(eq=False, slots=True)
class Member(Expression):
    of: Expression
    name: str


@dataclass(eq=False, slots=True)
class Index(Expression):
    of: Expression
    items: list[Expression]


@dataclass(eq=False, slots=True)
class Imported(Expression):
    file: str
    written: Written


@dataclass(eq=False, slots=True)
class External(Expression):
    """Something of a library, by its dotted name."""

    name: str
    file: str  # Where it was named.


@dataclass(eq=False, slots=True)
class Parameter(Expression):
    name: str
    annotation: Expression = UNKNOWN
    default: Expression = UNKNOWN
    is_rest: bool = False  # As `*urls` is.


@dataclass(eq=False, slots=True)
class Variable(Expression):
    """One assignment to a name."""

    name: str
    value: Expression
    scope: "Scope"
    line: int = 0
    end_line: int = 0
    annotation: Expression = UNKNOWN


@dataclass(eq=False, slots=True)
class Scope(Expression):
    file: str
    name: str = ""  # Dotted from the module down; empty for a module and an inline function.
    parent: "Scope | None" = None
    line: int = 1
    end_line: int = 1
    bindings: dict[str, Expression] = field(default_factory=dict)
    decorators: list[Expression] = field(default_factory=list)
    directive: str = ""  # JavaScript's "use server".

    def dotted(self, name: str) -> str:
        return f"{self.name}.{name}" if self.name and name else name

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass(eq=False, slots=True)
class Name(Expression):
    """A name that its own scope had not bound where it was read."""

    name: str
    scope: Scope


@dataclass(eq=False, slots=True)
class Call(Expression):
    callee: Expression
    arguments: list[Expression]
    keywords: dict[str, Expression]
    scope: Scope
    line: int
    end: int  # The offset of its end, which orders the calls of a chain.

    def argument(self, position: int | None, keyword: str = "") -> Expression:
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return self.keywords.get(keyword, UNKNOWN)

    @property
    def verb(self) -> str:
        """The `get` of `app.get(...)`."""
        return self.callee.name if isinstance(self.callee, Member) else ""

    @property
    def receiver(self) -> Expression:
        return self.callee.of if isinstance(self.callee, Member) else UNKNOWN


@dataclass(eq=False, slots=True)
class Function(Scope):
    parameters: list[Parameter] = field(default_factory=list)
    returns: list[Expression] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Class(Scope):
    bases: list[Expression] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Module(Scope):
    calls: list[Call] = field(default_factory=list)  # At any depth, inner ones first.
    functions: list[Function] = field(default_factory=list)
    wildcards: list[Imported] = field(default_factory=list)
    exports: dict[str, Expression] = field(default_factory=dict)  # JavaScript's.


def read_name(name: str, scope: Scope) -> Expression:
    return scope.bindings.get(name) or Name(name, scope)


def assign(variable: Variable, is_conditional: bool) -> None:
    """After a branch, the name may still hold what it held before."""
    earlier = variable.scope.bindings.get(variable.name)
    if earlier and is_conditional:
        variable.value = Either([earlier, variable.value])
    variable.scope.bindings[variable.name] = variable


def as_call(decorator: Expression, function: Function) -> Call:
    """`@app.task` means what `@app.task()` does."""
    if isinstance(decorator, Call):
        return decorator
    return Call(decorator, [], {}, function.parent or function, function.line, 0)


def joined(left: Expression, right: Expression) -> Joined:
    return Joined([*(left.parts if isinstance(left, Joined) else [left]), right])
