"""Comprehensions and generator expressions."""

from detlint.domain import values as v
from detlint.domain.labels import (
    Labels,
    frozen,
    of_comparison,
    union,
)
from detlint.domain.shapes import bounded
from detlint.domain.values import NOTHING, Value, join, labelled
from detlint.engine import conditions, entries, loops, narrowing
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import walk
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame, Loop
from detlint.semantics import containers, dependence, effects, guards, integers, passes, temporaries


def _gathers_a_group(frame: Frame, node: Node) -> bool:
    """`[row for row in rows if row[0] == kind]` expects several, unless one is then taken out."""
    tests = [test for _, _, each in node[5] for test in each if guards.compares(test, ("==",))]
    sides = [side for test in tests for side in (test[2], test[3][0][1])]
    if not any(side[0] == n.SUBSCRIPT and side[3][2:] == (0,) for side in sides):
        return False
    body = frame.function.body
    taken = [each[2] for each in walk(body) if each[0] == n.SUBSCRIPT and each[3][0] == n.CONSTANT]
    taken += [each[3] for each in walk(body) if each[0] == n.ASSIGN and each[2][0][0] == n.TUPLE]
    return not any(temporaries.definition_of(frame, each)[:2] == node[:2] for each in taken)


def comprehension(frame: Frame, node: Node) -> Value:
    _, _, form, key_node, element, clauses = node
    outer = (frame.condition, len(frame.loops), len(frame.unordered), len(frame.guards))
    labels: Labels = ()
    for target, source, tests in clauses:
        iterable = Argument(frame.evaluate(source), source)
        frame.loops.append(Loop(target, (node,)))
        frame.loops[-1].source = source
        item, order = containers.passes_over(frame, frame.loops[-1], iterable)
        if order:
            passes.make_unordered(frame, frame.loops[-1], order)
            dependence.note_unpacking(frame, frame.loops[-1], source)
            frame.unordered.append(frame.loops[-1])
        labels = union(labels, of_comparison(iterable.value.labels))
        loops.bind_item(frame, target, source, item)
        if (tests or element[0] == n.CALL) and (iterable.value.tainted or source[0] == n.CALL):
            entries.begin_pass(frame, frame.loops[-1], item)
        for test in tests:
            labels = union(labels, conditions.choice(conditions.evaluate_test(frame, test)))
            narrowing.narrow(frame, test, True)
            guards.assume(frame, test)
    key = frame.evaluate(key_node) if key_node else NOTHING
    table = None if clauses[-1][2] else frame.loops[-1].table
    item = entries.for_each_kind(frame, table, element) if table else frame.evaluate(element)
    if any(loop.grown for loop in frame.unordered[outer[2] :]):  # as a later pass finds things
        item = frame.evaluate(element)
    if form == "set":
        item = integers.as_member(frame, item, element)
    active = effects.active_loops(frame) if len(frame.unordered) > outer[2] else []
    if form == "list" and frame.unordered[outer[2] :] and _gathers_a_group(frame, node):
        active = frame.unordered
    for loop in active:
        if loop in frame.unordered[outer[2] :]:
            if form == "dict" or loop.drained or dependence.depends(element, loop):
                labels = union(labels, loop.labels)
            if key_node and effects.may_collide(frame, loop, key_node, element):
                item = labelled(item, frozen(loop.labels))
    frame.condition = outer[0]
    for loop in frame.loops[outer[1] :]:
        if loop.table:
            entries.leave(frame, loop.table)
    del frame.loops[outer[1] :], frame.unordered[outer[2] :], frame.guards[outer[3] :]
    if form == "set":
        return containers.new_set(frame, item, node, labels)
    if form == "dict":
        return containers.new_dict(
            frame,
            bounded(
                v.make(
                    v.DICT,
                    v.PREFILLED if element[0] == n.CONSTANT else v.VARIES,
                    labels=labels,
                    item=item,
                    key=key,
                )
            ),
            node,
        )
    return bounded(v.sequence(join(item, NOTHING), labels))
