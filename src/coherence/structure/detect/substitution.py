"""Puts values in the place of parameters and loop variables. What holds none stays itself."""

from collections.abc import Mapping
from dataclasses import replace

from coherence.structure.detect import outline as o

Values = Mapping[o.Expression, o.Expression]


def bound(call: o.Call, function: o.Function) -> Values:
    """What the call gives for each parameter, as far as that is known."""
    taking = [each for each in function.parameters if each.name not in ("self", "cls")]
    values: dict[o.Expression, o.Expression] = {}
    for position, each in enumerate(taking):
        is_positional = not any(earlier.is_rest for earlier in taking[:position])
        given = call.argument(position if is_positional else None, each.name)
        if each.is_rest:
            values[each] = o.Items(call.arguments[position:])
        elif given is not o.UNKNOWN:
            values[each] = given
    return values


def with_arguments(call: o.Call, values: Values) -> o.Call:
    arguments = [substituted(each, values) for each in call.arguments]
    keywords = {key: substituted(each, values) for key, each in call.keywords.items()}
    is_same = (arguments, keywords) == (call.arguments, call.keywords)
    return call if is_same else replace(call, arguments=arguments, keywords=keywords)


def substituted(expression: o.Expression, values: Values) -> o.Expression:
    match expression:
        case o.Member(of=owner) if (new := substituted(owner, values)) is not owner:
            return o.Member(new, expression.name)
        case o.Joined(parts=parts) if (put := [substituted(p, values) for p in parts]) != parts:
            return o.Joined(put)
        case o.Call():
            return with_arguments(expression, values)
        case o.Comprehension(loop=loop, item=item) if (
            new := substituted(loop.of, values)
        ) is not loop.of:
            each = o.Each(new)
            return o.Comprehension(each, substituted(item, {**values, loop: each}))
        # Not one that holds a call: a router is known by the very call that made it.
        case o.Variable(value=o.Joined() | o.Comprehension() as held) if (
            new := substituted(held, values)
        ) is not held:
            return new
    return values.get(expression, expression)
