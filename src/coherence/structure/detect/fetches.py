"""Links a front end's requests to the routes that answer them, where the URL is written out."""

import re
from collections.abc import Iterator, Sequence

from coherence.structure.detect import outline as o
from coherence.structure.detect.model import ANY_METHOD, Detected, Fetch
from coherence.structure.detect.program import HOLE, Program, spelled
from coherence.structure.detect.survey import Survey
from coherence.structure.detect.urls import METHODS, UNKNOWN_PART

_VERBS = {**{method: method.upper() for method in METHODS}, "del": "DELETE"}
_FETCHERS = ("fetch", "$fetch", "useFetch", "useSWR", "axios", "ky", "EventSource")
MARKS = (
    *(f"{name}{opening}" for name in _FETCHERS for opening in "(<"),
    *(f"{verb}({quote}" for verb in _VERBS for quote in ('"/', "'/", "`")),
    *(f".{verb}<" for verb in _VERBS),
    *(f"{client}.{verb}(" for verb in _VERBS for client in ("axios", "api", "lient", "requests")),
)
# Written before the path: this machine, or a base that only the environment knows.
_OWN_ORIGIN = re.compile(
    rf"(?:https?://(?:localhost|127\.0\.0\.1)(?::[\d{HOLE}]+)?|{HOLE}+)?(/.*)", re.DOTALL
)


def find_fetches(survey: Survey, entrances: Sequence[Detected]) -> Iterator[Fetch]:
    program = survey.program
    routes = [(_segments(e.url), e) for e in entrances if e.kind == "route"]
    registrations = {(entrance.file, entrance.line) for entrance in entrances}
    for call in survey.calls():
        name = spelled(call.callee)
        if name not in _VERBS and name not in _FETCHERS:
            continue
        written = program.text(call.argument(0))
        own = _OWN_ORIGIN.fullmatch(re.split("[?#]", written)[0])
        if not own or own[1].startswith("//") or (call.scope.file, call.line) in registrations:
            continue
        # What is appended to a finished word is a query.
        path = re.sub(rf"(?<=\w){HOLE}+$", "", own[1])
        method = _VERBS.get(name) or _method(program, call)
        has_base = name != "fetch" or written.startswith(HOLE)
        if found := _answering(routes, _segments(path), method, has_base):
            yield Fetch(
                file=call.scope.file,
                line=call.line,
                symbol=_top_level(call, program.outline(call.scope.file)),
                method=method,
                url=path.replace(HOLE, UNKNOWN_PART),
                entrance=found.name,
            )


def _method(program: Program, call: o.Call) -> str:
    options = program.value(call.argument(1))
    if isinstance(options, o.Table) and "method" in options.entries:
        return program.literal(options.entries["method"]).upper() or ANY_METHOD
    return (
        "GET"
        if isinstance(options, o.Table | o.Function) or len(call.arguments) < 2
        else ANY_METHOD
    )


def _segments(url: str) -> list[str]:
    return [segment for segment in url.split("/") if segment]


def _answering(
    routes: list[tuple[list[str], Detected]], asked: list[str], method: str, has_base: bool
) -> Detected | None:
    """The route that fits best, if only one does. A client may put a base before the path."""
    if all(HOLE in segment for segment in asked):
        return None
    fits: dict[tuple[int, int], list[Detected]] = {}
    for served, entrance in routes:
        if ANY_METHOD in (method, entrance.method) or method in entrance.method.split("|"):
            for skipped in range(min(len(served), 3) if has_base else 1):
                if any("{" in segment and segment != UNKNOWN_PART for segment in served[:skipped]):
                    break
                if score := _agreement(served[skipped:], asked):
                    fits.setdefault((-score, skipped), []).append(entrance)
    best = fits[min(fits)] if fits else []
    return best[0] if len(best) == 1 else None


def _agreement(served: list[str], asked: list[str]) -> int:
    """How many segments are the same word; none if the route cannot answer."""
    if served and served[-1].endswith("*}"):
        served, asked = served[:-1], asked[: len(served) - 1]
    if len(served) != len(asked):
        return 0
    pairs = list(zip(served, asked, strict=True))
    if not all(one == other or "{" in one for one, other in pairs):
        return 0
    return sum(one == other for one, other in pairs)


def _top_level(call: o.Call, module: o.Module) -> str:
    for name, held in module.bindings.items():
        if isinstance(held, o.Variable | o.Scope) and held.line <= call.line <= held.end_line:
            return name
    return ""
