"""A small function that an unordered loop calls for its effects is judged as part of that loop.

`index.add(word)` may keep the last word, the first of each length, or lists of them. To find out,
the callee is evaluated once more as the body of a loop whose items are its parameters. That
evaluation is told no values, and its `appends` say what the order does to which place.
"""

from collections.abc import Iterator
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.summary import GLOBAL_CELL, LIGHT, Context, Summary, Target
from detlint.domain.values import Value
from detlint.engine import sequences
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, names_in, shape, walk
from detlint.machine.arguments import Call, CallSite
from detlint.machine.frame import SEEDS, Frame, Loop
from detlint.rules.doubts import CALL_BY_NAME
from detlint.semantics import aftermath, dependence, effects, guards, temporaries

_ROLES: Final = "<roles>"  # the mark on such a context, in the place of the seeds
_PASS: Final = "<pass>"  # the detail of the label that stands for the caller's order
# What an argument is to the loop: a bit for each of these sets of `Loop` that it would be in.
_SETS: Final = ("assigned", "derived", "items", "parts", "values", "inner")
_ASSIGNED, _DERIVED, _ITEM, _PART, _VALUE, _INNER = (1 << bit for bit in range(len(_SETS)))
_WHOLE: Final = _ASSIGNED | _DERIVED | _ITEM


def is_worth_judging(frame: Frame, generic: Summary, identifier: str, call: Call) -> bool:
    """It is called for its effects. One whose result is used is more likely to fill a memo."""
    statement = frame.discarded or ()
    is_for_effect = statement is call.node or not generic.result.kind & ~(v.NONE | v.BOOL)
    if not is_for_effect and statement[::2] != (n.AWAIT, call.node):
        return False
    if generic.weight > LIGHT or generic.is_recursive or frame.guess & CALL_BY_NAME:
        return False
    function = frame.world.function(identifier)
    return function is not None and any(
        node[0] == n.EXPRESSION or (node[0] == n.ASSIGN and node[2][0][0] != n.LOCAL)
        for node in walk(function.body)
    )


def judge_call(frame: Frame, site: CallSite) -> None:
    with guards.of_callee(frame, site.call.node):
        loops = [loop for loop in effects.active_loops(frame) if loop in frame.loops]
    nodes = [entry.node for entry in site.entries]
    # `word[0]` is a letter, where `row[0]` may be a key.
    texts = [v.SOME_TEXT if each.value.kind == v.TEXT else None for each in site.entries[:-1]]
    for loop in loops:
        sole = _sole_source(loop, nodes)
        roles = tuple(
            [_WHOLE if name_of(each) == sole else _role(frame, loop, each) for each in nodes[:-1]]
        )
        is_always_made = any(each[::2] == (n.EXPRESSION, site.call.node) for each in loop.body)
        if not is_always_made and not any(role & _DERIVED for role in roles):
            continue
        context = (*texts, v.make(v.OBJECT, (_ROLES, *roles)), 0)
        summary = frame.world.summary((site.identifier, context))
        for target, effect in summary.appends if summary else ():
            place = sequences.place_of(frame, target, nodes, site.call)
            if place is None:
                aftermath.note_elsewhere(frame, loop, target, effect, site.call.node)
            elif effect == aftermath.RENEWED:
                loop.renewed |= {shape(place): place} if is_always_made else {}
            elif not effects.is_per_item(frame, loop, place):
                aftermath.note(loop, place, effect)


def _sole_source(loop: Loop, arguments: list[Node]) -> str:
    """In `put(size, size * 2)`, passes that have one size make the same call."""
    read = names_in(tuple(arguments)) & loop.derived
    return read.pop() if len(read) == 1 and not read & (loop.items - loop.parts) else ""


