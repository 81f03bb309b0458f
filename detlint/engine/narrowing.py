"""What is known of a variable in each branch of a test."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.shapes import without_order
from detlint.domain.values import Value
from detlint.engine import conditions, entries, type_tests
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, texts_among
from detlint.machine.environments import merge
from detlint.machine.frame import Frame
from detlint.semantics import helpers, temporaries

_ORDERINGS: Final[dict[str, Callable[[Any, Any], Any]]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED: Final = str.maketrans("<>", "><")


def narrow(frame: Frame, test: Node, holds: bool) -> None:
    if test[0] in (n.ATTRIBUTE, n.SUBSCRIPT):
        return
    if test[0] <= n.GLOBAL:
        if not holds and _are_any_unordered(frame, (test,)):
            _replace(frame, test, _without_its_order)  # it is empty
        test = _held_by(frame, test, v.BOOL)
    if test[0] == n.CALL and _are_any_unordered(frame, test[3]):
        test = helpers.inlined(frame, test, frame.identifier)
    if test[0] == n.COMPARE:
        test = _as_length_test(frame, test)
    opcode = test[0]
    if opcode == n.UNARY and test[2] == "not":
        narrow(frame, test[3], not holds)
    elif opcode == n.BOOLEAN and (test[2] == "and") == holds:
        for operand in test[3]:
            narrow(frame, operand, holds)
    elif opcode == n.BOOLEAN and all(map(_asks_a_type, test[3])):
        _narrow_either(frame, test[3], holds)
    elif opcode == n.BOOLEAN and len(test[3]) == 2 and test[3][0][0] == n.LOCAL:
        # If a flag does not decide `flag and test`, the test does.
        if conditions.truth(frame, frame.env.get(test[3][0][2], v.ANYTHING)) is (not holds):
            narrow(frame, test[3][1], holds)
    elif opcode == n.COMPARE and test[2][0] == n.CALL and name_of(test[2][2]) == "len":
        _narrow_length(frame, test, holds)
    elif opcode in (n.CALL, n.COMPARE):
        if asked := type_tests.operands(test):
            subject, types, is_positive = asked
            is_one = holds == is_positive
            # What is not exactly of a class may still be of its subclass.
            if is_one or opcode == n.CALL or not _is_object(frame, subject):
                change = partial(type_tests.narrowed, frame, subject, types, is_one)
                _replace(frame, subject, change)
        elif opcode == n.CALL and name_of(test[2]) == "hasattr":
            for name in () if holds else texts_among(test[3][1:2]):
                _replace(frame, test[3][0], partial(type_tests.lacking, frame, name))
        elif frame.mirrors:
            entries.narrow_key(frame, test, holds)


def _held_by(frame: Frame, node: Node, kind: int) -> Node:
    """The test or the length that a variable was given, if that still holds."""
    name = name_of(node) or ""
    if name not in frame.env or name in frame.entries or not frame.env[name].kind & kind:
        return node
    return temporaries.definition_of(frame, node)


def _are_any_unordered(frame: Frame, nodes: tuple[Node, ...]) -> bool:
    for node in nodes:
        value = frame.env.get(node[2]) if n.LOCAL <= node[0] <= n.GLOBAL else None
        if value and value.labels and levels.of_order(value.labels):
            return True
    return False


def _is_object(frame: Frame, node: Node) -> bool:
    return bool(frame.env.get(name_of(node) or "", v.ANYTHING).refs)


def _as_length_test(frame: Frame, test: Node) -> Node:
    """`len(items) > 1` for `1 < size`."""
    size, (symbol, limit) = test[2], test[3][0]
    if size[0] == n.CONSTANT and len(test[3]) == 1:
        size, limit, symbol = limit, size, symbol.translate(_MIRRORED)
    if limit[0] != n.CONSTANT or limit[2] not in (1, 2) or len(test[3]) > 1:
        return test
    if size[0] == n.NAMED:
        size = size[3]
    elif name_of(size) and any(each.labels for each in frame.env.values()):
        size = _held_by(frame, size, v.INT)
    return (*test[:2], size, ((symbol, limit),))


def _narrow_length(frame: Frame, test: Node, holds: bool) -> None:
    """A collection of at most one item has only one order."""
    symbol, limit = test[3][0]
    if symbol not in _ORDERINGS or limit[0] != n.CONSTANT or type(limit[2]) is not int:
        return
    sizes = (2, 3, max(2, limit[2]), max(2, limit[2] + 1))
    if test[2][3] and all(_ORDERINGS[symbol](size, limit[2]) != holds for size in sizes):
        _replace(frame, test[2][3][0], _with_one_order)


def _with_one_order(value: Value) -> Value:
    if value.kind == v.SET:
        return v.changed(value, constant=v.SINGLETON)
    return without_order(value)


def _without_its_order(value: Value) -> Value:
    return v.changed(value, labels=tuple([e for e in value.labels if e.level != levels.ORDER]))


def _replace(frame: Frame, node: Node, change: Callable[[Value], Value]) -> None:
    """Know more about an expression in this branch, without changing its object."""
    node = node[2] if node[0] == n.NAMED else node
    name = name_of(node)
    if frame.mirrors and (entry := places.mirror_of(frame, node)):
        frame.env[entry] = change(frame.env[entry])
    if name is not None and name in frame.env:
        frame.env[name] = change(frame.env[name])
    elif node[0] == n.ATTRIBUTE and name_of(node[2]) in frame.env:
        owner = frame.env[node[2][2]]
        old = places.peek(frame, node)
        if old.tainted:
            prefix = "." if owner.field("." + node[3]) else "~"
            frame.env[node[2][2]] = v.with_field(owner, prefix + node[3], change(old))


def _narrow_either(frame: Frame, operands: tuple[Node, ...], holds: bool) -> None:
    """One of these decided the test, after those before it had not."""
    rest, after = frame.env, None
    for operand in operands:
        frame.env = rest.copy()
        narrow(frame, operand, holds)
        after = merge(after, frame.env)
        frame.env = rest
        narrow(frame, operand, not holds)
    frame.env = after or rest


def _asks_a_type(test: Node) -> bool:
    return test[0] in (n.CALL, n.COMPARE) and type_tests.operands(test) is not None
