"""`app.use(...)` and `app.get(path, ...middleware, handler)`, as Express and Hono write them."""

import re
from collections.abc import Callable, Iterator

from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import route
from coherence.structure.detect.model import Detected
from coherence.structure.detect.program import HOLE
from coherence.structure.detect.routers import Layer, Make, Mount, Place, Routers, placements
from coherence.structure.detect.survey import Survey
from coherence.structure.detect.symbols import before, handled_by
from coherence.structure.detect.urls import METHODS, as_pattern, from_colons, join, method_of

VERBS = (*METHODS, "all")
MARKS = (
    ".use(",
    ".route(",
    *(f"{owner}.{verb}(" for verb in VERBS for owner in ("app", "outer", "outes", "api")),
    *(f".{verb}({quote}/" for verb in VERBS for quote in "\"'`"),
)


class Chains:
    def __init__(
        self,
        framework: str,
        survey: Survey,
        make: Make,
        covered: Callable[[str], re.Pattern[str]],
    ) -> None:
        """`covered` gives the paths that middleware serves, from the pattern of its own."""
        self._framework, self._covered = framework, covered
        self._program, self._routers = survey.program, Routers(survey, make)

    def paths(self, first: o.Expression) -> list[str]:
        """Empty if the argument is code and not a path."""
        texts = (self._program.text(item) for item in self._program.items(first))
        return [from_colons(t) for t in texts if t.lstrip(HOLE).startswith(("/", "*")) or not t]

    def use(self, call: o.Call) -> None:
        if not (parent := self._routers.of(call.receiver)):
            return
        paths, (file, offsets) = self.paths(call.argument(0)), self._routers.place(call)
        given = self._flattened(call.arguments[1:] if paths else call.arguments)
        children = [self._routers.of(each) for each in given]
        if not paths and len(given) > 1 and children[-1] and self._is_unknown(given[0]):
            paths, given, children = [HOLE], given[1:], children[1:]
        for path in paths or [""]:
            covered = self._covered(as_pattern(join(path))) if path else None
            for position, (each, child) in enumerate(zip(given, children, strict=True)):
                place = Place(file, (*offsets, position))
                if child:
                    child.mounts.append(Mount(parent, path, place=place))
                elif not self._handles_errors(each):
                    found = before(self._program, [each], "middleware")
                    parent.layers.append(Layer(found, place, covered))

    def routes(
        self, call: o.Call, methods: list[str], arguments: list[o.Expression]
    ) -> Iterator[Detected]:
        program = self._program
        if not arguments or not (router := self._routers.of(call.receiver)):
            return
        if isinstance(router.origin, o.Call) and router.origin.verb == "route":
            paths, given = [""], self._flattened(arguments)  # `app.route("/a").get(read)`
        else:
            paths, given = self.paths(arguments[0]) or [HOLE], self._flattened(arguments[1:])
        if not given:
            return
        handler, wrappers = handled_by(program, given[-1])
        inner = [*before(program, given[:-1], "middleware"), *wrappers]
        method = method_of(method for method in methods if method != "all")
        for path in paths:
            for url, outer, _ in placements(router, path, self._routers.place(call)):
                url = from_colons(url).rstrip("/") or "/"
                yield route(self._framework, call, method, url, handler, [*outer, *inner])

    def _flattened(self, arguments: list[o.Expression]) -> list[o.Expression]:
        lists = ((each, self._program.items(each)) for each in arguments)
        return [item for each, items in lists for item in items or self._unless_empty(each)]

    def _unless_empty(self, given: o.Expression) -> list[o.Expression]:
        return [given] if given is not o.UNKNOWN and self._is_unknown(given) else []

    def _is_unknown(self, given: o.Expression) -> bool:
        return not isinstance(self._program.exported(given), o.Function | o.Call | o.Joined)

    def _handles_errors(self, given: o.Expression) -> bool:
        function = self._program.result(given)
        return isinstance(function, o.Function) and len(function.parameters) == 4
