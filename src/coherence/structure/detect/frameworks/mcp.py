"""The tools of an MCP server, in Python and in TypeScript."""

from collections.abc import Iterator

from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import entry
from coherence.structure.detect.model import Detected
from coherence.structure.detect.program import Program, spelled
from coherence.structure.detect.survey import Framework, Survey
from coherence.structure.detect.symbols import decorators_under, handled_by, symbol_of, unwrapped

_PYTHON = ("mcp", "fastmcp")
_SCRIPT = ("@modelcontextprotocol", "mcp-handler", "fastmcp")
_DISPATCHER = "call_tool"  # A low-level server's one handler for all its tools.


def detect_python(survey: Survey) -> Iterator[Detected]:
    program = survey.program
    for function, decorator, call in survey.decorated():
        if call.verb in ("tool", _DISPATCHER) and _is_server(program, call.receiver, _PYTHON):
            name = program.literal(call.argument(0, "name")) or function.short_name
            inner = decorators_under(program, function, decorator)
            yield entry("tool", "mcp", f"tool {name}", call, symbol_of(program, function), inner)
    curried = (call for call in survey.calls() if isinstance(call.callee, o.Call))
    for call in (*survey.calls(("tool", "add_tool")), *curried):
        setup = call.callee if isinstance(call.callee, o.Call) else call  # `server.tool()(run)`
        if setup.verb in ("tool", "add_tool") and _is_server(program, setup.receiver, _PYTHON):
            handler, wrappers = unwrapped(program, call.argument(0, "fn"))
            if isinstance(run := program.value(handler), o.Function):
                name = program.literal(setup.argument(None, "name")) or run.short_name
                yield entry("tool", "mcp", f"tool {name}", call, symbol_of(program, run), wrappers)


def detect_script(survey: Survey) -> Iterator[Detected]:
    program = survey.program
    for call in survey.calls(("tool", "registerTool", "setRequestHandler")):
        if len(call.arguments) < 2 or not _is_server(program, call.receiver, _SCRIPT):
            continue
        name = program.literal(call.arguments[0]) or spelled(call.arguments[0])
        if call.verb == "setRequestHandler":
            if name not in ("CallToolRequestSchema", "tools/call"):
                continue
            name = _DISPATCHER
        yield entry("tool", "mcp", f"tool {name}", call, *handled_by(program, call.arguments[-1]))


def _is_server(program: Program, receiver: o.Expression, libraries: tuple[str, ...]) -> bool:
    value = program.result(receiver)
    if isinstance(value, o.Parameter):
        if value.annotation is o.UNKNOWN:
            return value.name in ("mcp", "server")
        return bool(program.library_name(value.annotation, libraries))
    return isinstance(value, o.Call) and bool(program.library_name(value.callee, libraries))


PYTHON = Framework(
    detect=detect_python,
    language="python",
    libraries=_PYTHON,
    marks=("@tool", f"@{_DISPATCHER}", ".tool(", ".add_tool("),
)
SCRIPT = Framework(
    detect=detect_script,
    language="typescript",
    libraries=_SCRIPT,
    marks=(".tool(", ".registerTool(", ".setRequestHandler("),
)
