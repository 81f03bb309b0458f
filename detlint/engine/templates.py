"""Running a part of a template, which is given its variables as the call's keywords.

Nothing is known of a template's variables until it is rendered, so unlike a function it has no
generic summary. It is always evaluated for what it is given.
"""

from typing import Final

from detlint.domain import trail
from detlint.domain import values as v
from detlint.domain.labels import Label
from detlint.domain.shapes import bounded, map_labels, portable, without_crowds
from detlint.domain.slots import Slots
from detlint.domain.summary import Summary
from detlint.domain.values import ANYTHING, Value
from detlint.engine import invocation
from detlint.heap import exits
from detlint.ir.module import POSITIONAL, STAR_KWARGS, Function
from detlint.ir.templates import SCOPE, is_literal, is_template, split_id
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.rules.doubts import RENDERED
from detlint.semantics import derivation, seeding

_DEEPEST: Final = 12  # parts that run one another
_RECURSION: Final = 4  # what a part that runs itself counts for
_VALUE_DEPTH: Final = 4


def run(frame: Frame, identifier: str, call: Call) -> Value:
    function = frame.world.function(identifier)
    path, _, part = split_id(identifier)
    slots = Slots(frame.trail, f"the {part or 'template'}", 0)
    summary = function and _summary(frame, identifier, function, call, slots)
    if not summary:
        for each in call.everything():
            exits.stop_following(frame, each.value, each.node, "is handed to a template", bool)
        return derivation.derive(frame, call)
    invocation.take_over(frame, summary, slots, call)
    result = slots.restore(summary.result, call.node[1], trail.RENDERED)
    result = map_labels(result, lambda label: (label.doubted(RENDERED),))
    is_outermost = is_literal(path) and not is_literal(frame.identifier)
    return _out_of_literal(frame, result, call) if is_outermost else result


def _summary(
    frame: Frame, identifier: str, function: Function, call: Call, slots: Slots
) -> Summary | None:
    left = frame.fuel if is_template(frame.identifier) else _DEEPEST
    left -= _RECURSION if identifier == frame.identifier else 1
    if left < 0:
        return None

    def told(argument: Argument) -> Value:
        value = bounded(portable(argument.value, constants=True), _VALUE_DEPTH)
        site = frame.site(argument.node)
        return slots.abstract(without_crowds(value), site, blames_caller=is_literal(identifier))

    rest = call.star_keywords
    context: list[Value | None] = []
    for name, kind, default, _, _ in function.parameters:
        if name == SCOPE:
            hands_on = kind == STAR_KWARGS
            fields = {
                f"[{key}": told(each)
                for key, each in sorted(call.keywords.items())
                if key[0] == "<" or (hands_on and each.value is not ANYTHING)
            }
            item = told(rest) if rest and hands_on else None
            context.append(v.make(v.DICT, item=item, fields=v.sorted_fields(fields)))
        elif given := call.keywords.get(name, None if kind == POSITIONAL else rest):
            context.append(told(given))
        else:
            context.append(v.constant_value(default[2]) if default else None)
    task = identifier, (*context, portable(seeding.state(frame), constants=True), left)
    summary = frame.world.summary(task) or frame.world.echo(task)
    slots.task = frame.world.position(task)
    return summary


def _out_of_literal(frame: Frame, text: Value, call: Call) -> Value:
    """A template in a string has no lines to point at, so what it is given takes the blame."""
    notable = [each for key, each in call.keywords.items() if key[0] != "<" and each.value.notable]
    site = frame.site(notable[0].node if len(notable) == 1 else call.node)

    def moved(label: Label) -> tuple[Label]:
        if not is_literal(label.place[0]):
            return (label,)
        blamed = label._replace(place=site, step=site[1])
        frame.trail.link(blamed, trail.Edge(label.doubts, 0, trail.ORDERED, "", label))
        return (blamed,)

    return map_labels(text, moved)
