"""Django's URL patterns, with the middleware in front of them, and its management commands."""

import re
from collections.abc import Iterator

from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import entry, route
from coherence.structure.detect.frameworks.django_views import LIBRARIES, Views
from coherence.structure.detect.model import ANY_METHOD, Before, Detected, Symbol
from coherence.structure.detect.program import HOLE, Program, spelled
from coherence.structure.detect.survey import Framework, Survey
from coherence.structure.detect.symbols import before, symbol_of
from coherence.structure.detect.urls import from_angles, from_pattern, join

_COMMAND = re.compile(r"(?:^|/)management/commands/([^/_][^/]*)\.py$")
_PATTERNS = {"path": from_angles, "re_path": from_pattern, "url": from_pattern}
_PASS_THROUGH = ("i18n_patterns", "format_suffix_patterns", "list", "tuple")


def detect(survey: Survey) -> Iterator[Detected]:
    program, walked = survey.program, set[o.Expression]()
    settings = [m for m in survey.modules if "ROOT_URLCONF" in m.bindings]
    for module in settings:
        named = program.literal(module.bindings["ROOT_URLCONF"])
        if named and (root := program.named(module.file, named)) not in walked:
            yield from _Walk(survey, _configured(survey, module), walked).included(root, "", ())
    # What no root was seen to include is loaded by name at run time, or by another project.
    loose = [m for m in survey.modules if "urlpatterns" in m.bindings and m not in walked]
    prefix, nested = HOLE + "/" if walked else "", set[o.Expression]()
    configured = _configured(survey, settings[0]) if settings else []
    found = {}
    for module in loose:
        reached: set[o.Expression] = set()
        found[module] = list(_Walk(survey, configured, reached).included(module, prefix, ()))
        nested |= reached - {module}
    yield from (each for module in loose if module not in nested for each in found[module])
    yield from _commands(survey)


def _configured(survey: Survey, settings: o.Module) -> list[o.Module]:
    """The settings, then their neighbours, over which a project often splits them."""
    folder = settings.file.rpartition("/")[0]
    return [settings, *(m for m in survey.modules if m.file.rpartition("/")[0] == folder)]


def _setting(program: Program, modules: list[o.Module], name: str) -> tuple[str, o.Expression]:
    held = ((module.file, program.member(module, name)) for module in modules)
    return next((pair for pair in held if pair[1] is not o.UNKNOWN), ("", o.UNKNOWN))


class _Walk:
    def __init__(self, survey: Survey, settings: list[o.Module], walked: set[o.Expression]) -> None:
        program = self._program = survey.program
        self._survey, self._walked = survey, walked
        file, listed = _setting(program, settings, "MIDDLEWARE")
        named = [program.named(file, name) for name in program.literals(listed)]
        self._middleware = before(program, named, "middleware")
        self._views = Views(program, *_setting(program, settings, "REST_FRAMEWORK"))

    def included(
        self, patterns: o.Expression, prefix: str, above: tuple[o.Expression, ...]
    ) -> Iterator[Detected]:
        program = self._program
        if (value := program.result(patterns)) in above:
            return
        if isinstance(value, o.Module):
            self._walked.add(value)
            patterns = program.member(value, "urlpatterns")
        elif isinstance(program.value(patterns), o.Call):
            patterns = value
        for item in program.items(patterns):
            if isinstance(item, o.Member) and item.name == "urls":
                yield from self._registered(program.result(item.of), prefix)
            elif isinstance(call := program.value(item), o.Call):
                yield from self._pattern(call, prefix, (*above, value))

    def _pattern(
        self, call: o.Call, prefix: str, above: tuple[o.Expression, ...]
    ) -> Iterator[Detected]:
        program = self._program
        name = program.library_name(call.callee, LIBRARIES) or spelled(call.callee)
        if name not in _PATTERNS:
            for inner in call.arguments if name in _PASS_THROUGH else [call]:
                yield from self.included(inner, prefix, above)
            return
        path = prefix + _PATTERNS[name](program.text(call.argument(0, "route")))
        view = call.argument(1, "view")
        target = program.value(view)
        if isinstance(target, o.Call) and spelled(target.callee) == "include":
            yield from self._include(target, path, above)
        elif isinstance(view, o.Member) and view.name == "urls":  # A site, such as the admin.
            yield self._foreign(call, path, symbol_of(program, view))
        else:
            for method, handler, inner_before in self._views.served(view):
                yield self._route(call, method, path, handler, inner_before)

    def _include(
        self, call: o.Call, prefix: str, above: tuple[o.Expression, ...]
    ) -> Iterator[Detected]:
        program, given = self._program, call.argument(0, "arg")
        items = program.items(given)
        if len(items) == 2 and program.literal(items[1]):  # `(patterns, "namespace")`
            given = items[0]
        if dotted := program.literal(given):
            given = program.named(call.scope.file, dotted)
        if isinstance(library := program.value(given), o.External):
            yield self._foreign(call, prefix, Symbol(library.name, ""))
        else:
            yield from self.included(given, prefix, above)

    def _registered(self, router: o.Expression, prefix: str) -> Iterator[Detected]:
        """The viewsets of a router of Django REST framework."""
        program = self._program
        if not isinstance(router, o.Call):
            return
        slash = "/" if router.keywords.get("trailing_slash", o.TRUE) is o.TRUE else ""
        for call in self._survey.calls(("register",)):
            if program.result(call.receiver) is router:
                base = prefix + from_pattern(program.text(call.argument(0, "prefix")))
                for path, served in self._views.actions(call.argument(1, "viewset")):
                    url = join(base, path).rstrip("/") + slash
                    yield self._route(call, served[0], url, *served[1:])

    def _foreign(self, call: o.Call, prefix: str, handler: Symbol) -> Detected:
        """A library's own patterns, as one entrance."""
        return self._route(call, ANY_METHOD, prefix + "{rest*}", handler, [])

    def _route(
        self, call: o.Call, method: str, path: str, handler: Symbol, inner: list[Before]
    ) -> Detected:
        return route("django", call, method, join(path), handler, [*self._middleware, *inner])


def _commands(survey: Survey) -> Iterator[Detected]:
    program = survey.program
    for path in survey.files:
        if "/commands/" in path and (match := _COMMAND.search(path)):
            command = program.member(program.outline(path), "Command")
            if command is not o.UNKNOWN:
                handler = symbol_of(program, command)
                at = handler if handler.file == path else Symbol("", path, 1)
                yield entry("command", "django", f"manage.py {match[1]}", at, handler)


FRAMEWORK = Framework(
    detect=detect,
    language="python",
    libraries=LIBRARIES,
    marks=(
        "urlpatterns",
        "ROOT_URLCONF",
        "MIDDLEWARE",
        "REST_FRAMEWORK",
        "Router(",
        "outer.register(",
    ),
)
