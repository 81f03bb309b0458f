"""Whether a call is worth evaluating for its own arguments, and what the callee is told then.

A costly callee is told only the way to the labels, so that few contexts serve all of its callers.
"""

from collections.abc import Callable
from functools import cache
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Label, Labels
from detlint.domain.retention import remembered
from detlint.domain.shapes import (
    all_labels,
    bounded,
    keep_labels,
    portable,
    rebuild,
    without_crowds,
)
from detlint.domain.slots import Slots
from detlint.domain.summary import CUT_OFF, LIGHT, MAX_WEIGHT, Context, Summary
from detlint.domain.values import Value
from detlint.engine import fuel, popular
from detlint.heap import exits, identity, latest
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import texts_among
from detlint.machine.arguments import Argument, CallSite
from detlint.machine.frame import Frame
from detlint.rules.doubts import GUESSES, weight_of

_VALUE_DEPTH: Final = 4
_GENERIC_BREADTH: Final = 32
_BREADTH: Final = 12
_UNSTABLE_ALL_OVER: Final = 4  # entries of a record


def context_for(
    frame: Frame, generic: Summary, site: CallSite, wants: int, slots: Slots
) -> Context:
    """The empty context if the generic summary will do, or nothing better can be afforded."""
    entries = site.entries
    order_limit, value_limit, wanted_limit = fuel.limits(generic)
    if frame.is_test:  # only what is compared matters there
        order_limit, value_limit = min(order_limit, 2), min(value_limit, 2)
        wanted_limit //= 4
    told: dict[int, Value] = {}
    flags: set[int] = set()
    reach, has_flow = 0, False
    twice = _given_twice(entries) if generic.mutations or generic.appends else 0
    last = len(entries) - 1
    for position, entry in enumerate(entries):
        value, flows = entry.value, False
        if position == last and value.fields:
            value = latest.worth_telling(value)
        if value.tainted:
            value, stopped, orders, others, doubt = _flowing(
                value,
                site.guess if generic.weight > LIGHT or not frame.generic else None,
                frame.generic and generic.weight < MAX_WEIGHT,
            )
            if stopped:
                exits.escape(frame, stopped, entry.node, site.phrase, CUT_OFF)
            if orders:  # what rests on a guess is followed less far
                reach = max(reach, min(order_limit, fuel.FULL - doubt))
            if others:
                reach = max(reach, min(value_limit, fuel.FULL - 2 * doubt))
            flows = orders or others
            has_flow |= flows
        offered = value.offers & (wants >> position * v.WANT_BITS)
        is_tool = offered and _is_tool(value)
        if offered and generic.weight == MAX_WEIGHT and not is_tool:
            offered &= ~v.KEPT
        if offered:
            is_instance = bool(value.offers & v.IDENTITY) and not value.offers & v.KEPT
            wanted = max(wanted_limit, bool(offered & v.CALLEE) and not is_instance, is_tool)
            if position == last:
                wanted = fuel.FULL  # there are few states of seeding
            reach = max(reach, wanted)
            if offered == v.FLAGS and not flows:
                flags.add(position)
            offered = wanted or (has_flow and value.offers & (v.IDENTITY | v.KEPT))
        if twice and value.addresses & twice:
            offered, reach = True, max(reach, order_limit)
        if flows or offered:
            told[position] = value
    if not told:
        return ()
    if has_flow and popular.is_popular(frame, site.identifier, generic):
        told, wants = popular.outlines(frame, site, told), 0
        flags &= told.keys()
        reach = min(reach, order_limit)
    values = list(told.values())
    left = fuel.paid(frame, generic, site, reach, values)
    if frame.is_on_chain and (has_flow or _is_kept(generic, values)):
        left = fuel.along_a_chain(frame, generic, site, left, values)
    context: Context = ()
    if left >= 0:
        known = _abstracted(
            frame, generic, site, wants, slots, told, flags, left & ~fuel.ON_A_CHAIN
        )
        context = (*known, left)
    if context and _can_afford(frame, (site.identifier, context)):
        return context
    if has_flow and not frame.raising:
        for position, value in told.items():
            exits.stop_following(frame, value, entries[position].node, site.phrase)
    return ()


def _is_kept(callee: Summary, told: list[Value]) -> bool:
    return not callee.is_recursive and any(value.offers & v.KEPT for value in told)


@remembered
def _flowing(
    value: Value, guess: int | None, with_choices: bool
) -> tuple[Value, Labels, bool, bool, int]:
    """The value without the labels that the guess makes far-fetched; those; and what flows on."""
    value = without_crowds(value)
    stopped: Labels = ()
    if guess is not None:
        value, stopped = exits.divided(value, _far_fetched_by(guess))
    orders, others = _flows(value, with_choices)
    return value, stopped, orders, others, _least_doubt(value)


def _is_tool(value: Value) -> bool:
    """A stream, a generator or a clock. There are few, so even a heavy function is told of them."""
    return bool(value.refs) and value.refs[0][0] in (v.TOOL, v.MODELLED)


@cache
def _far_fetched_by(guess: int) -> Callable[[Label], bool]:
    return lambda label: label.doubted(guess).is_far_fetched


def _least_doubt(value: Value) -> int:
    found = [label.doubts & GUESSES for label in all_labels(value)]
    return min([min(max(weight_of(each), bool(each)), 2) for each in found], default=0)


