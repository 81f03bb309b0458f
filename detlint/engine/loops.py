"""Running `for` and `while` until their variables settle."""

from collections.abc import Callable
from typing import Final

from detlint.domain import contents
from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import (
    WALK,
    Label,
    Labels,
    at_level,
    frozen,
    of_comparison,
    union,
)
from detlint.domain.shapes import without_order
from detlint.domain.summary import MODULE_CELL
from detlint.domain.trail import LOOPED
from detlint.domain.values import Value, labelled
from detlint.engine import assignment, conditions, entries, narrowing
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import callee_name, contains, name_of, names_in, shape, walk
from detlint.machine.arguments import Argument
from detlint.machine.environments import Environment, merge, possible_changes
from detlint.machine.frame import Frame, Loop
from detlint.semantics import (
    aftermath,
    carrying,
    containers,
    dependence,
    displays,
    effects,
    guards,
    outputs,
    passes,
)

_MAX_PASSES: Final = 3
_STEPS_BEFORE_SINGLE_PASSES: Final = 400
_MAX_STAGES: Final = 32
_MAX_SPELT: Final = 6
_NESTED_WEIGHT: Final = 2
_TAKING: Final = ("pop", "popleft", "popitem", "get", "get_nowait")
_VIEWS: Final = ("values", "items")


def _looped(frame: Frame, label: Label, site: int) -> Label:
    """An order that was fixed earlier shows in its trace where it takes effect."""
    return label if label.step == site else frame.trail.step(label, site, LOOPED)


def run_for(frame: Frame, node: Node) -> None:
    _, _, target, source, body, otherwise = node
    iterable = Argument(frame.evaluate(source), source)
    loop = Loop(target, body)
    loop.source = source
    item, order = containers.passes_over(frame, loop, iterable)
    if order and _steers_walk(target, body):
        order = tuple(label for label in order if label.detail != WALK)
    if order:
        order = tuple([_looped(frame, label, source[1]) for label in order])
        passes.make_unordered(frame, loop, order)
        dependence.note_unpacking(frame, loop, source)
        if otherwise and otherwise[-1][0] == n.RAISE:  # a look-up, which expects one match
            loop.parts = set()
    elif frame.unordered:
        passes.note_inner_items(frame, target)

    stages = [] if order else _stages(frame, iterable, item)

    spelt = [] if order or stages else _spelt_out(source, item)

    def run_body() -> None:
        if spelt:
            each = spelt.pop(0)
            assignment.bind(frame, target, Argument(frame.evaluate(each), each))
        else:
            bind_item(frame, target, source, stages.pop(0) if stages else item)
        if iterable.value.tainted or source[0] == n.CALL:
            entries.begin_pass(frame, loop, item)
        frame.execute(body)

    # How many passes there are is unstable if the iterable's content is.
    extent = iterable.value.labels
    condition = at_level(of_comparison(extent), levels.CHOICE) if extent else ()
    is_written_down = iterable.value.kind & v.CONTAINER and item.kind == v.TEXT
    sure = len(stages or spelt) or bool(is_written_down and displays.texts(frame, source))
    _repeat(frame, loop, run_body, otherwise, condition, sure_passes=sure)
    if len(body) == 1 and source[0] == n.CALL and not order and (table := _reinserted(node)):
        places.update(frame, table, without_order)


def _reinserted(loop: Node) -> Node | None:
    """The dict whose keys `for key in sorted(table)` each moves to the end."""
    _, _, key, source, body, _ = loop
    if name_of(source[2]) != "sorted" or not source[3]:
        return None
    table: Node = source[3][0]
    if table[0] == n.CALL and table[2][0] == n.ATTRIBUTE and table[2][3] == "keys":
        table = table[2][2]
    moved, popped = [
        (n.CALL, 0, (n.ATTRIBUTE, 0, table, name), (key,), ()) for name in ("move_to_end", "pop")
    ]
    again = (n.ASSIGN, 0, ((n.SUBSCRIPT, 0, table, key),), popped, None)
    return table if shape(body[0]) in (shape((n.EXPRESSION, 0, moved)), shape(again)) else None


def _spelt_out(source: Node, item: Value) -> list[Node]:
    """The few items of `for names in (first, second)`, each of which gets a pass of its own."""
    if not item.tainted or source[0] not in (n.TUPLE, n.LIST) or len(source[2]) > _MAX_SPELT:
        return []
    is_plain = all(each[0] <= n.ATTRIBUTE or each[0] == n.TUPLE for each in walk(source[2]))
    return list(source[2]) if is_plain else []


