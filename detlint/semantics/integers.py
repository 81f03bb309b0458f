"""Items that no type shows to be numbers, though their names or the tests on them do."""

from detlint.domain import values as v
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, shape, walk
from detlint.machine.frame import Frame


def as_member(frame: Frame, item: Value, node: Node) -> Value:
    """What a set holds once this is added to it."""
    if item.kind == v.UNKNOWN and (is_named_number(frame, node) or _is_bounded(frame, node)):
        return v.make(v.INT, labels=item.labels)
    return item


def is_named_number(frame: Frame, node: Node) -> bool:
    """One number or several, as in `fd` and `row_indices`."""
    name = node[3] if node[0] == n.ATTRIBUTE else name_of(node) or ""
    word = name.partition(".")[0].rpartition("_")[2]
    numbers = frame.models.words["numbers"]
    return word in numbers or word.removesuffix("s") in numbers


def _is_bounded(frame: Frame, node: Node) -> bool:
    """Under a test such as `0 <= item`, which a text would not survive."""
    form = shape(node)
    for test in walk(tuple(frame.guards)):
        if test[0] == n.COMPARE and all(symbol[0] in "<>" for symbol, _ in test[3]):
            sides = [test[2], *[side for _, side in test[3]]]
            has_limit = any(side[0] == n.CONSTANT and type(side[2]) is int for side in sides)
            if has_limit and any(shape(side) == form for side in sides):
                return True
    return False
