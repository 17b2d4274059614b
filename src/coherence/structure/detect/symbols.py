"""Names the code that an expression stands for, and what it is wrapped in."""

from collections.abc import Iterable

from coherence.structure.detect import outline as o
from coherence.structure.detect.model import Before, Symbol, Via
from coherence.structure.detect.program import Program, spelled

_INERT = frozenset({"staticmethod", "classmethod", "functools.wraps"})


def symbol_of(program: Program, expression: o.Expression) -> Symbol:
    """For a call, the variable that holds it, or else what was called."""
    value = program.exported(expression)
    if isinstance(value, o.Scope):
        return Symbol(value.name, value.file, value.line, value.end_line)
    if isinstance(value, o.External):
        return Symbol(value.name, "")
    if held := program.holder(value):
        return Symbol(held.scope.dotted(held.name), held.scope.file, held.line, held.end_line)
    if isinstance(value, o.Call):
        return symbol_of(program, value.callee)
    if isinstance(expression, o.Member) and (owner := symbol_of(program, expression.of)).file:
        return owner
    return Symbol(spelled(expression), "")


def before(program: Program, expressions: Iterable[o.Expression], via: Via) -> list[Before]:
    symbols = (symbol_of(program, expression) for expression in expressions)
    return [Before(s, via) for s in symbols if (s.name or s.file) and s.name not in _INERT]


def decorators_under(program: Program, function: o.Scope, registrar: o.Expression) -> list[Before]:
    """One above the registering decorator wraps only the module's name, and never runs."""
    start = function.decorators.index(registrar) + 1 if registrar in function.decorators else 0
    name = spelled(_called(registrar))
    inner = function.decorators[start:]
    return before(program, [d for d in inner if not _is_twin(d, registrar, name)], "decorator")


def unwrapped(program: Program, handler: o.Expression) -> tuple[o.Expression, list[Before]]:
    """The `view` of `cache(60)(login_required(view))`, and the wrappers from the outside in."""
    wrappers: list[o.Call] = []
    while isinstance(call := program.exported(handler), o.Call) and call not in wrappers:
        if call.verb == "bind":
            wrappers.append(call)
            handler = call.receiver
            continue
        inner = next((each for each in call.arguments if _is_handler(program, each, {call})), None)
        if inner is None:
            break
        wrappers.append(call)
        handler = inner
    return handler, before(program, [w.callee for w in wrappers if w.verb != "bind"], "wrapper")


def handled_by(program: Program, given: o.Expression) -> tuple[Symbol, list[Before]]:
    """A handler and its wrappers. `const list = wrap(() => {})` goes by its variable."""
    inner, wrappers = unwrapped(program, given)
    symbol = symbol_of(program, inner)
    if not symbol.name and program.holder(program.exported(given)):
        symbol = symbol_of(program, given)
    return symbol, wrappers


def _is_handler(program: Program, expression: o.Expression, seen: set[o.Expression]) -> bool:
    value = program.exported(expression)
    if isinstance(value, o.Call) and value not in seen:
        return value.verb in ("as_view", "bind") or any(
            _is_handler(program, argument, seen | {value}) for argument in value.arguments
        )
    return isinstance(value, o.Function)


def _called(decorator: o.Expression) -> o.Expression:
    return decorator.callee if isinstance(decorator, o.Call) else decorator


def _is_twin(decorator: o.Expression, registrar: o.Expression, name: str) -> bool:
    """A second registration of the same function, as `@app.post` under `@app.get`."""
    one, other = _called(decorator), _called(registrar)
    if isinstance(one, o.Member) and isinstance(other, o.Member):
        return spelled(one.of) == spelled(other.of)
    return spelled(one) == name
