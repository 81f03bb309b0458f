"""Collections too small to have an order: those that nothing fills, and displays of one item."""

from typing import Final

from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, names_in, walk
from detlint.machine.frame import Frame
from detlint.semantics import temporaries

_MAX_CHAIN: Final = 2
_READERS: Final = ("len", "list", "tuple", "sorted", "set", "enumerate")


def stays_empty(frame: Frame, variable: Node, assumed: tuple[str, ...] = ()) -> bool:
    """It is only read, or only added to under a test that needs another empty one to have items."""
    if not temporaries.is_local(frame, variable) or variable[2] in assumed:
        return False
    if len(assumed) > _MAX_CHAIN:
        return False
    name, body = variable[2], frame.function.body
    nodes = list(walk(body))
    starts = [each for each in nodes if each[0] == n.ASSIGN and name_of(each[2][0]) == name]
    if len(starts) != 1 or not starts[0][3] or not is_empty_display(starts[0][3]):
        return False
    harmless = [starts[0][2][0]] * (len(starts[0][2]) == 1)
    for node in nodes:
        if node[0] in (n.FUNCTION, n.CLASS):
            return False  # which may capture it
        harmless += _read_by(node)
        for needed, branch in _needing_items(node):
            if name_of(needed) is None or name not in names_in(branch):
                continue
            if name_of(needed) == name or stays_empty(frame, needed, (*assumed, name)):
                harmless += walk(branch)
    sites = {each[1] for each in harmless}
    return all(each[1] in sites for each in nodes if name_of(each) == name)


def is_empty_display(node: Node) -> bool:
    if node[0] == n.CALL:
        return name_of(node[2]) in ("set", "list", "dict") and not node[3] and not node[4]
    return node[0] in (n.LIST, n.DICT) and not node[2]


def is_single_display(node: Node) -> bool:
    is_display = node[0] in (n.TUPLE, n.LIST, n.SET)
    return is_display and [each[0] != n.STARRED for each in node[2]] == [True]


def _read_by(node: Node) -> list[Node]:
    if node[0] == n.FOR:
        return [node[3]]
    if node[0] == n.COMPREHENSION:
        return [source for _, source, _ in node[5]]
    if node[0] == n.COMPARE:
        return [operand for _, operand in node[3]]
    if node[0] == n.IF:
        return [test for test, _ in node[2]]
    return list(node[3]) if node[0] == n.CALL and name_of(node[2]) in _READERS else []


def _needing_items(node: Node) -> list[tuple[Node, tuple[Node, ...]]]:
    """A collection, and the statements that only run if it has items."""
    if node[0] == n.FOR:
        return [(node[3], node[4])]
    return [
        (test[3][0][1] if test[0] == n.COMPARE and test[3][0][0] == "in" else test, branch)
        for test, branch in (node[2] if node[0] == n.IF else ())
    ]
