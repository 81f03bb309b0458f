"""Running `for` and `while` until their variables settle."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Final

from detlint.interpret import (
    assignment,
    conditions,
    containers,
    dependence,
    effects,
    expressions,
    integers,
    narrowing,
    places,
    statements,
)
from detlint.interpret.arguments import Argument
from detlint.interpret.frame import Environment, Frame, Loop, merge
from detlint.ir import nodes as n
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import contains, name_of, names_in, walk
from detlint.taint import labels as levels
from detlint.taint import values as v
from detlint.taint.labels import (
    SHARED,
    WALK,
    Labels,
    at_level,
    frozen,
    new_label,
    of_comparison,
    union,
)
from detlint.taint.shapes import without_order
from detlint.taint.summary import MODULE_CELL
from detlint.taint.values import Value, labelled

_MAX_PASSES: Final = 3
_STEPS_BEFORE_SINGLE_PASSES: Final = 400
_TAKING: Final = ("pop", "popleft", "popitem", "get", "get_nowait")
_VIEWS: Final = ("values", "items")


def run_for(frame: Frame, node: Node) -> None:
    _, _, target, source, body, otherwise = node
    iterable = Argument(expressions.evaluate(frame, source), source)
    item, order = iterate_into(frame, target, iterable)
    if order and _steers_walk(target, body):
        order = tuple(label for label in order if label.detail != WALK)
    loop = Loop(target, body)
    loop.source = source
    if order:
        make_unordered(frame, loop, order)
        dependence.note_unpacking(frame, loop, source)
        if otherwise and otherwise[-1][0] == n.RAISE:  # a look-up, which expects one match
            loop.parts = set()
    elif frame.unordered:
        _note_inner_items(frame, target)

    def run_body() -> None:
        bind_item(frame, target, source, item)
        statements.execute(frame, body)

    # How many passes there are is unstable if the iterable's content is.
    extent = iterable.value.labels
    condition = at_level(of_comparison(extent), levels.CHOICE) if extent else ()
    _repeat(frame, loop, run_body, otherwise, condition)


def iterate_into(frame: Frame, target: Node, iterable: Argument) -> tuple[Value, Labels]:
    item, order = containers.iterate(frame, iterable)
    is_open = order and iterable.value.kind & v.SET and not item.kind & ~v.UNKNOWN
    return item, () if is_open and integers.is_named_number(frame, target) else order


def _note_inner_items(frame: Frame, target: Node) -> None:
    for outer in frame.unordered:
        outer.inner |= names_in(target)


def bind_item(frame: Frame, target: Node, source: Node, item: Value) -> None:
    assignment.bind(frame, target, Argument(item, (n.OPAQUE, source[1])))
    if source[0] == n.CALL and source[2][0] == n.ATTRIBUTE and source[2][3] in _VIEWS:
        target = target[2][-1] if target[0] == n.TUPLE and target[2] else target
        source = source[2][2]
    name = name_of(target)
    if name is not None and places.as_place(source) and name not in names_in(source):
        frame.aliases[name] = places.any_item(source)


def make_unordered(frame: Frame, loop: Loop, order: Labels) -> None:
    loop.labels = order
    dependence.trace_items(frame, loop)
    loop.sieve = dependence.sieve_of(loop)
    loop.carried = dict.fromkeys(sorted(names_in(loop.target or ())), levels.VALUE)
    _note_inner_items(frame, loop.target or ())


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
    sorts = (dependence.callee_name(node) for node in walk((source, *earlier)) if node[0] == n.CALL)
    return not names or any("sorted" in name for name in sorts)


def run_while(frame: Frame, node: Node) -> None:
    _, _, test, body, otherwise = node
    loop = Loop(None, body)
    taken = _worklist_call(test, body)

    def run_body() -> None:
        tested = expressions.evaluate(frame, test)
        frame.condition = union(frame.condition, conditions.choice(tested))
        narrowing.narrow(frame, test, True)
        if taken is not None:
            _drain(frame, loop, taken)
        statements.execute(frame, body)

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
    _take_each(frame, loop, call, containers.order_of(frame, places.peek(frame, worklist), call))


def take_from_queue(frame: Frame, call: Node, order: Labels) -> None:
    """A loop that reads a queue is taken to read all of it."""
    if frame.loops and frame.loops[-1].drained in (None, call):
        _take_each(frame, frame.loops[-1], call, order)


def _take_each(frame: Frame, loop: Loop, call: Node, order: Labels) -> None:
    if order and not loop.labels:
        loop.drained = call
        make_unordered(frame, loop, order)
        frame.unordered.append(loop)
    loop.labels = union(loop.labels, order)


def is_drained(frame: Frame, call: Node) -> bool:
    return any(loop.drained is call for loop in frame.unordered)


def _repeat(
    frame: Frame,
    loop: Loop,
    run_body: Callable[[], None],
    otherwise: Body,
    condition: Labels,
    endless: bool = False,
) -> None:
    outer_condition = frame.condition
    frame.loops.append(loop)
    if loop.labels:
        frame.unordered.append(loop)
    head = frame.env
    for _ in range(_MAX_PASSES):
        frame.env, frame.dead = head.copy(), False
        frame.condition = union(outer_condition, condition)
        folds = frame.folds
        run_body()
        end = loop.continues if frame.dead else merge(loop.continues, frame.env)
        loop.continues = None
        if end is None:
            break
        if loop.labels:
            _carry(frame, loop, end)
        before = head
        head = merge(before.copy(), end)
        if frame.steps > _STEPS_BEFORE_SINGLE_PASSES or _has_settled(
            before, head, frame.folds > folds
        ):
            break
    frame.loops.pop()
    frame.condition = outer_condition
    if loop.labels:
        frame.unordered.remove(loop)
        _finish(frame, loop, head)
    frame.env, frame.dead = head, endless
    if otherwise and not endless:
        statements.execute(frame, otherwise)
    if loop.breaks is not None:
        frame.env = loop.breaks if frame.dead else merge(frame.env, loop.breaks)
        frame.dead = False
    for place in loop.sorts_entries_of:
        places.update(frame, place, _with_sorted_entries)
        places.mark_sorted(frame, place, entries=True)
    for place in loop.overwritten:
        places.update(frame, place, lambda value: labelled(value, frozen(loop.labels)))


def _with_sorted_entries(table: Value) -> Value:
    return table if table.item is None else v.changed(table, item=without_order(table.item))


def _has_settled(before: Environment, after: Environment, folded: bool) -> bool:
    """Another pass pays only if something unstable, or a branch not yet taken, would be new."""
    for name, value in after.items():
        old = before.get(name)
        if old is not value and old is not None and (folded or value.tainted):
            return False
    return True


def _carry(frame: Frame, loop: Loop, env: Environment) -> None:
    effects.settle(frame, loop, env)
    for name in loop.counters & env.keys():
        env[name] = labelled(env[name], frozen(loop.labels))


def _finish(frame: Frame, loop: Loop, head: Environment) -> None:
    running = {label[:5] for label in frozen(loop.labels)}
    for name in (loop.counters - loop.carried.keys()) & head.keys():
        kept = tuple(label for label in head[name].labels if label[:5] not in running)
        head[name] = v.changed(head[name], labels=kept)
    if loop.breaks is not None:
        found = () if loop.breaks_at_any_item else names_in(loop.target or ())
        at_break = {name: value for name, value in loop.breaks.items() if name in found}
        effects.settle(frame, loop, loop.breaks)
        loop.breaks.update(at_break)
    if frame.is_module:  # what a loop leaves in its variables is not there for importers
        frame.cells_read += [(MODULE_CELL, frame.path, name) for name in loop.carried]


@contextmanager
def for_each(frame: Frame, order: Labels, starter: Loop | None = None) -> Iterator[None]:
    """Calls that a library makes once for each item, or that the `starter` leaves running."""
    loop = Loop(starter.target, starter.body) if starter else Loop(None, ())
    loop.labels = order
    if order:
        dependence.trace_items(frame, loop)
        frame.unordered.append(loop)
    yield
    if order:
        frame.unordered.remove(loop)


@contextmanager
def repeated(frame: Frame) -> Iterator[None]:
    """Coroutines that are made in here have company."""
    frame.loops.append(Loop(None, ()))
    yield
    frame.loops.pop()


def interleaved(frame: Frame, node: Node) -> AbstractContextManager[None]:
    """Workers that run side by side are like the passes of an unordered loop."""
    note = "`{}` runs side by side with other workers"
    order = (new_label(levels.ORDER, "DET103", frame.site(node), note, SHARED),)
    return for_each(frame, order, frame.loops[-1] if frame.loops else None)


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
