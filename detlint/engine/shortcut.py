"""The quick way through a call in which nothing unstable goes in and nothing happens."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.summary import Summary
from detlint.domain.values import ANYTHING, Value
from detlint.ir.module import POSITIONAL
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame

ALL_WANTS: Final = (1 << v.WANT_BITS) - 1


def plain_call(
    frame: Frame, generic: Summary, call: Call, receiver: Argument | None
) -> Value | None:
    """None if the call needs the long way."""
    signature, result, wants = generic.signature, generic.result, generic.wants
    if (
        result.tainted or generic.mutations or generic.emits or generic.appends or generic.raises
        or signature.free or signature.numbers or call.star or call.star_keywords
        or generic.returns or result.reach
    ):  # fmt: skip
        return None
    given = call.arguments if receiver is None else [receiver, *call.arguments]
    kinds, count = signature.kinds, len(given)
    if count > len(kinds) or (count and kinds[count - 1] > POSITIONAL):
        return None
    values = []
    for each in given:
        values.append(each.value)
    if count < len(kinds):
        keywords, names = call.keywords, signature.names
        if keywords and keywords.keys() - names:
            return None
        for position in range(count, len(kinds)):
            named = keywords.get(names[position])
            values.append(named.value if named else signature.defaults[position] or ANYTHING)
    passed_up = parameters = 0
    returned = generic.result_parameters
    for value in values:
        wanted = wants & ALL_WANTS
        if value.tainted or value.offers & wanted:
            return None
        if wanted:
            if wanted & v.IDENTITY and value.refs and not value.parameters:
                return None  # it may be a global's
            passed_up |= parameters_within(value) * wanted
        if returned & 1:
            parameters |= value.parameters
        wants >>= v.WANT_BITS
        returned >>= v.WANT_BITS
    if wants:  # it draws from a shared generator
        return None
    frame.wants |= passed_up
    return v.part_of(result, parameters) if parameters else result


def parameters_within(value: Value) -> int:
    parameters = value.parameters | (value.item.parameters if value.item else 0)
    for name, part in value.fields:
        if name[0] != "~":
            parameters |= part.parameters
    return parameters
