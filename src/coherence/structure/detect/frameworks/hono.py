"""Hono's routes, through sub-applications, with the middleware registered before each."""

import re
from collections.abc import Iterator

from coherence.structure.detect import outline as o
from coherence.structure.detect.chains import MARKS, VERBS, Chains
from coherence.structure.detect.model import Detected
from coherence.structure.detect.routers import Mount, Router, Routers, or_typed_as
from coherence.structure.detect.survey import Framework, Survey

_LIBRARIES = ("hono", "@hono")
_MAKERS = ("Hono", "OpenAPIHono")
_ON = (".on([", *(f".on({quote}{verb.upper()}" for verb in VERBS for quote in "\"'"))
_CHAINED = (*VERBS, "use", "route", "on", "openapi", "onError", "notFound")


def detect(survey: Survey) -> Iterator[Detected]:
    program, chains = survey.program, Chains("hono", survey, _router, _covered)
    for call in survey.calls(("use", "route")):
        chains.use(call)
    for call in survey.calls((*VERBS, "on", "openapi")):
        if call.verb == "on":
            yield from chains.routes(call, program.literals(call.argument(0)), call.arguments[1:])
        elif call.verb == "openapi":
            described = program.result(call.argument(0))
            if isinstance(described, o.Call):  # `createRoute({...})`
                described = program.value(described.argument(0))
            method, path, middleware = (
                program.member(described, key) for key in ("method", "path", "middleware")
            )
            arguments = [path, middleware, call.argument(1)]
            yield from chains.routes(call, program.literals(method), arguments)
        else:
            yield from chains.routes(call, [call.verb], _with_path(chains, call))


def _with_path(chains: Chains, call: o.Call) -> list[o.Expression]:
    """In `.get("/a", read).post(write)`, the second takes the path of the first."""
    link: o.Expression = call
    while isinstance(link, o.Call) and link.verb in VERBS:
        if chains.paths(link.argument(0)):
            return call.arguments if link is call else [link.argument(0), *call.arguments]
        link = link.receiver
    return call.arguments


@or_typed_as(_LIBRARIES, _MAKERS)
def _router(routers: Routers, value: o.Call) -> Router | None:
    program = routers.program
    if program.library_name(value.callee, _LIBRARIES) in _MAKERS:
        return Router(value)
    if value.verb == "createApp" and isinstance(factory := program.result(value.receiver), o.Call):
        return Router(value) if program.library_name(factory.callee, _LIBRARIES) else None
    if value.verb == "basePath" and (parent := routers.of(value.receiver)):
        prefix = program.text(value.argument(0))
        if isinstance(value.receiver, o.Call):  # No one else holds the application without it.
            parent.prefix += prefix
            return parent
        return Router(value, mounts=[Mount(parent, prefix, place=routers.place(value))])
    return routers.of(value.receiver) if value.verb in _CHAINED else None


def _covered(pattern: str) -> re.Pattern[str]:
    """Middleware serves its exact path. `/a/*` also serves `/a`."""
    return re.compile(re.sub(r"/\.\*$", "(?:/.*)?", pattern))


FRAMEWORK = Framework(
    detect=detect,
    language="typescript",
    libraries=_LIBRARIES,
    marks=(*MARKS, *_ON, "Hono", ".openapi(", ".basePath("),
)
