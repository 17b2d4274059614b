"""The commands of click, of typer, which is built on it, and of Flask's `app.cli`."""

import posixpath
from collections.abc import Iterator

from coherence.code.python.layout import module_path
from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import entry
from coherence.structure.detect.frameworks.console_scripts import scripts
from coherence.structure.detect.model import Before, Detected
from coherence.structure.detect.program import Program, library_of, spelled
from coherence.structure.detect.routers import Layer, Mount, Router, Routers, placements
from coherence.structure.detect.survey import Framework, Survey
from coherence.structure.detect.symbols import before, decorators_under, symbol_of

_LIBRARIES = ("click", "typer", "rich_click", "asyncclick", "cloup")
_DROPPED_ENDINGS = ("-command", "-cmd", "-group", "-grp")  # As click 8.2 names a command.


def detect(survey: Survey) -> Iterator[Detected]:
    program, routers = survey.program, Routers(survey, _node)
    commands = list(_connect(survey, routers))
    installed = {_started(routers, script.target): script.name for script in scripts(survey)}
    for node, call, function, inner in commands:
        for path, outer, root in placements(node, ""):
            words = [installed.get(root) or _own_name(routers, root), *path.split("/")]
            handler, framework = symbol_of(program, function), _framework(program, root)
            name = " ".join(filter(None, words))
            yield entry("command", framework, name, call, handler, [*outer, *inner])


def _node(routers: Routers, value: o.Expression) -> Router | None:
    """Groups and commands alike. A node's name is the prefix of its mount."""
    program = routers.program
    if isinstance(value, o.Function):
        return Router(value) if _registrar(routers, value) else None
    if isinstance(value, o.Call):
        made = program.library_name(value.callee, (*_LIBRARIES, "flask"))
        return (
            Router(value) if made in ("Typer", "Group", "AppGroup", "Flask", "Blueprint") else None
        )
    return None


def _parent(routers: Routers, call: o.Call) -> Router | None:
    receiver = call.receiver
    is_flask = isinstance(receiver, o.Member) and receiver.name == "cli"
    own = routers.of(receiver)
    return own or (routers.of(receiver.of) if is_flask and isinstance(receiver, o.Member) else None)


def _registrar(routers: Routers, function: o.Function) -> o.Call | None:
    for each in function.decorators:
        call = o.as_call(each, function)
        if spelled(call.callee) in ("command", "group") and (
            routers.program.library_name(call.callee, _LIBRARIES) or _parent(routers, call)
        ):
            return call
    return None


def _connect(
    survey: Survey, routers: Routers
) -> Iterator[tuple[Router, o.Call, o.Expression, list[Before]]]:
    """Mounts every node, and yields those that are commands."""
    program = survey.program
    for function, decorator, call in survey.decorated():
        word, parent = spelled(call.callee), None
        if word == "callback" and (parent := _parent(routers, call)):
            parent.layers.append(Layer(before(program, [function], "middleware")))
        if word not in ("command", "group") or not (node := routers.of(function)):
            continue
        if parent := _parent(routers, call):
            node.mounts.append(Mount(parent, _name(program, call, function)))
        inner = decorators_under(program, function, decorator)
        inner = [b for b in inner if b.symbol.file or library_of(b.symbol.name) not in _LIBRARIES]
        if word == "group":
            node.layers.append(Layer([*inner, *before(program, [function], "middleware")]))
        else:
            yield node, call, function, inner
    for call in survey.calls():
        if isinstance(inner_call := call.callee, o.Call) and inner_call.verb == "command":
            given = program.value(call.argument(0))  # `app.command()(run)`
            if isinstance(given, o.Function) and (parent := _parent(routers, inner_call)):
                mount = Mount(parent, _name(program, inner_call, given))
                yield Router(given, mounts=[mount]), call, given, []
        elif call.verb == "run" and program.library_name(call.callee, ("typer",)):
            yield Router(call), call, call.argument(0), []
    for call in survey.calls(("add_command", "add_typer")):
        if (parent := _parent(routers, call)) and (child := routers.of(call.argument(0))):
            named = program.literal(call.argument(1, "name")) or _declared_name(routers, child)
            child.mounts.append(Mount(parent, named))


def _name(program: Program, call: o.Call, function: o.Function) -> str:
    derived = function.short_name.lower().replace("_", "-")
    parent = program.result(call.receiver)
    is_typer = isinstance(parent, o.Call) and program.library_name(parent.callee, ("typer",))
    if derived.endswith(_DROPPED_ENDINGS) and not is_typer:
        derived = derived.rpartition("-")[0]
    return program.literal(call.argument(0, "name")) or derived


def _declared_name(routers: Routers, node: Router) -> str:
    if isinstance(node.origin, o.Function) and (call := _registrar(routers, node.origin)):
        return _name(routers.program, call, node.origin)
    made = node.made
    return routers.program.literal(made.argument(0, "name")) if isinstance(made, o.Call) else ""


def _started(routers: Routers, target: o.Expression) -> Router | None:
    """The node that a script is, or that its function calls."""
    program, function = routers.program, routers.program.value(target)
    calls = program.outline(function.file).calls if isinstance(function, o.Function) else ()
    called = (each for c in calls if c.scope is function for each in (c.callee, c.receiver))
    return next(filter(None, map(routers.of, [target, *called])), None)


def _own_name(routers: Routers, root: Router) -> str:
    """For a program that no script installs: its declared name, else its module's."""
    if _framework(routers.program, root) == "flask":
        return _flask_name(routers.program, root.made)
    assert root.origin is not None
    file = root.origin.file if isinstance(root.origin, o.Function) else root.origin.scope.file
    stem = posixpath.basename(module_path(file).removesuffix("/__main__"))
    declared = _declared_name(routers, root)
    return stem if declared in ("", "cli", "main") else declared


def _flask_name(program: Program, made: o.Expression | None) -> str:
    """A blueprint's commands stand under its name, unless it gives `cli_group`."""
    if not isinstance(made, o.Call) or program.library_name(made.callee, ("flask",)) == "Flask":
        return "flask"
    group = made.keywords.get("cli_group", made.argument(0, "name"))
    return f"flask {program.literal(group)}".strip()


def _framework(program: Program, root: Router) -> str:
    made = root.made.callee if isinstance(root.made, o.Call) else o.UNKNOWN
    known = (name for name in ("typer", "flask") if program.library_name(made, (name,)))
    return next(known, "click")


FRAMEWORK = Framework(
    detect=detect,
    language="python",
    libraries=(*_LIBRARIES, "flask"),
    marks=(
        "@command",
        "@group",
        "@callback",
        ".command(",
        ".add_command(",
        ".add_typer(",
        "typer.run(",
    ),
)
