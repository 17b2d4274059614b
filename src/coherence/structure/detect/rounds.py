"""A call that is written once and made many times, as one call for each time."""

from collections.abc import Iterable

from coherence.structure.detect import outline as o
from coherence.structure.detect.program import Program
from coherence.structure.detect.substitution import bound, with_arguments


def rounds(program: Program, call: o.Call) -> list[o.Call]:
    """Of a loop over a written-out list."""
    given = (*call.arguments, *call.keywords.values())
    if not (loop := next(filter(None, map(_loop_in, given)), None)):
        return [call]
    return [with_arguments(call, {loop: item}) for item in program.items(loop.of)] or [call]


def forwarded(program: Program, call: o.Call, namesakes: Iterable[o.Call]) -> list[o.Call]:
    """In a helper that passes its arguments on. `namesakes` are the calls spelled like it."""
    helper = call.scope
    if not isinstance(helper, o.Function):
        return [call]
    found = []
    for caller in namesakes:
        made = with_arguments(call, bound(caller, helper))
        if made is not call and program.exported(caller.callee) is helper:
            if call.receiver is helper.parent:  # `self`, in a subclass of the router.
                made.callee = o.Member(caller.receiver, call.verb)
            found.append(made)
    return found or [call]


def _loop_in(expression: o.Expression) -> o.Each | None:
    match expression:
        case o.Each():
            return expression
        case o.Member(of=owner):
            return _loop_in(owner)
        case o.Joined(parts=parts):
            return next(filter(None, map(_loop_in, parts)), None)
    return None
