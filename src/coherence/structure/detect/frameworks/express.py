"""Express's routes, through mounted routers, with the middleware registered before each."""

import re
from collections.abc import Iterator

from coherence.structure.detect import outline as o
from coherence.structure.detect.chains import MARKS, VERBS, Chains
from coherence.structure.detect.model import Detected
from coherence.structure.detect.routers import Mount, Router, Routers, or_typed_as
from coherence.structure.detect.survey import Framework, Survey

_LIBRARIES = ("express", "express-promise-router")
_MAKERS = (*_LIBRARIES, "Router", "Express", "Application", "IRouter")


def detect(survey: Survey) -> Iterator[Detected]:
    chains = Chains("express", survey, _router, _covered)
    for call in survey.calls(("use",)):
        chains.use(call)
    for call in survey.calls(VERBS):
        yield from chains.routes(call, [call.verb], call.arguments)


@or_typed_as(_LIBRARIES, _MAKERS)
def _router(routers: Routers, value: o.Call) -> Router | None:
    program = routers.program
    if program.library_name(value.callee, _LIBRARIES) in _MAKERS:
        return Router(value)
    if value.verb == "route" and (parent := routers.of(value.receiver)):
        mount = Mount(parent, program.text(value.argument(0)), place=routers.place(value))
        return Router(value, mounts=[mount])
    is_chained = value.verb in ("use", *VERBS) and (value.verb != "get" or _has_handler(value))
    return routers.of(value.receiver) if is_chained else None


def _has_handler(call: o.Call) -> bool:
    """`app.get("env")` reads a setting."""
    return len(call.arguments) > 1 or not isinstance(call.argument(0), o.Joined)


def _covered(pattern: str) -> re.Pattern[str]:
    """Middleware serves its path and everything below."""
    return re.compile(f"{pattern.rstrip('/')}(?:/.*)?", re.IGNORECASE)


FRAMEWORK = Framework(
    detect=detect,
    language="typescript",
    libraries=_LIBRARIES,
    marks=(*MARKS, "express()", "Router("),
)
