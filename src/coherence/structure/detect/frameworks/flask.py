"""Flask's routes, through blueprints, with what runs before each request."""

from collections.abc import Iterator

from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import route
from coherence.structure.detect.model import Before, Detected, Symbol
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
from coherence.structure.detect.symbols import before, decorators_under, symbol_of, unwrapped
from coherence.structure.detect.urls import METHODS, from_angles, method_of

_LIBRARIES = ("flask", "quart", "flask_restful", "flask_restx", "flask_smorest")
_ROUTERS = ("Flask", "Quart", "Blueprint", "Api", "Namespace")
_DECORATORS = (*METHODS, "route")
_HOOKS = ("before_request", "before_app_request")
_ADDERS = ("add_url_rule", "add_resource")


def detect(survey: Survey) -> Iterator[Detected]:
    program, routers = survey.program, Routers(survey, router_of)
    _connect(survey, routers)
    for function, decorator, call in survey.decorated():
        if call.verb in _DECORATORS and (router := routers.of(call.receiver)):
            inner = decorators_under(program, function, decorator)
            served = [(_methods(program, call), symbol_of(program, function), inner)]
            yield from _routes(program, router, call, [call.argument(0, "rule")], served)
    for view, call in _decorated_classes(survey):
        if router := routers.of(call.receiver):
            yield from _routes(program, router, call, call.arguments, _class_view(program, view))
    for call in survey.calls(_ADDERS):
        if router := routers.of(call.receiver):
            is_rule = call.verb == "add_url_rule"
            paths = [call.argument(0, "rule")] if is_rule else call.arguments[1:]
            given = call.argument(2, "view_func") if is_rule else call.argument(0)
            if given is not o.UNKNOWN:  # Without one, it only names an endpoint.
                yield from _routes(program, router, call, paths, _added(program, call, given))


@or_typed_as(_LIBRARIES, _ROUTERS)
def router_of(routers: Routers, value: o.Call) -> Router | None:
    program = routers.program
    if (made := program.library_name(value.callee, _LIBRARIES)) not in _ROUTERS:
        return None
    given = (
        value.keywords[key] for key in ("url_prefix", "prefix", "path") if key in value.keywords
    )
    router = Router(value, next(map(program.text, given), ""))
    if made == "Api" and (parent := routers.of(value.argument(0, "app"))):
        router.mounts.append(Mount(parent))
    if made == "Namespace" and not router.prefix:
        router.prefix = program.text(value.argument(0, "name"))
    return router


def _connect(survey: Survey, routers: Routers) -> None:
    program = survey.program
    for call in survey.calls(("register_blueprint", "add_namespace", "init_app")):
        parent, given = call.receiver, call.argument(0, "blueprint")
        parent, given = (given, parent) if call.verb == "init_app" else (parent, given)
        prefix = call.keywords.get("url_prefix") or call.keywords.get("path")
        if above := routers.of(parent):
            mount = Mount(above, program.text(prefix) if prefix else "", (), None, bool(prefix))
            if child := routers.of(given):
                child.mounts.append(mount)
    hooks: list[tuple[o.Call, o.Expression]] = [(d.call, d.function) for d in survey.decorated()]
    hooks += [(call, call.argument(0)) for call in survey.calls(_HOOKS)]
    for call, hook in hooks:
        if call.verb in _HOOKS and (router := routers.of(call.receiver)):
            roots = {found.root for found in placements(router, "")}
            for served in roots if call.verb == "before_app_request" else [router]:
                served.layers.append(Layer(before(program, [hook], "middleware")))


def _decorated_classes(survey: Survey) -> Iterator[tuple[o.Class, o.Call]]:
    bound = (value for module in survey.modules for value in module.bindings.values())
    for view in (value for value in bound if isinstance(value, o.Class)):
        yield from (
            (view, d) for d in view.decorators if isinstance(d, o.Call) and d.verb == "route"
        )


Served = list[tuple[str, Symbol, list[Before]]]  # A method, its handler, and what precedes that.


def _added(program: Program, call: o.Call, given: o.Expression) -> Served:
    handler, wrappers = unwrapped(program, given)
    view = program.value(handler)
    if isinstance(view, o.Call) and view.verb == "as_view":
        view = program.value(view.receiver)
    if isinstance(view, o.Class):
        return [(m, symbol, [*wrappers, *inner]) for m, symbol, inner in _class_view(program, view)]
    inner = before(program, view.decorators if isinstance(view, o.Function) else (), "decorator")
    return [(_methods(program, call), symbol_of(program, handler), [*wrappers, *inner])]


def _class_view(program: Program, view: o.Class) -> Served:
    listed = (program.member(view, name) for name in ("decorators", "method_decorators"))
    shared = before(program, [each for held in listed for each in program.items(held)], "decorator")
    served: Served = []
    for method in METHODS:
        if isinstance(function := program.member(view, method), o.Function):
            inner = before(program, function.decorators, "decorator")
            served.append((method.upper(), symbol_of(program, function), [*shared, *inner]))
    methods = program.literals(program.member(view, "methods")) or ["get"]
    return served or [(method_of(methods), symbol_of(program, view), shared)]


def _methods(program: Program, call: o.Call) -> str:
    listed = program.literals(call.argument(None, "methods"))
    return method_of([call.verb] if call.verb in METHODS else listed or ["get"])


def _routes(
    program: Program, router: Router, call: o.Call, paths: list[o.Expression], served: Served
) -> Iterator[Detected]:
    for path in (each for given in paths for each in program.items(given) or [given]):
        for url, outer, _ in placements(router, program.text(path)):
            for method, handler, inner in served:
                yield route("flask", call, method, from_angles(url), handler, [*outer, *inner])


FRAMEWORK = Framework(
    detect=detect,
    language="python",
    libraries=_LIBRARIES,
    marks=(
        "Flask(",
        *(f"@{verb}" for verb in (*_DECORATORS, *_HOOKS)),
        *(f".{verb}(" for verb in (*_ADDERS, *_HOOKS, "register_blueprint", "add_namespace")),
    ),
)
