"""Whether a call is worth evaluating for its own arguments, and what the callee is told then.

A plain flow is followed to any depth. What keeps that affordable is how little a costly callee is
told: only the way to the labels, so that few contexts serve all of its callers.
"""

from functools import cache, partial
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Label, Labels
from detlint.domain.shapes import (
    all_labels,
    bounded,
    keep_labels,
    portable,
    rebuild,
    without_crowds,
)
from detlint.domain.slots import Slots
from detlint.domain.summary import MAX_WEIGHT, Context, Summary
from detlint.domain.values import Value
from detlint.engine import spread
from detlint.heap import exits
from detlint.ir import nodes as n
from detlint.machine.arguments import CallSite
from detlint.machine.frame import Frame
from detlint.rules.doubts import GUESSES, WIDE_ONCE, WIDE_TWICE, weight_of

_VALUE_DEPTH: Final = 4
_LIGHT: Final = 96
_GENERIC_BREADTH: Final = 32
_BREADTH: Final = 12


def context_for(
    frame: Frame, generic: Summary, site: CallSite, wants: int, slots: Slots
) -> Context:
    """The empty context if the generic summary will do."""
    entries = site.entries
    is_heavy = generic.weight == MAX_WEIGHT
    is_costly = generic.weight > _LIGHT or generic.is_recursive
    if is_heavy and frame.is_test:  # only what is compared matters there
        return ()
    values: dict[int, Value] = {}
    flags: set[int] = set()
    has_flow = False
    for position, entry in enumerate(entries):
        value = entry.value
        flows = False
        is_wide = spread.of_entry(generic, position) == spread.WIDE
        if value.tainted:
            value = without_crowds(value)
            if is_costly:
                is_object = bool(value.labels and value.kind & (v.OBJECT | v.UNKNOWN))
                stops = partial(_goes_no_further, site.guess, is_wide, is_object)
                phrase = f"is passed to {site.call.name}()"
                value = exits.stop_following(frame, value, entry.node, phrase, stops)
            flows = _flows(value, frame.generic and not is_heavy)
            has_flow |= flows
        offered = wants and value.offers & (wants >> position * v.WANT_BITS)
        if offered and not flows and is_wide and not frame.generic:
            continue
        if flows or offered:
            values[position] = value
            if offered == v.FLAGS and not flows:
                flags.add(position)
    if not values:
        return ()
    context: list[Value | None] = [None] * len(entries)
    is_deep = is_heavy or (generic.is_recursive and not frame.generic)
    for position, entry in enumerate(entries):
        value = values.get(position, entry.value)
        # Flags often decide whether something is sorted, and cost little once we look again.
        is_flag = not is_deep and value.kind in (v.BOOL, v.NONE) and value.constant is not v.VARIES
        if position in flags:
            context[position] = _as_flag(value)
        elif position in values or is_flag:
            if value.unstable and (not frame.generic or value.refs):
                value = _without_choices(value)
            if is_deep and value.tainted:
                value = _skeleton(value)
            constants = is_flag or bool(wants >> position * v.WANT_BITS & v.CONSTANTS)
            blames_caller = entry.node[0] != n.LOCAL or not (site.has_receiver and position == 0)
            is_captured = entry.node[1] == entries[-1].node[1] and entry.node[0] != n.OPAQUE
            context[position] = slots.abstract(
                _plain(without_crowds(bounded(portable(value, constants), _VALUE_DEPTH))),
                frame.site(entry.node),
                blames_caller and not is_captured,
                spread.of_entry(generic, position) == spread.WIDE,
            )
    task = (site.identifier, tuple(context))
    return task[1] if has_flow or _can_afford(frame, task) else ()


def _goes_no_further(guess: int, is_wide: bool, is_object: bool, label: Label) -> bool:
    doubts = label.doubts | guess
    if label.level <= levels.ORDER:
        stops = is_wide and (doubts & WIDE_TWICE or weight_of(doubts & GUESSES) >= 2)
    else:
        stops = (is_wide or is_object) and doubts & (GUESSES | WIDE_ONCE)
    return bool(stops) or label.doubted(guess).is_far_fetched


@cache
def _flows(value: Value, with_choices: bool) -> bool:
    labels = all_labels(rebuild(value, value.labels, _without_singletons))
    return any(
        label.level != levels.CHOICE or (with_choices and not value.refs) for label in labels
    )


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


def _can_afford(frame: Frame, task: tuple[str, Context]) -> bool:
    """Bounds the contexts that carry no label, and only make what is known more exact."""
    breadth = (_GENERIC_BREADTH if frame.generic else _BREADTH) + frame.steps // 2
    if len(frame.contexts) < breadth:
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
