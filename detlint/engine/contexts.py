"""Whether a call is worth evaluating for its own arguments, and what the callee is told then.

Small callees are followed deep. A callee that runs much code is followed a call or two, since
each context of a large framework costs as much as the framework, and tells ever less.
"""

from functools import cache
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels
from detlint.domain.shapes import (
    all_labels,
    bounded,
    keep_labels,
    portable,
    rebuild,
    without_crowds,
)
from detlint.domain.slots import Slots
from detlint.domain.summary import FAR, MAX_WEIGHT, Context, Summary
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame

MAX_CALL_DEPTH: Final = 6
_VALUE_DEPTH: Final = 4
_WANTED_REACH: Final = 4
_LIGHT: Final = 96
_GENERIC_BREADTH: Final = 32
_BREADTH: Final = 12
_RECURSIVE_BREADTH: Final = 2


def context_for(
    frame: Frame,
    generic: Summary,
    entries: list[Argument],
    wants: int,
    slots: Slots,
    has_receiver: bool,
    is_recursive: bool,
) -> Context:
    """The empty context if the generic summary will do."""
    order_limit, value_limit, wanted_limit = _limits(generic)
    if frame.is_test:  # only what is compared matters there
        order_limit, value_limit, wanted_limit = (
            min(order_limit, 2),
            min(value_limit, 2),
            wanted_limit // 4,
        )
    told, flags, furthest = [], [], 0
    for position, entry in enumerate(entries):
        value = entry.value
        reach = 0
        if value.tainted:
            value = without_crowds(value)
            of_order, of_value = _reach(value, frame.generic)
            reach = max(min(of_order, order_limit), min(of_value, value_limit))
        if wants and (offered := value.offers & (wants >> position * v.WANT_BITS)):
            if offered == v.FLAGS and not reach:
                flags.append(position)
            reach = max(reach, wanted_limit, bool(offered & v.CALLEE))
            if position == len(entries) - 1:
                reach = MAX_CALL_DEPTH  # there are few states of seeding
        if reach:
            told.append(position)
            furthest = max(furthest, reach)
    if not told:
        return ()
    depth = max(MAX_CALL_DEPTH + 1 - furthest, frame.depth + 1)
    depth = min(depth + 2 * is_recursive, MAX_CALL_DEPTH)
    context: list[Value | None] = [None] * len(entries)
    for position, entry in enumerate(entries):
        value = entry.value
        # Flags often decide whether something is sorted, and cost little once we look again.
        is_flag = depth < 4 and value.kind in (v.BOOL, v.NONE) and value.constant is not v.VARIES
        if position in flags and position in told:
            context[position] = _as_flag(value)
        elif position in told or is_flag:
            if value.unstable and (frame.depth or value.refs):
                value = _without_choices(value)
            if generic.weight == MAX_WEIGHT and value.tainted:
                value = _skeleton(value)
            constants = is_flag or bool(wants >> position * v.WANT_BITS & v.CONSTANTS)
            blames_caller = entry.node[0] != n.LOCAL or not (has_receiver and position == 0)
            is_captured = entry.node[1] == entries[-1].node[1] and entry.node[0] != n.OPAQUE
            context[position] = slots.abstract(
                _plain(without_crowds(bounded(portable(value, constants), _VALUE_DEPTH))),
                frame.site(entry.node),
                blames_caller and not is_captured,
            )
    return (*context, depth)


def _limits(callee: Summary) -> tuple[int, int, int]:
    """How many calls deep to follow into it: orders, other labels, and what it wants to know."""
    writes = callee.nearest_output < FAR
    if callee.weight <= _LIGHT:
        return MAX_CALL_DEPTH, MAX_CALL_DEPTH - 2 * (not writes), _WANTED_REACH
    if callee.weight < MAX_WEIGHT:
        return 3, 3 if writes else 2, 2 if writes else 1
    return 2, 2 if writes else 0, 0


@cache
def _reach(value: Value, is_generic: bool) -> tuple[int, int]:
    """How many calls deep the value's orders, and its other labels, are still believed."""
    of_order = of_value = 0
    for label in all_labels(rebuild(value, value.labels, _without_singletons)):
        if label.level <= levels.ORDER:
            of_order = max(of_order, label.strength // 4)
        elif label.level != levels.CHOICE:
            of_value = max(of_value, label.strength // 3)
        elif is_generic and not value.refs and label.strength > levels.BLUR_COST:
            of_value = max(of_value, 1)
    return of_order, of_value


@cache
def _without_singletons(value: Value) -> Value:
    """Inside another value, a set of one item is notation, and hardly ever grows."""
    if not value.tainted:
        return value
    is_singleton = value.kind == v.SET and value.constant == v.SINGLETON
    labels = levels.of_content(value.labels) if is_singleton else value.labels
    return rebuild(value, labels, _without_singletons)


def _as_flag(value: Value) -> Value:
    if value.kind == v.TEXT and value.constant is not v.VARIES:
        return v.make(v.TEXT, v.TRUTHY if value.constant else "")
    if value.kind in (v.BOOL, v.NONE, v.INT) and value.constant in (None, 0, 1):
        return v.make(value.kind, value.constant)
    if value.kind == v.INT and value.constant is not v.VARIES:
        return v.make(v.INT, v.TRUTHY)
    return v.make(
        value.kind, refs=value.refs, item=v.ANYTHING if value.kind & v.CONTAINER else None
    )


def can_afford(frame: Frame, task: tuple[str, Context]) -> bool:
    """Without a bound on breadth, six levels of calls would be a million contexts."""
    breadth = _BREADTH if frame.depth else _GENERIC_BREADTH + frame.steps // 2
    is_endless = (
        task[0] == frame.identifier
        and sum(asked[0] == task[0] for asked in frame.contexts) >= _RECURSIVE_BREADTH
    )
    if len(frame.contexts) < breadth and not is_endless:
        frame.contexts.add(task)
    return task in frame.contexts


@cache
def wants_of_heavy(entries: int) -> int:
    """All that a heavy function is told: what it is to call, and what has been seeded."""
    callees = sum(v.CALLEE << position * v.WANT_BITS for position in range(entries))
    return callees | v.CONSTANTS << (entries - 1) * v.WANT_BITS


@cache
def _without_choices(value: Value) -> Value:
    return keep_labels(value, lambda label: label.level != levels.CHOICE)


@cache
def _plain(value: Value, inherited: Labels = (), depth: int = 0) -> Value:
    """Without the detail that would only make equal cases look different."""
    if depth > 1 and not value.tainted and not value.offers & v.KEPT:
        return (
            v.make(value.kind, value.constant, value.refs, item=value.item and v.ANYTHING)
            if value.refs or not value.kind & v.UNKNOWN
            else v.ANYTHING
        )
    own = tuple([label for label in value.labels if label not in inherited])
    content = levels.union(inherited, levels.of_content(own))
    return rebuild(value, own, lambda part: _plain(part, content, depth + 1))


@cache
def _skeleton(value: Value) -> Value:
    """Only the way to its labels, for a callee that is too costly to be told more."""
    if not value.tainted:
        return value if value.kind == v.INT or value.offers & v.KEPT else v.ANYTHING
    fields = tuple([(name, part) for name, part in value.fields if part.tainted or name[0] in "#^"])
    item = value.item or (
        v.ANYTHING if len(fields) < len(value.fields) and value.kind & v.DICT else None
    )
    return rebuild(v.changed(value, fields=fields, item=item), value.labels, _skeleton)
