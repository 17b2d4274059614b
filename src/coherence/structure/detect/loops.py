"""A call in a loop over a written-out list, as one call for each round."""

from dataclasses import replace

from coherence.structure.detect import outline as o
from coherence.structure.detect.program import Program


def rounds(program: Program, call: o.Call) -> list[o.Call]:
    given = (*call.arguments, *call.keywords.values())
    if not (loop := next(filter(None, map(_loop_in, given)), None)):
        return [call]
    return [
        replace(
            call,
            arguments=[_with(argument, loop, item) for argument in call.arguments],
            keywords={key: _with(value, loop, item) for key, value in call.keywords.items()},
        )
        for item in program.items(loop.of)
    ] or [call]


def _loop_in(expression: o.Expression) -> o.Each | None:
    match expression:
        case o.Each():
            return expression
        case o.Member(of=owner):
            return _loop_in(owner)
        case o.Joined(parts=parts):
            return next(filter(None, map(_loop_in, parts)), None)
    return None


def _with(expression: o.Expression, loop: o.Each, item: o.Expression) -> o.Expression:
    match expression:
        case o.Member(of=owner, name=name):
            return o.Member(_with(owner, loop, item), name)
        case o.Joined(parts=parts):
            return o.Joined([_with(part, loop, item) for part in parts])
    return item if expression is loop else expression
