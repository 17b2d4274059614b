"""Celery's tasks."""

from collections.abc import Iterator

from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import entry
from coherence.structure.detect.model import Detected
from coherence.structure.detect.program import Program
from coherence.structure.detect.survey import Framework, Survey
from coherence.structure.detect.symbols import before, decorators_under, symbol_of

_LIBRARIES = ("celery",)


def detect(survey: Survey) -> Iterator[Detected]:
    program = survey.program
    for function, decorator, call in survey.decorated():
        if _registers(program, call):
            name = program.literal(call.argument(None, "name")) or function.short_name
            base = before(program, [call.argument(None, "base")], "mixin")
            inner = [*base, *decorators_under(program, function, decorator)]
            yield entry("task", "celery", f"task {name}", call, symbol_of(program, function), inner)


def _registers(program: Program, call: o.Call) -> bool:
    if program.library_name(call.callee, _LIBRARIES) in ("shared_task", "task"):
        return True
    application = program.result(call.receiver) if call.verb == "task" else None
    return isinstance(application, o.Call) and bool(
        program.library_name(application.callee, _LIBRARIES)
    )


FRAMEWORK = Framework(
    detect=detect, language="python", libraries=_LIBRARIES, marks=("@task", "shared_task")
)