def _stages(frame: Frame, iterable: Argument, item: Value) -> list[Value]:
    """The functions of a pipeline that is written down. A later one may sort, or undo a sort."""
    if len(item.refs) < 2 or not item.offers & v.CALLEE:
        return []
    if iterable.value.kind == v.TUPLE and (known := contents.positions(iterable.value)):
        return known if item.offers & v.KEPT else []
    if item.kind != v.OBJECT:
        return []
    stages = [frame.evaluate(each) for each in displays.names(frame, iterable.node)]
    is_all = v.join_all(stages).refs == item.refs
    return stages if is_all and len(stages) <= _MAX_STAGES else []


def bind_item(frame: Frame, target: Node, source: Node, item: Value) -> None:
    assignment.bind(frame, target, Argument(item, (n.OPAQUE, source[1])))
    if source[0] == n.CALL and source[2][0] == n.ATTRIBUTE and source[2][3] in _VIEWS:
        target = target[2][-1] if target[0] == n.TUPLE and target[2] else target
        source = source[2][2]
    name = name_of(target)
    if name is not None and places.as_place(source) and name not in names_in(source):
        frame.aliases[name] = places.any_item(source)


def _steers_walk(target: Node, body: Body) -> bool:
    """Whether the body sorts or empties, in place, the folders that os.walk is yet to enter."""
    if target[0] != n.TUPLE or len(target[2]) != 3:
        return False
    folders = name_of(target[2][1])
    for node in walk(body):
        if node[0] == n.CALL and node[2][0] == n.ATTRIBUTE and node[2][3] in ("sort", "clear"):
            if name_of(node[2][2]) == folders:
                return True
        elif node[0] in (n.ASSIGN, n.DELETE) and node[2][0][0] == n.SUBSCRIPT:
            is_whole = name_of(node[2][0][2]) == folders and node[2][0][3][0] == n.SLICE
            if is_whole and (node[0] == n.DELETE or _is_sorted_or_empty(node[3], body)):
                return True
    return bool(body) and body[-1][0] in (n.BREAK, n.RETURN)


def _is_sorted_or_empty(source: Node, body: Body) -> bool:
    names = names_in(source)
    earlier = [
        node[3]
        for node in walk(body)
        if node[0] == n.ASSIGN and node[3] and name_of(node[2][0]) in names
    ]
    sorts = (callee_name(node) for node in walk((source, *earlier)) if node[0] == n.CALL)
    return not names or any("sorted" in name for name in sorts)


def run_while(frame: Frame, node: Node) -> None:
    _, _, test, body, otherwise = node
    loop = Loop(None, body)
    taken = _worklist_call(test, body)

    def run_body() -> None:
        tested = frame.evaluate(test)
        frame.condition = union(frame.condition, conditions.choice(tested))
        if frame.unordered and guards.compares(test, ("in",)):  # until a name is found that is free
            frame.condition = union(frame.condition, effects.so_far(frame, test[3][0][1]))
        narrowing.narrow(frame, test, True)
        if taken is not None:
            _drain(frame, loop, taken)
        frame.execute(body)

    _repeat(frame, loop, run_body, otherwise, (), endless=test[0] == n.CONSTANT and bool(test[2]))
    if not loop.breaks and not frame.dead:
        narrowing.narrow(frame, test, False)


def _worklist_call(test: Node, body: Body) -> Node | None:
    """The call in `while pending: item = pending.pop()`, which visits every item in some order."""
    for statement in body:
        if statement[0] == n.WHILE:
            continue
        for node in walk(statement[3] if statement[0] == n.FOR else statement):
            worklist = _worklist_of(node) if node[0] == n.CALL else None
            if worklist is not None and (test[0] == n.CONSTANT or contains(test, worklist)):
                return node
    return None


def _worklist_of(call: Node) -> Node | None:
    callee, arguments = call[2], call[3]
    worklist: Node | None = None
    if callee[0] == n.ATTRIBUTE and callee[3] in _TAKING:
        if not arguments or (callee[3] == "pop" and arguments[0][0] == n.CONSTANT):
            worklist = callee[2]
    elif name_of(callee) == "next" and arguments and arguments[0][0] == n.CALL:
        inner = arguments[0]
        worklist = inner[3][0] if name_of(inner[2]) == "iter" and inner[3] else None
    return worklist