def _role(frame: Frame, loop: Loop, argument: Node) -> int:
    if name := name_of(argument):
        if name[0] == "<":  # an instance that is being built, or a manager
            return _ASSIGNED
        if not effects.is_per_item(frame, loop, argument) and name not in loop.derived:
            return 0
        return sum(1 << bit for bit, each in enumerate(_SETS) if name in getattr(loop, each))
    meant = temporaries.resolved(frame, argument)
    read = names_in(meant) & loop.derived
    if not read:
        return _ASSIGNED * effects.is_per_item(frame, loop, argument)
    if not dependence.distinguishes(frame, meant, loop.items):
        return _ASSIGNED | _DERIVED
    is_part = read <= loop.parts or dependence.groups_by(frame, meant)
    shared = _PART * is_part | _VALUE * (read <= loop.values) | _INNER * (read <= loop.inner)
    return _WHOLE | shared


def roles_in(context: Context) -> tuple[int, ...]:
    """Empty unless `judge_call` has made the context."""
    mark = context[-2].constant if context and context[-2] else None
    return mark[1:] if type(mark) is tuple and mark[0] == _ROLES else ()


def run_as_pass(frame: Frame, roles: tuple[int, ...]) -> None:
    """In place of running the body. It leaves nothing in the frame but `appends`."""
    frame.env[SEEDS] = v.ANYTHING
    loop = _enter(frame, dict(zip(frame.entries, roles, strict=False)))
    start = frame.env.copy()
    frame.execute(loop.body)
    if loop.grown and "len" in names_in(loop.body):  # it may ask how full they are by now
        frame.env, frame.dead, frame.guards = start, False, []
        frame.execute(loop.body)
    found = dict(_labelled_places(frame))
    for table in loop.sorts_entries_of:
        if (target := places.target_of(frame, table)) in found:
            del found[target]
    renewed = [(place, aftermath.RENEWED) for place in loop.renewed.values()]
    for place, effect in (*loop.afterwards.values(), *renewed):
        if target := places.target_of(frame, place):
            found[target] = effect
    frame.appends = found
    frame.result = frame.yielded = v.NOTHING
    for record in (frame.mutated, frame.hits, frame.writes, frame.raised, frame.consulted):
        record.clear()


def _enter(frame: Frame, roles: dict[str, int]) -> Loop:
    items = tuple([(n.LOCAL, 0, name) for name, role in roles.items() if role & _DERIVED])
    loop = Loop((n.TUPLE, 0, items), frame.function.body)
    loop.is_a_call = True
    loop.labels = (levels.new_label(levels.ORDER, "DET101", (frame.identifier, 0), _PASS),)
    for bit, each in enumerate(_SETS):
        setattr(loop, each, {name for name, role in roles.items() if role >> bit & 1})
    dependence.trace_body(frame, loop)
    loop.assigned -= {node[2] for node in walk(loop.body) if node[0] == n.GLOBAL}
    for name in roles:  # only an instance that is followed keeps what is stored in it
        value = frame.env[name]
        if len(value.refs) == 1 and value.refs[0][0] == v.INSTANCE:
            frame.env[name] = v.changed(value, refs=((v.EXACT, value.refs[0][1]),))
    frame.loops.append(loop)
    frame.unordered.append(loop)
    return loop


def _labelled_places(frame: Frame) -> Iterator[tuple[Target, int]]:
    for name, value in frame.mutated.items():
        if name in frame.entries:
            yield from _within(value, (frame.entries[name], ()))
    for cell, value in frame.writes.items():
        if cell[0] == GLOBAL_CELL:
            yield from _within(value, (cell, ()))


def _within(value: Value, target: Target) -> Iterator[tuple[Target, int]]:
    root, steps = target
    if not value.unstable or len(steps) > places.MAX_TARGET_STEPS:
        return
    if levels.CHOICE in _levels(value) and value.kind & v.CONTAINER:
        yield target, aftermath.CHOSEN
    elif value.item is not None:
        found = _levels(value.item)
        if levels.VALUE in found:
            yield target, aftermath.ENTRIES_CLASH
        elif levels.ORDER in found:
            yield target, aftermath.ENTRIES_GROW
    for name, part in value.fields:
        if name[0] in ".[":
            yield from _within(part, (root, (*steps, name)))


def _levels(value: Value) -> set[int]:
    return {label.level for label in value.labels if label.detail == _PASS}
