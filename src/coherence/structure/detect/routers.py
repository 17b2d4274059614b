"""Routers mounted in routers: the shape that most frameworks share, for URLs and commands alike."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from coherence.structure.detect import outline as o
from coherence.structure.detect.model import Before
from coherence.structure.detect.program import spelled
from coherence.structure.detect.survey import Survey
from coherence.structure.detect.urls import join

_MOST_HANDOVERS = 3  # How many times a router is followed from a call into a function.
_ROUTER_NAME = re.compile("app|api|rout|bp|blueprint|server|cli|group", re.IGNORECASE)


class Place(NamedTuple):
    """When a registration happens: at these offsets, a call within a call, from one file."""

    file: str
    offsets: tuple[int, ...]


class Layer(NamedTuple):
    before: Sequence[Before]
    place: Place | None = None  # If set, it serves only what is registered after it.
    paths: re.Pattern[str] | None = None


class Mount(NamedTuple):
    parent: "Router"
    prefix: str = ""
    before: Sequence[Before] = ()
    place: Place | None = None
    replaces_prefix: bool = False
    is_own_application: bool = False  # Only the parent's middleware reaches it.


@dataclass(eq=False)
class Router:
    origin: o.Call | o.Function | None
    prefix: str = ""
    layers: list[Layer] = field(default_factory=list)
    mounts: list[Mount] = field(default_factory=list)
    template: "Router | None" = None  # For one call of a factory, the router as written in there.

    @property
    def made(self) -> o.Call | o.Function | None:
        return self.template.made if self.template else self.origin


class Placement(NamedTuple):
    url: str
    before: list[Before]
    root: Router


class Routers:
    def __init__(self, survey: Survey, make: "Make"):
        """`make` gives the router that a call, a function or a parameter's type stands for."""
        self.program, self._make = survey.program, make
        self._known: dict[o.Expression, Router | None] = {}
        self._handed: dict[o.Expression, tuple[Router, Place]] = {}
        plain = [call for call in survey.calls() if call.arguments]
        for _ in range(_MOST_HANDOVERS):
            for call in plain:
                if isinstance(call.receiver, o.Call):
                    self.of(call.receiver)  # Link by link, so that no chain is followed in one go.
                self._hand_over(call)
            self._known = {value: router for value, router in self._known.items() if router}

    def of(self, expression: o.Expression) -> Router | None:
        value = self.program.exported(expression)
        if value in self._handed:
            return self._handed[value][0]
        if value not in self._known:
            self._known[value] = None
            self._known[value] = self._make(self, value) or self._returned(value)
        return self._known[value]

    def _returned(self, value: o.Expression) -> Router | None:
        """Each call of a factory makes a router of its own, with all that the factory registers."""
        function = self.program.exported(value.callee) if isinstance(value, o.Call) else None
        if not isinstance(function, o.Function) or not function.returns:
            return None
        assert isinstance(value, o.Call)
        inner = self.of(function.returns[-1])
        if not inner or not isinstance(inner.origin, o.Call) or inner.origin.scope is not function:
            return inner
        router = Router(value, template=inner)
        inner.mounts.append(Mount(router, place=Place(value.scope.file, (value.end,))))
        return router

    def place(self, call: o.Call) -> Place:
        receiver = call.receiver
        while isinstance(receiver, o.Call):  # The start of `app.use(a).get(b)`.
            receiver = receiver.receiver
        return self._place(receiver, call)

    def _place(self, router: o.Expression, call: o.Call) -> Place:
        if handed := self._handed.get(self.program.result(router)):
            return Place(handed[1].file, (*handed[1].offsets, call.end))
        return Place(call.scope.file, (call.end,))

    def _hand_over(self, call: o.Call) -> None:
        """After `add_routes(app)`, that function's parameter is the router."""
        for position, argument in enumerate(call.arguments):
            # Following every argument would parse half the project.
            if not _ROUTER_NAME.search(spelled(argument)) or not (router := self.of(argument)):
                continue
            function = self.program.exported(call.callee)
            if isinstance(function, o.Function):
                taking = [p for p in function.parameters if p.name not in ("self", "cls")]
                for parameter in taking[position : position + 1]:
                    self._handed.setdefault(parameter, (router, self._place(argument, call)))


Make = Callable[[Routers, o.Expression], Router | None]
FromCall = Callable[[Routers, o.Call], Router | None]


def or_typed_as(libraries: tuple[str, ...], types: tuple[str, ...]) -> Callable[[FromCall], Make]:
    """For a function that reads calls: a parameter of one of these types is a router too."""

    def widened(from_call: FromCall) -> Make:
        def make(routers: Routers, value: o.Expression) -> Router | None:
            if isinstance(value, o.Parameter):
                is_router = routers.program.library_name(value.annotation, libraries) in types
                return Router(None) if is_router else None
            return from_call(routers, value) if isinstance(value, o.Call) else None

        return make

    return widened


def placements(
    router: Router, path: str, place: Place | None = None, below: tuple[Router, ...] = ()
) -> Iterator[Placement]:
    """Each full path at which something registered on the router is served."""
    serving = [layer for layer in router.layers if _serves(layer, router, path, place)]
    prefix, template = router.prefix, router.template
    while template and template not in below:
        serving[:0] = (layer for layer in template.layers if _serves(layer, template, path, None))
        prefix, template = template.prefix + prefix, template.template
    own = [each for layer in serving for each in layer.before]
    mounts = [mount for mount in router.mounts if mount.parent not in (router, *below)]
    if not mounts:
        yield Placement(join(prefix, path), own, router)
    for mount in mounts:
        whole = join(mount.prefix, "" if mount.replaces_prefix else prefix, path)
        for above in placements(mount.parent, whole, mount.place, (router, *below)):
            kept = [
                b for b in above.before if b.via == "middleware" or not mount.is_own_application
            ]
            yield Placement(above.url, [*kept, *mount.before, *own], above.root)


def _serves(layer: Layer, router: Router, path: str, place: Place | None) -> bool:
    if layer.paths and not layer.paths.fullmatch(join(path)):
        return False
    if layer.place is None or place is None:
        return True
    if layer.place.file == place.file:
        return layer.place.offsets <= place.offsets
    # Whoever imports a router finds its own file already run. Any other order is unknown.
    return isinstance(router.origin, o.Call) and layer.place.file == router.origin.scope.file
