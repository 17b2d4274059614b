"""What a Django view answers to, and what stands before it: functions, classes and viewsets."""

from collections.abc import Iterable, Iterator

from coherence.structure.detect import outline as o
from coherence.structure.detect.model import Before, Symbol
from coherence.structure.detect.program import Program, library_of, spelled
from coherence.structure.detect.symbols import before, symbol_of, unwrapped
from coherence.structure.detect.urls import METHODS, from_pattern, method_of

LIBRARIES = ("django", "rest_framework")
Served = tuple[str, Symbol, list[Before]]  # A method, its handler, and what precedes that.

_REQUIRED = {"require_POST": ["post"], "require_GET": ["get"], "require_safe": ["get"]}
_POLICIES = ("authentication_classes", "permission_classes")
# A viewset's action: its method, whether it is about one object, and its word in library classes.
_ACTIONS = {
    "list": ("get", False, "List"),
    "create": ("post", False, "Create"),
    "retrieve": ("get", True, "Retrieve"),
    "update": ("put", True, "Update"),
    "partial_update": ("patch", True, "Update"),
    "destroy": ("delete", True, "Destroy"),
}
_FORMS = ("Form", "Create", "Update", "Delete", "Login", "Password")


class Views:
    def __init__(self, program: Program, settings_file: str, rest_settings: o.Expression) -> None:
        self._program = program
        table = program.value(rest_settings)
        self._defaults = {
            policy: [
                program.named(settings_file, dotted)
                for dotted in program.literals(program.member(table, f"DEFAULT_{policy.upper()}"))
            ]
            for policy in _POLICIES
        }

    def served(self, given: o.Expression) -> Iterator[Served]:
        program = self._program
        view, wrappers = unwrapped(program, given)
        value = program.value(view)
        if isinstance(value, o.Call) and value.verb == "as_view":
            found = self._class_view(value)
        else:
            found = [self._function_view(view)]
        return ((method, handler, [*wrappers, *inner]) for method, handler, inner in found)

    def actions(self, given: o.Expression) -> Iterator[tuple[str, Served]]:
        """A viewset's routes, each with its path below the viewset's own."""
        program, view = self._program, self._program.value(given)
        keys = (program.member(view, name) for name in ("lookup_url_kwarg", "lookup_field"))
        key = f"{{{next(filter(None, map(program.literal, keys)), 'pk')}}}"
        inherited = " ".join(self._library_bases(view))
        inherited = inherited.replace("ReadOnlyModelViewSet", "ListRetrieve")
        allowed = program.literals(program.member(view, "http_method_names")) or METHODS
        for name, (method, is_detail, word) in _ACTIONS.items():
            is_given = word in inherited or "ModelViewSet" in inherited
            if method in allowed and (is_given or program.member(view, name) is not o.UNKNOWN):
                yield key if is_detail else "", self._method(given, name, [method], {})
        for function, action in self._extra_actions(view):
            path = from_pattern(program.literal(action.argument(None, "url_path")))
            path = path or function.short_name
            methods = program.literals(action.argument(0, "methods")) or ["get"]
            served = self._method(given, function.short_name, methods, action.keywords)
            is_detail = action.argument(1, "detail") is o.TRUE
            yield f"{key}/{path}" if is_detail else path, served

    def _function_view(self, view: o.Expression) -> Served:
        program, value = self._program, self._program.value(view)
        methods: list[str] = []
        policies: dict[str, o.Expression] = {}
        plain, is_rest = [], False
        for decorator in value.decorators if isinstance(value, o.Function) else ():
            call = decorator if isinstance(decorator, o.Call) else None
            name = program.library_name(call.callee if call else decorator, LIBRARIES)
            if call and name in _POLICIES:
                policies[name] = call.argument(0)
            elif call and name in ("api_view", "require_http_methods"):
                methods = program.literals(call.argument(0, "http_method_names")) or ["get"]
                is_rest |= name == "api_view"
            elif name in _REQUIRED:
                methods = _REQUIRED[name]
            else:
                plain.append(decorator)
        checks = self._policies(o.UNKNOWN, policies) if is_rest else []
        inner = [*before(program, plain, "decorator"), *checks]
        return method_of(methods), symbol_of(program, view), inner

    def _class_view(self, call: o.Call) -> list[Served]:
        program, view = self._program, self._program.value(call.receiver)
        if isinstance(mapping := program.value(call.argument(0, "actions")), o.Table):
            named = ((method, program.literal(name)) for method, name in mapping.entries.items())
            return [self._method(call.receiver, name, [m], call.keywords) for m, name in named]
        own = [m for m in METHODS if isinstance(view, o.Class) and m in view.bindings]
        offered = self._generic_methods(view)
        offered += [m for m in METHODS if program.member(view, m) is not o.UNKNOWN]
        allowed = program.literals(program.member(view, "http_method_names")) or METHODS
        rest = [m for m in METHODS if m in offered and m in allowed and m not in own]
        served = [self._method(call.receiver, m, [m], call.keywords) for m in own]
        if rest or not own:
            served.append(self._method(call.receiver, "", rest, call.keywords))
        return served

    def _generic_methods(self, view: o.Expression) -> list[str]:
        methods = []
        for base in self._library_bases(view):
            if base.endswith("APIView"):
                methods += [method for method, _, word in _ACTIONS.values() if word in base]
            elif base.endswith("View") and base not in ("View", "RedirectView"):
                methods += ["get", "post"] if base.startswith(_FORMS) else ["get"]
        return methods

    def _method(
        self, given: o.Expression, name: str, methods: list[str], set_here: dict[str, o.Expression]
    ) -> Served:
        """An inherited method calls the subclass's hooks, so the whole class is its handler."""
        program, view = self._program, self._program.value(given)
        ancestry = program.ancestry(view)
        mixins = [base for base in ancestry[1:] if _is_mixin(base)]
        inner = before(program, self._decorators(view, "dispatch"), "decorator")
        inner += before(program, mixins, "mixin")
        if isinstance(view, o.Class) and "dispatch" in view.bindings:
            inner += before(program, [view.bindings["dispatch"]], "mixin")
        if any(isinstance(b, o.External) and library_of(b.name) == LIBRARIES[1] for b in ancestry):
            inner += self._policies(view, set_here)
        inner += before(program, self._decorators(view, name), "decorator") if name else []
        own = view.bindings.get(name) if isinstance(view, o.Class) else None
        handler = own if isinstance(own, o.Function) else given
        return method_of(methods), symbol_of(program, handler), inner

    def _decorators(self, view: o.Expression, name: str) -> Iterator[o.Expression]:
        """Those of one method, whether written on it or with `name=` on a class."""
        program, method = self._program, self._program.member(view, name)
        written = [d for each in program.ancestry(view) for d in _on_class(program, each, name)]
        for decorator in [*written, *(method.decorators if isinstance(method, o.Function) else ())]:
            if not isinstance(decorator, o.Call):
                yield decorator
            elif (called := spelled(decorator.callee)) == "method_decorator":
                yield from program.items(decorator.argument(0, "decorator"))
            elif called != "action":
                yield decorator

    def _policies(self, view: o.Expression, set_here: dict[str, o.Expression]) -> list[Before]:
        program, found = self._program, []
        for policy in _POLICIES:
            chooser = program.member(view, "get_permissions")
            listed = set_here.get(policy) or program.member(view, policy)
            if policy == "permission_classes" and chooser is not o.UNKNOWN:
                found.append(chooser)
            else:
                found += self._defaults[policy] if listed is o.UNKNOWN else program.items(listed)
        return before(program, found, "permission")

    def _library_bases(self, view: o.Expression) -> list[str]:
        bases = (base for base in self._program.ancestry(view) if isinstance(base, o.External))
        return [base.name.rpartition(".")[2] for base in bases]

    def _extra_actions(self, view: o.Expression) -> Iterable[tuple[o.Function, o.Call]]:
        classes = [c for c in reversed(self._program.ancestry(view)) if isinstance(c, o.Class)]
        held = {name: value for each in classes for name, value in each.bindings.items()}
        return [
            (function, decorator)
            for function in held.values()
            if isinstance(function, o.Function)
            for decorator in function.decorators
            if isinstance(decorator, o.Call) and spelled(decorator.callee) == "action"
        ]


def _is_mixin(base: o.Class | o.External) -> bool:
    """Whether the base class has a say before the method is called."""
    if isinstance(base, o.Class):
        return any(name in base.bindings for name in ("dispatch", "initial", "test_func"))
    return base.name.endswith(("RequiredMixin", "TestMixin"))


def _on_class(program: Program, view: o.Class | o.External, name: str) -> Iterator[o.Call]:
    for decorator in view.decorators if isinstance(view, o.Class) else ():
        if (
            isinstance(decorator, o.Call)
            and spelled(decorator.callee) == "method_decorator"
            and program.literal(decorator.argument(1, "name")) == name
        ):
            yield decorator
