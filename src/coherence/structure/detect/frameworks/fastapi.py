"""FastAPI's path operations, with their dependencies and middleware."""

from collections.abc import Iterable, Iterator

from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import route
from coherence.structure.detect.model import Before, Detected
from coherence.structure.detect.program import Program
from coherence.structure.detect.routers import (
    Layer,
    Mount,
    Router,
    Routers,
    or_typed_as,
    placements,
)
from coherence.structure.detect.survey import Framework, Survey
from coherence.structure.detect.symbols import before, decorators_under, symbol_of
from coherence.structure.detect.urls import METHODS, from_braces, method_of

_LIBRARIES = ("fastapi",)
_ROUTERS = ("FastAPI", "APIRouter")
_MARKERS = ("Depends", "Security")
_DECORATORS = (*METHODS, "trace", "websocket", "api_route", "route")
_ADDERS = ("add_api_route", "add_api_websocket_route", "add_route")


def detect(survey: Survey) -> Iterator[Detected]:
    program, routers = survey.program, Routers(survey, _router)
    _connect(survey, routers)
    for function, decorator, call in survey.decorated():
        if call.verb in _DECORATORS and (router := routers.of(call.receiver)):
            inner = decorators_under(program, function, decorator)
            yield from _routes(program, router, call, function, inner)
    for call in survey.calls(_ADDERS):
        if router := routers.of(call.receiver):
            yield from _routes(program, router, call, call.argument(1, "endpoint"), [])


@or_typed_as(_LIBRARIES, _ROUTERS)
def _router(routers: Routers, value: o.Call) -> Router | None:
    program = routers.program
    if program.library_name(value.callee, _LIBRARIES) not in _ROUTERS:
        return None
    keywords = value.keywords | _fixed_keywords(program, value)
    listed = (program.value(each) for each in program.items(keywords.get("middleware", o.UNKNOWN)))
    middleware = [each.argument(0) for each in listed if isinstance(each, o.Call)]
    dependencies = _declared(program, program.items(keywords.get("dependencies", o.UNKNOWN)))
    layers = [Layer(before(program, middleware, "middleware")), Layer(dependencies)]
    return Router(value, program.text(keywords["prefix"]) if "prefix" in keywords else "", layers)


def _fixed_keywords(program: Program, made: o.Call) -> dict[str, o.Expression]:
    """What a subclass of the router passes to `super().__init__`, whoever makes it."""
    start = program.member(program.value(made.callee), "__init__")
    calls = program.outline(start.file).calls if isinstance(start, o.Function) else ()
    return {
        name: value
        for call in calls
        if call.scope is start and call.verb == "__init__"
        for name, value in call.keywords.items()
        if not isinstance(value, o.Parameter)
    }


def _connect(survey: Survey, routers: Routers) -> None:
    program = survey.program
    added = [(d.call, d.function) for d in survey.decorated() if d.call.verb == "middleware"]
    adding = [(call, call.argument(0)) for call in survey.calls(("add_middleware",))]
    for call, middleware in sorted([*added, *adding], key=lambda pair: pair[0].line):
        if router := routers.of(call.receiver):  # The last one added is the outermost.
            found = before(program, [call.keywords.get("dispatch", middleware)], "middleware")
            router.layers.insert(0, Layer(found))
    for call in survey.calls(("include_router", "mount")):
        if not (parent := routers.of(call.receiver)):
            continue
        if call.verb == "mount":
            given = call.argument(1, "app")
            mount = Mount(parent, program.text(call.argument(0, "path")), is_own_application=True)
        else:
            given = call.argument(0, "router")
            prefix = program.text(call.keywords["prefix"]) if "prefix" in call.keywords else ""
            mount = Mount(parent, prefix, _listed(program, call))
        if child := routers.of(given):
            child.mounts.append(mount)


def _routes(
    program: Program, router: Router, call: o.Call, handler: o.Expression, inner: list[Before]
) -> Iterator[Detected]:
    if "websocket" in call.verb:
        methods = ["websocket"]
    elif call.verb.endswith("route"):
        methods = program.literals(call.argument(None, "methods")) or ["get"]
    else:
        methods = [call.verb]
    function = program.value(handler)
    owner = function.parent if isinstance(function, o.Function) else None
    needs = [*_attributes(program, owner), *_needs(program, function)]
    own = [*_listed(program, call), *_declared(program, needs), *inner]
    for url, outer, _ in placements(router, program.text(call.argument(0, "path"))):
        symbol = symbol_of(program, handler)
        yield route("fastapi", call, method_of(methods), from_braces(url), symbol, [*outer, *own])


def _listed(program: Program, call: o.Call) -> list[Before]:
    return _declared(program, program.items(call.argument(None, "dependencies")))


def _declared(
    program: Program, needs: Iterable[o.Expression], seen: set[o.Expression] | None = None
) -> list[Before]:
    """The dependencies that these declare, each after its own."""
    seen, found = set() if seen is None else seen, []
    for target in (target for need in needs for target in _targets(program, need)):
        if (value := program.result(target)) not in seen or value is o.UNKNOWN:
            seen.add(value)
            found += _declared(program, _needs(program, value), seen)
            found += before(program, [target], "dependency")
    return found


def _targets(
    program: Program, need: o.Expression, typed: o.Expression = o.UNKNOWN
) -> Iterator[o.Expression]:
    """What `Depends` is given, as a default, inside `Annotated`, or through an alias of that."""
    if isinstance(need, o.Parameter):
        yield from _targets(program, need.annotation)
        yield from _targets(program, need.default, need.annotation)
    elif isinstance(value := program.result(need), o.Index):
        if symbol_of(program, value.of).name.endswith("Annotated") and value.items:
            yield from _targets(program, value.items[0])
            for note in value.items[1:]:
                yield from _targets(program, note, value.items[0])
    elif isinstance(value, o.Call) and program.library_name(value.callee, _LIBRARIES) in _MARKERS:
        given = value.argument(0, "dependency")
        yield typed if given is o.UNKNOWN else given


def _needs(program: Program, value: o.Expression) -> list[o.Parameter]:
    if isinstance(value, o.Call | o.Class):
        called = "__call__" if isinstance(value, o.Call) else "__init__"
        value = program.member(value, called)
    return value.parameters if isinstance(value, o.Function) else []


def _attributes(program: Program, owner: o.Scope | None) -> list[o.Parameter]:
    """A class-based controller's dependencies, which a decorator on the class injects."""
    if not isinstance(owner, o.Class) or not owner.decorators:
        return []
    classes = [each for each in reversed(program.ancestry(owner)) if isinstance(each, o.Class)]
    held = {name: value for each in classes for name, value in each.bindings.items()}
    fields = [each for each in held.values() if isinstance(each, o.Variable)]
    return [o.Parameter(f.name, f.annotation, f.value) for f in fields] + _needs(program, owner)


FRAMEWORK = Framework(
    detect=detect,
    language="python",
    libraries=_LIBRARIES,
    marks=(
        "FastAPI(",
        *(f"@{verb}" for verb in (*_DECORATORS, "middleware")),
        *(f".{verb}(" for verb in (*_ADDERS, "include_router", "add_middleware", "mount")),
    ),
)
