"""What a function does with a parameter, as far as its syntax alone shows."""

from detlint.ir import nodes as n
from detlint.ir.module import Function
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, walk

_ORDER_FREE = ("len", "set", "frozenset", "sorted", "isinstance", "bool", "any", "all")


def ignores_order(function: Function, name: str) -> bool:
    """It only searches, counts, tests or sorts the parameter."""
    nodes = list(walk(function.body))
    harmless = {operand[1] for node in nodes for operand in _order_free_operands(node)}
    return all(node[1] in harmless for node in nodes if name_of(node) == name)


def _order_free_operands(node: Node) -> list[Node]:
    if node[0] == n.COMPARE:
        return [node[2], *[operand for _, operand in node[3]]]
    if node[0] == n.CALL and name_of(node[2]) in _ORDER_FREE:
        return list(node[3])
    if node[0] == n.IF:
        return [test for test, _ in node[2]]
    if node[0] == n.BOOLEAN and node[2] == "and":
        return list(node[3][:-1])
    return [node[3]] if node[0] == n.UNARY else []
