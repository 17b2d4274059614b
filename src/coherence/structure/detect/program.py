"""What an outline's expressions stand for, followed across the project's files."""

from collections.abc import Callable, Collection, Iterator

from msgspec.structs import replace

from coherence.code.import_model import Written
from coherence.code.model import DEFAULT
from coherence.code.module_graph import ModuleGraph
from coherence.structure.detect import outline as o
from coherence.structure.detect.substitution import bound, substituted

HOLE = "\0"  # Stands in a string for a part that only running the code would tell.
# Calls that give their second argument unless the environment says otherwise.
_SETTINGS = ("getenv", "get", "env", "str", "config")


class Program:
    def __init__(
        self, graph: ModuleGraph, outline: Callable[[str], o.Module], libraries: Collection[str]
    ) -> None:
        """`libraries` are never the project's, though a file of it may bear such a name."""
        self.outline, self._graph, self._libraries = outline, graph, libraries
        self._values: dict[o.Expression, o.Expression] = {}
        self._holders: dict[o.Expression, o.Variable] = {}
        self._entered: set[o.Expression] = set()
        self._given: dict[o.Expression, str] = {}  # The parameters of the calls being read.

    def value(self, expression: o.Expression) -> o.Expression:
        """Through names, imports and members. Of several options, the first that is known."""
        if expression not in self._values:
            self._values[expression] = o.UNKNOWN  # What a cycle meets.
            step = self._step(expression)
            self._values[expression] = step if step is expression else self.value(step)
            if isinstance(expression, o.Variable) and isinstance(step, o.Call):
                self._holders.setdefault(step, expression)
        return self._values[expression]

    def holder(self, call: o.Expression) -> o.Variable | None:
        """The variable that a call was assigned to, once `value` has led through it."""
        return self._holders.get(call)

    def result(self, expression: o.Expression) -> o.Expression:
        """Its value, and through calls of the project's functions what they return."""
        seen = set()
        while (value := self.exported(expression)) not in seen and isinstance(value, o.Call):
            seen.add(value)
            callee = self.exported(value.callee)
            if not isinstance(callee, o.Function) or not callee.returns:
                break
            expression = callee.returns[-1]
        return value

    def exported(self, expression: o.Expression) -> o.Expression:
        """Its value; for a required module, what it assigns to `module.exports`."""
        value = self.value(expression)
        if isinstance(value, o.Module) and DEFAULT in value.exports:
            return self.value(value.exports[DEFAULT])
        return value

    def items(self, expression: o.Expression) -> list[o.Expression]:
        """What a list may hold, on any branch. Anything else is its own only item."""
        return list(dict.fromkeys(self._items(expression, set())))

    def text(self, expression: o.Expression) -> str:
        if expression in self._entered:
            return HOLE
        self._entered.add(expression)
        try:
            return self._text(expression)
        finally:
            self._entered.remove(expression)

    def literal(self, expression: o.Expression) -> str:
        """The text if all of it is known, else an empty one."""
        return "" if HOLE in (text := self.text(expression)) else text

    def literals(self, expression: o.Expression) -> list[str]:
        return [text for item in self.items(expression) if (text := self.literal(item))]

    def named(self, file: str, dotted: str) -> o.Expression:
        """What a Python file means by a string such as "app.views.home"."""
        module, _, name = dotted.rpartition(".")
        return self.value(o.Imported(file, Written(module or name, module and name, 0, 0, 0)))

    def member(self, owner: o.Expression, name: str) -> o.Expression:
        """Where it is bound, not yet followed; UNKNOWN if nowhere in the project."""
        if isinstance(owner, o.Module):
            return self._offered(owner, name, set())
        if isinstance(owner, o.Joined) and name.isdigit():  # A pair that a loop unpacks.
            return next(iter(self.items(owner)[int(name) :]), o.UNKNOWN)
        if isinstance(owner, o.Table):
            return owner.entries.get(name, o.UNKNOWN)
        if isinstance(owner, o.Call):
            owner = self.value(owner.callee)
        classes = (each for each in self.ancestry(owner) if isinstance(each, o.Class))
        return next((each.bindings[name] for each in classes if name in each.bindings), o.UNKNOWN)

    def ancestry(self, value: o.Expression) -> list[o.Class | o.External]:
        """A class and its bases, nearest first."""
        if isinstance(value, o.Index):
            value = self.value(value.of)
        if isinstance(value, o.External):
            return [value]
        if not isinstance(value, o.Class) or value in self._entered:
            return []
        self._entered.add(value)
        found = [value, *(a for base in value.bases for a in self.ancestry(self.value(base)))]
        self._entered.remove(value)
        return list(reversed(dict.fromkeys(reversed(found))))  # A shared base comes last.

    def library_name(self, expression: o.Expression, libraries: Collection[str]) -> str:
        """The last name of what it is or derives from in one of these libraries, if anything."""
        for each in self.ancestry(self.value(expression)):
            if isinstance(each, o.External) and library_of(each.name) in libraries:
                return each.name.rpartition(".")[2]
        return ""

    def _step(self, expression: o.Expression) -> o.Expression:
        match expression:
            case o.Variable(value=value):
                return value
            case o.Name():
                return self._look_up(expression)
            case o.Imported():
                return self._import(expression)
            case o.Member():
                return self._select(expression)
            case o.Either(options=options):
                return next((each for each in options if self._is_known(each)), o.UNKNOWN)
        return expression

    def _is_known(self, expression: o.Expression) -> bool:
        return self.value(expression) is not o.UNKNOWN

    def _look_up(self, name: o.Name) -> o.Expression:
        scope = name.scope
        while True:
            # A method does not see the names of its class.
            is_visible = not isinstance(scope, o.Class) or name.name == "this"
            is_hoisted = scope is not name.scope or not scope.file.endswith(".py")
            if is_visible and is_hoisted and name.name in scope.bindings:
                return scope.bindings[name.name]
            if scope.parent is None:
                break
            scope = scope.parent
        assert isinstance(scope, o.Module)
        is_python = scope.file.endswith(".py")
        found = self._from_wildcards(scope, name.name, {scope}) if is_python else o.UNKNOWN
        return o.External(name.name, "") if found is o.UNKNOWN else found

    def _import(self, imported: o.Imported) -> o.Expression:
        file, written = imported.file, imported.written
        owner = self._module(file, replace(written, name=""))
        if not written.name and owner:
            return owner
        if owner and owner.file != file:
            return self._select(o.Member(owner, written.name))
        if written.name and (module := self._module(file, written)):
            return module
        name = "" if written.name == DEFAULT else written.name
        return o.External(f"{written.module}.{name}".rstrip("."), file)

    def _module(self, file: str, written: Written) -> o.Module | None:
        if not written.module or library_of(written.module) in self._libraries:
            return None
        found = self._graph.reader(file).resolve(file, written)
        return self.outline(found.target) if found and not found.name else None

    def _select(self, member: o.Member) -> o.Expression:
        owner, name = self.value(member.of), member.name
        if not isinstance(owner, o.Module) or name not in owner.exports:
            owner = self.result(owner)
        if isinstance(owner, o.External):
            written = Written(owner.name, name, 0, 0, 0)  # A namespace package has no file.
            module = self._module(owner.file, written) if owner.file.endswith(".py") else None
            return module or o.External(f"{owner.name}.{name}", owner.file)
        found = self.member(owner, name)
        if found is o.UNKNOWN and isinstance(owner, o.Module):
            if owner.file.endswith("__init__.py"):
                return self._module(owner.file, Written(".", name, 0, 0, 0)) or found
            return owner if name == DEFAULT else found
        return found

    def _offered(self, module: o.Module, name: str, seen: set[o.Module]) -> o.Expression:
        own = module.bindings if module.file.endswith(".py") else module.exports
        return own.get(name) or self._from_wildcards(module, name, seen | {module})

    def _from_wildcards(self, module: o.Module, name: str, seen: set[o.Module]) -> o.Expression:
        for wildcard in reversed(module.wildcards):
            source = self.value(wildcard)
            if isinstance(source, o.Module) and source not in seen:
                seen.add(source)
                if (found := self._offered(source, name, seen)) is not o.UNKNOWN:
                    return found
        return o.UNKNOWN

    def _items(self, expression: o.Expression, seen: set[o.Expression]) -> Iterator[o.Expression]:
        # A stack, since each `+=` of a long list nests the rest one deeper.
        waiting = [(expression, expression)]
        while waiting:
            origin, current = waiting.pop()
            if current in seen or current is o.UNKNOWN:
                continue
            seen.add(current)
            match current:
                case o.Items(items=items):
                    yield from items
                case o.Joined(parts=inner) if not _is_string(current):
                    waiting += [(part, part) for part in reversed(inner)]
                case o.Comprehension(loop=loop, item=item):
                    yield from (substituted(item, {loop: i}) for i in self._items(loop.of, seen))
                case o.Either(options=inner):
                    waiting += [(part, part) for part in reversed(inner)]
                case o.Member() if self._step(current) is o.UNKNOWN:
                    yield current  # Such as a router's `urls`.
                case _ if (step := self._step(current)) is not current:
                    waiting.append((origin, step))
                case _:
                    yield origin

    def _text(self, expression: o.Expression) -> str:
        match expression:
            case o.Text(value=value):
                return value
            case o.Joined(parts=parts):
                return "".join(map(self.text, parts))
            case o.Either(options=options):
                return min(map(self.text, options), key=lambda text: HOLE in text)
            case o.Parameter():
                return self._given.get(expression, HOLE)
            case o.Call():
                return self._returned_text(expression)
        step = self._step(expression)
        return HOLE if step is expression else self.text(step)

    def _returned_text(self, call: o.Call) -> str:
        function = self.exported(call.callee)
        if isinstance(function, o.Function) and function.returns:
            outer = self._given
            self._given = outer | {p: self.text(a) for p, a in bound(call, function).items()}
            try:
                return self.text(function.returns[-1])
            finally:
                self._given = outer
        if "default" in call.keywords:
            return self.text(call.keywords["default"])
        if call.verb in _SETTINGS or spelled(call.callee) in _SETTINGS:
            return self.text(call.argument(1))
        return HOLE


def library_of(dotted: str) -> str:
    """`flask` of `flask.views.View`, and `hono` of `hono/cors.cors`."""
    return dotted.partition(".")[0].partition("/")[0]


def spelled(expression: o.Expression) -> str:
    """The last name by which it is written."""
    match expression:
        case o.Imported(written=written):
            is_whole = written.name in ("", DEFAULT)
            return written.module.rpartition("/")[2] if is_whole else written.name
        case o.Scope():
            return expression.short_name
        case o.Either(options=options):
            return spelled(options[0])
        case o.Name() | o.Member() | o.Variable() | o.Parameter():
            return expression.name
    return ""


def _is_string(joined: o.Joined) -> bool:
    return not joined.parts or any(
        isinstance(part, o.Text) or (isinstance(part, o.Joined) and _is_string(part))
        for part in joined.parts
    )