def _abstracted(
    frame: Frame,
    generic: Summary,
    site: CallSite,
    wants: int,
    slots: Slots,
    told: dict[int, Value],
    flags: set[int],
    left: int,
) -> list[Value | None]:
    entries = site.entries
    context: list[Value | None] = [None] * len(entries)
    is_light, is_heavy = generic.weight <= LIGHT, generic.weight == MAX_WEIGHT
    for position, entry in enumerate(entries):
        value = told.get(position, entry.value)
        # Flags often decide whether something is sorted, and cost little once we look again.
        is_flag = left > 2 and value.kind in (v.BOOL, v.NONE) and value.constant is not v.VARIES
        if position in flags:
            context[position] = _as_flag(value, entry.node)
        elif position in told or is_flag:
            constants = is_flag or bool(wants >> position * v.WANT_BITS & v.CONSTANTS)
            value = _for_callee(value, constants, frame.generic, is_light, is_heavy)
            context[position] = value
            if not value.tainted:
                continue
            blames_caller = entry.node[0] != n.LOCAL or not (site.has_receiver and position == 0)
            is_captured = entry.node[1] == entries[-1].node[1] and entry.node[0] != n.OPAQUE
            context[position] = slots.abstract(
                value, frame.site(entry.node), blames_caller and not is_captured
            )
    twice = _given_twice(entries)
    for position, told_value in enumerate(context if twice else ()):
        if told_value is not None and entries[position].value.addresses & twice:
            context[position] = v.changed(told_value, addresses=identity.SHARED_BY_ENTRIES)
    return context


@remembered
def _for_callee(
    value: Value, constants: bool, from_a_root: bool, is_light: bool, is_heavy: bool
) -> Value:
    if value.unstable and (not from_a_root or value.refs):
        value = _without_choices(value)
    if not is_light:
        value = _without_rows(value)
    if is_heavy and value.tainted:
        value = _skeleton(value)
    return _plain(without_crowds(bounded(portable(value, constants), _VALUE_DEPTH)))


def _given_twice(entries: list[Argument]) -> int:
    """The address of an object that is more than one of the arguments."""
    seen = 0
    for entry in entries:
        if addresses := entry.value.addresses:
            if again := seen & addresses & ~v.ANOTHER:
                return again & -again
            seen |= addresses
    return 0


def _flows(value: Value, with_choices: bool) -> tuple[bool, bool]:
    """Whether it holds orders to follow, and whether other labels."""
    found = {label.level for label in all_labels(rebuild(value, value.labels, _without_singletons))}
    if value.refs or not with_choices:
        found.discard(levels.CHOICE)
    return min(found, default=levels.VALUE) <= levels.ORDER, max(found, default=0) > levels.ORDER


@remembered
def _without_singletons(value: Value) -> Value:
    """Inside another value, a set of one item is notation, and hardly ever grows."""
    if not value.tainted:
        return value
    is_singleton = value.kind == v.SET and value.constant == v.SINGLETON
    labels = levels.of_content(value.labels) if is_singleton else value.labels
    return rebuild(value, labels, _without_singletons)


def _as_flag(value: Value, node: Node) -> Value:
    if node[0] == n.FORMAT and any(texts_among(node[2])):
        return v.make(v.TEXT, v.TRUTHY)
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
    """Without a bound on breadth, six levels of calls would be a million contexts."""
    breadth = _GENERIC_BREADTH + frame.steps if frame.generic else _BREADTH
    is_endless = (
        task[0] == frame.identifier and sum(each[0] == task[0] for each in frame.contexts) >= 2
    )
    is_override = frame.has_overrides and frame.fuel >= fuel.FULL - 1
    if (len(frame.contexts) < breadth or is_override) and not is_endless:
        frame.contexts.add(task)
    return task in frame.contexts


@cache
def wants_of_heavy(entries: int) -> int:
    """All that a heavy function is told: what it is to call or keep, and what has been seeded."""
    each = sum(
        (v.CALLEE | v.KEPT | v.SPOILT) << position * v.WANT_BITS for position in range(entries)
    )
    return each | v.CONSTANTS << (entries - 1) * v.WANT_BITS


@remembered
def _without_choices(value: Value) -> Value:
    return keep_labels(value, lambda label: label.level != levels.CHOICE)


@remembered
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


@remembered
def _without_rows(value: Value) -> Value:
    """A dict of dicts is a table. Each caller has its own keys, and none means anything there."""
    if not value.kind & v.CONTAINER or not value.depth:
        return value
    rows = [part for name, part in value.fields if name[0] == "["]
    marks = tuple([field for field in value.fields if field[0][0] != "["])
    if value.kind & v.DICT and sum(row.unstable for row in rows) >= _UNSTABLE_ALL_OVER:
        item = _without_rows(v.join_all([*rows, value.item] if value.item else rows))
        return v.changed(value, fields=marks, item=item)
    if not value.kind & v.DICT or not all(row.kind & v.DICT for row in rows):
        return rebuild(value, value.labels, _without_rows)
    row = v.join_all([*rows, value.item] if value.item else rows)
    if not row.kind & v.DICT:
        return value
    item = _skeleton(_without_rows(row)) if row.tainted else v.ANYTHING
    return v.changed(value, fields=marks, item=item)


@remembered
def _skeleton(value: Value) -> Value:
    """Only the way to its labels, for a callee that is too costly to be told more."""
    if not value.tainted:
        return value if value.kind == v.INT or value.offers & v.KEPT else v.ANYTHING
    fields = tuple([(name, part) for name, part in value.fields if part.tainted or name[0] in "#^"])
    item = value.item or (
        v.ANYTHING if len(fields) < len(value.fields) and value.kind & v.DICT else None
    )
    return rebuild(v.changed(value, fields=fields, item=item), value.labels, _skeleton)
