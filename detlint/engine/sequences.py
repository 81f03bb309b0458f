"""What a callee adds to, it adds to in the order in which it is called."""

from functools import cache

from detlint.domain import values as v
from detlint.domain.labels import Labels, doubted, frozen, union
from detlint.domain.summary import ACTS, ADDS_FAR_BELOW, CUT_OFF, Cell, Summary, Target
from detlint.heap import cells, exits, places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.machine.arguments import Call, CallSite
from detlint.machine.frame import Frame
from detlint.rules.doubts import IN_A_MEMO, with_doubt
from detlint.semantics import effects, guards, outputs


def apply(frame: Frame, summary: Summary, site: CallSite) -> Labels:
    """Gives the labels on the numbers that the call draws from a generator which it shares."""
    if not frame.unordered:
        return _add_in_turn(frame, summary, site)
    with guards.of_callee(frame, site.call.node):
        return _add_in_turn(frame, summary, site)


def _add_in_turn(frame: Frame, summary: Summary, site: CallSite) -> Labels:
    call = site.call
    order: Labels = ()
    step = distance_of_call(frame)
    for sink, distance, doubts in summary.emits:
        doubts = with_doubt(doubts, site.guess)
        outputs.note_emit(frame, sink, distance + step, doubts)
        outputs.repeat(frame, sink, call.node, doubts)
    if call.node[0] == n.ATTRIBUTE:
        return ()  # what a property adds to is its memo
    nodes = [entry.node for entry in site.entries]
    memos = frame.models.words["memos"]
    for (root, steps), distance in summary.appends:
        frame.distance = distance + step
        frame.growth_doubt = site.guess | IN_A_MEMO * _is_named_a_memo(memos, (root, steps))
        if place := place_of(frame, (root, steps), nodes, call):
            if frame.unordered and _is_generator(frame, place):
                order = union(order, effects.growth(frame, place, call.node))
            else:
                outputs.grow(frame, place, call.node)
        elif not isinstance(root, int) and not any(each[0] == "#" for each in steps):
            _grow_global(frame, root, steps, call)
    frame.distance = frame.growth_doubt = 0
    return frozen(order)


def _is_generator(frame: Frame, place: Node) -> bool:
    tools = [name for tag, name in places.peek(frame, place).refs if tag == v.TOOL]
    return any(frame.models.member(frame.models.calls, name, "random") for name in tools)


@cache
def _is_named_a_memo(memos: frozenset[str], target: Target) -> bool:
    root, steps = target
    name = steps[-1][1:] if steps else "" if isinstance(root, int) else root[2]
    return not memos.isdisjoint(name.lower().split("_"))


def distance_of_call(frame: Frame) -> int:
    """A call that is always made takes its callee's outputs no further away."""
    return bool(frame.branches or frame.exit_env is not None) + frame.has_overrides


def number_entries(frame: Frame, summary: Summary, site: CallSite) -> None:
    """The callee numbers what it adds to its tables, so that sorting them later does not help."""
    call, nodes = site.call, [entry.node for entry in site.entries]
    for target, distance in summary.appends:
        place = None if distance else place_of(frame, target, nodes, call)
        if place is None:
            continue
        table = places.peek(frame, place)
        order = frozen(effects.growth(frame, place, call.node, outlives=False))
        if order and not table.kind & (v.LIST | v.SET):
            places.mutate(frame, place, effects.with_entries_labelled(table, order))


def place_of(frame: Frame, target: Target, nodes: list[Node], call: Call) -> Node | None:
    """What the callee adds to, as this function would name it; None for another file's global."""
    root, steps = target
    if isinstance(root, int):
        return places.follow(frame, nodes[root], steps, nodes)
    if root[1] == frame.path:
        return places.follow(frame, (n.GLOBAL, call.node[1], root[2]), steps, nodes)
    return None


def _grow_global(frame: Frame, cell: Cell, steps: tuple[str, ...], call: Call) -> None:
    effects.note_append(frame, (cell, steps))
    if frame.unordered and not steps:
        order = doubted(effects.sequence_labels(frame, call.node), frame.growth_doubt)
        cells.write(frame, cell, v.make(v.UNKNOWN, labels=order), call.node)


def note_effects(frame: Frame, callee: Summary, call: Call) -> None:
    frame.acts += callee.effects & ACTS
    if callee.effects & ADDS_FAR_BELOW:
        frame.adds_far_below = True
        if frame.unordered:
            order = effects.sequence_labels(frame, call.node)
            exits.escape(frame, order, call.node, f"orders the calls of {call.name}()", CUT_OFF)
