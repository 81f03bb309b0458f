"""A search through a graph, which keeps the first of several routes to each node."""

from detlint.domain import values as v
from detlint.domain.labels import frozen
from detlint.domain.values import ANYTHING, Value, labelled
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of, names_in, shape, walk
from detlint.machine.frame import Frame, Loop
from detlint.semantics import temporaries


def with_route(frame: Frame, value: Value, node: Node) -> Value:
    """What is returned at the goal. Which steps led there varies; how many is taken not to."""
    for loop in frame.unordered:
        if loop.drained is None or names_in(node).isdisjoint(_routes(loop)):
            continue
        order = frozen(loop.labels)
        if value.kind == v.TEXT:
            value = labelled(value, order)
        elif value.kind & (v.LIST | v.TUPLE):
            value = v.changed(value, item=labelled(value.item or ANYTHING, order))
    return value


def _routes(loop: Loop) -> set[str]:
    """The `path` of `path + [step]` or `[*path, step]`, if the loop notes what it has visited."""
    nodes = list(walk(loop.body))
    if not any(node[0] == n.CALL and callee_name(node) == "add" for node in nodes):
        return set()  # a tree, which has one route to each node
    extended = []
    for node in nodes:
        if node[0] == n.BINARY and node[3][0][0] == "+" and node[3][0][1][0] in (n.LIST, n.TUPLE):
            extended.append(node[2])
        elif node[0] in (n.LIST, n.TUPLE) and len(node[2]) > 1 and node[2][0][0] == n.STARRED:
            extended.append(node[2][0][2])
    return {name_of(each) or "" for each in extended} & loop.derived


def is_distance(frame: Frame, node: Node) -> bool:
    """`steps + 1` in a breadth-first search, whose first route to a node is a shortest one."""
    node = temporaries.definition_of(frame, node)
    if node[0] != n.BINARY or shape(node[3]) != (("+", (n.CONSTANT, 1)),):
        return False
    return any(
        each[0] == n.CALL
        and (callee_name(each), shape(each[3])) in (("popleft", ()), ("pop", ((n.CONSTANT, 0),)))
        for loop in frame.loops
        for each in (() if loop.target else walk(loop.body))
    )
