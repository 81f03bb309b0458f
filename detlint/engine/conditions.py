"""What a test tells: whether it is decided or unstable."""

from typing import Any

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, at_level, frozen, of_comparison, union
from detlint.domain.shapes import items_of, without_order
from detlint.domain.summary import TOUCHED_CELL
from detlint.domain.values import VARIES, Value
from detlint.heap import namespaces
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import texts_among
from detlint.machine.frame import Frame
from detlint.rules.doubts import ELAPSED_TIME
from detlint.semantics.emptiness import is_single_display


def evaluate_test(frame: Frame, test: Node) -> Value:
    frame.tested = test[3] if test[0] == n.UNARY else test
    return frame.evaluate(test)


def choice(tested: Value) -> Labels:
    """Labels for what is written under this test. Whether a text or object exists is stable."""
    if not tested.labels:
        return ()
    if tested.kind & (v.BOOL | v.INT):
        return at_level(of_comparison(tested.labels), levels.CHOICE)
    if tested.kind not in (v.LIST, v.SET, v.DICT):
        return ()
    # A collection that is filled under an unstable condition may be empty.
    chosen = [each for each in tested.labels if each.level == levels.CHOICE]
    return tuple([each for each in chosen if each.code not in levels.ORDER_CODES])


def truth(frame: Frame, tested: Value) -> bool | None:
    """Decided only by what a caller passed, as anything else may be changed from outside."""
    if not tested.parameters:
        return None
    frame.might_want |= tested.parameters * v.FLAGS
    if frame.generic:
        return None
    if tested.constant is not VARIES and not tested.kind & (v.CONTAINER | v.UNKNOWN):
        frame.folds += 1
        return bool(tested.constant)
    if tested.kind == v.OBJECT:
        frame.folds += 1
        return True
    return None


def is_switched_off(frame: Frame, test: Node) -> bool:
    """A module's constant, as in `DEBUG = False`, that nothing in the project sets; or `if 0`."""
    if test[0] == n.CONSTANT:
        return True
    symbols = namespaces.static_symbols(frame, test)
    if len(symbols) != 1 or symbols[0][0] != "constant":
        return False
    return frame.world.cell((TOUCHED_CELL, "", test[-1])) is None


def compare(frame: Frame, node: Node) -> Value:
    left = frame.evaluate(node[2])
    labels: Labels = ()
    constant: Any = VARIES
    parameters = left.parameters
    for symbol, operand in node[3]:
        right = frame.evaluate(operand)
        parameters |= right.parameters
        if left.tainted or right.tainted:
            compared = without_order(left) if is_single_display(operand) else left
            labels = union(labels, comparison_labels(symbol, compared, right))
        if left.parameters and (type(right.constant) is str or v.is_member(right)):
            frame.might_want |= left.parameters * v.CONSTANTS
        if symbol[-2:] == "in" and left.parameters and n.TUPLE <= operand[0] <= n.SET:
            constant = _is_among(frame, symbol, left, operand[2])
        elif not frame.generic and len(node[3]) == 1:
            constant = _outcome(symbol, left, right)
        left = right
    return v.make(v.BOOL, constant, (), labels, None, None, (), parameters)


def _is_among(frame: Frame, symbol: str, text: Value, elements: tuple[Node, ...]) -> Any:
    among = texts_among(elements)
    if len(among) < len(elements):
        return VARIES
    frame.might_want |= text.parameters * v.CONSTANTS
    is_known = not frame.generic and type(text.constant) is str
    return (text.constant in among) == (symbol == "in") if is_known else VARIES


def _outcome(symbol: str, left: Value, right: Value) -> Any:
    if symbol in ("is", "is not") and right.kind == v.NONE:
        if (
            left.kind
            and not left.kind & v.UNKNOWN
            and (left.kind == v.NONE or not left.kind & v.NONE)
        ):
            return (left.kind == v.NONE) == (symbol == "is")
    elif v.is_member(left) or v.is_member(right):
        if v.is_member(left) and v.is_member(right) and symbol in ("==", "!=", "is", "is not"):
            return (left.constant == right.constant) == (symbol in ("==", "is"))
    elif {VARIES, v.TRUTHY}.isdisjoint((left.constant, right.constant)) and not (
        left.kind | right.kind
    ) & (v.CONTAINER | v.UNKNOWN | v.OBJECT):
        if symbol in ("==", "!=", "is", "is not"):
            return (left.constant == right.constant) == (symbol in ("==", "is"))
        if symbol in ("in", "not in") and type(left.constant) is type(right.constant) is str:
            return (left.constant in right.constant) == (symbol == "in")
    return VARIES


def comparison_labels(symbol: str, left: Value, right: Value) -> Labels:
    if symbol in ("is", "is not"):
        return ()
    labels = union(left.labels, right.labels)
    if symbol in ("in", "not in"):
        if right.kind == v.TEXT:  # a word is in a joined text whatever the order
            return tuple(
                each for each in of_comparison(labels) if each.code not in levels.ORDER_CODES
            )
        return of_comparison(union(labels, items_of(right).labels))
    if all(any(label.code == "DET203" for label in side.labels) for side in (left, right)):
        # A deadline or an age bounds how long something takes, not what comes of it.
        labels = tuple(label for label in labels if label.code != "DET203")
    elif not (left.kind | right.kind) & (v.OBJECT | v.TEXT) and (
        left.constant is right.constant is VARIES
    ):
        labels = tuple(label for label in labels if label.code != "DET203")  # a stored deadline
    labels = tuple(label for label in labels if not label.doubts & ELAPSED_TIME)
    if symbol not in ("==", "!="):
        return of_comparison(levels.computed(labels))
    if left.kind & right.kind & (v.LIST | v.TUPLE) and left.depth and right.depth:
        return of_comparison(frozen(levels.of_non_set(labels)))
    return of_comparison(labels)