def _drain(frame: Frame, loop: Loop, call: Node) -> None:
    worklist = _worklist_of(call)
    assert worklist is not None
    passes.take_each(
        frame, loop, call, containers.order_of(frame, places.peek(frame, worklist), call)
    )


def _repeat(
    frame: Frame,
    loop: Loop,
    run_body: Callable[[], None],
    otherwise: Body,
    condition: Labels,
    endless: bool = False,
    sure_passes: int = 0,
) -> None:
    outer_condition = frame.condition
    frame.loops.append(loop)
    if loop.labels:
        frame.unordered.append(loop)
    known = len(frame.guards)
    head, acts, hits, steps = frame.env, frame.acts, len(frame.hits), frame.steps
    for done in range(1, max(_MAX_PASSES, sure_passes) + 1):
        frame.env, frame.dead = head.copy(), False
        frame.condition = union(outer_condition, condition)
        folds = frame.folds
        run_body()
        del frame.guards[known:]
        end = loop.continues if frame.dead else merge(loop.continues, frame.env)
        loop.continues = None
        if end is None:
            break
        if loop.labels:
            _carry(frame, loop, end)
        before = head
        head = end if done <= sure_passes else merge(before.copy(), end)
        if done < sure_passes:
            continue
        is_last = sure_passes > 1 or frame.steps > _STEPS_BEFORE_SINGLE_PASSES
        if is_last or _has_settled(before, head, frame.folds > folds):
            break
    frame.loops.pop()
    if frame.loops:  # with labels, each loop round this one would run it several times
        frame.weight += (frame.steps - steps) * _NESTED_WEIGHT
    frame.condition = outer_condition
    if loop.labels:
        frame.unordered.remove(loop)
        _finish(frame, loop, head)
        if frame.acts > acts:
            outputs.note_progress(frame, loop.labels, hits)
    frame.env, frame.dead = head, endless
    if loop.table:
        entries.end_loop(frame, loop)
    if otherwise and not endless:
        frame.execute(otherwise)
    if loop.breaks is not None:
        frame.env = loop.breaks if frame.dead else merge(frame.env, loop.breaks)
        frame.dead = False
    if loop.afterwards:
        aftermath.apply(frame, loop)
    for place in loop.sorts_entries_of:
        places.update(frame, place, _with_sorted_entries)
        places.mark_sorted(frame, place, entries=True)


def _with_sorted_entries(table: Value) -> Value:
    return (
        table
        if table.item is None
        else v.changed(contents.rearranged(table), item=without_order(table.item))
    )


def _has_settled(before: Environment, after: Environment, folded: bool) -> bool:
    """Another pass pays only if something unstable, or a branch not yet taken, would be new."""
    for name, value in possible_changes(before, after):
        old = before.get(name)
        if old is not value and old is not None and (folded or value.tainted):
            return False
    return True


def _carry(frame: Frame, loop: Loop, env: Environment) -> None:
    carrying.settle(frame, loop, env)
    for name in sorted(loop.counters & env.keys()):
        env[name] = labelled(env[name], frozen(loop.labels))


def _finish(frame: Frame, loop: Loop, head: Environment) -> None:
    running = {label[:5] for label in frozen(loop.labels)}
    for name in sorted((loop.counters - loop.carried.keys()) & head.keys()):
        kept = tuple(label for label in head[name].labels if label[:5] not in running)
        head[name] = v.changed(head[name], labels=kept)
    if loop.breaks is not None:
        found = () if loop.breaks_at_any_item else names_in(loop.target or ())
        at_break = {name: value for name, value in loop.breaks.items() if name in found}
        carrying.settle(frame, loop, loop.breaks)
        loop.breaks.update(at_break)
    if frame.is_module:  # what a loop leaves in its variables is not there for importers
        frame.cells_read += [(MODULE_CELL, frame.path, name) for name in loop.carried]


def run_break(frame: Frame, node: Node) -> None:
    if frame.loops:
        loop = frame.loops[-1]
        if loop in effects.active_loops(frame):
            loop.breaks_at_any_item = True
            # Which items got in before the break depends on the order.
            for container in list(loop.grown.values()):
                places.update(frame, container, lambda value: labelled(value, frozen(loop.labels)))
        loop.breaks = merge(loop.breaks, frame.env)
    frame.dead = True


def run_continue(frame: Frame, node: Node) -> None:
    if frame.loops:
        frame.loops[-1].continues = merge(frame.loops[-1].continues, frame.env)
    frame.dead = True
