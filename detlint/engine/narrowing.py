"""What is known of a variable in each branch of a test."""

import operator
from collections.abc import Callable
from typing import Any, Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.shapes import items_of, without_order
from detlint.domain.values import VARIES, Value
from detlint.engine import conditions
from detlint.heap import namespaces, places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.semantics import containers, helpers, temporaries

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
    if test[0] <= n.GLOBAL:
        test = _held_by(frame, test, v.BOOL)
    if test[0] == n.CALL and any(_is_unordered(frame, each) for each in test[3]):
        test = helpers.inlined(frame, test, frame.identifier)
    if test[0] == n.COMPARE:
        test = _as_length_test(frame, test)
    opcode = test[0]
    if opcode == n.UNARY and test[2] == "not":
        narrow(frame, test[3], not holds)
    elif opcode == n.BOOLEAN and (test[2] == "and") == holds:
        for operand in test[3]:
            narrow(frame, operand, holds)
    elif opcode == n.BOOLEAN and len(test[3]) == 2 and test[3][0][0] == n.LOCAL:
        # If a flag does not decide `flag and test`, the test does.
        if conditions.truth(frame, frame.env.get(test[3][0][2], v.ANYTHING)) is (not holds):
            narrow(frame, test[3][1], holds)
    elif opcode == n.COMPARE and test[2][0] == n.CALL and name_of(test[2][2]) == "len":
        _narrow_length(frame, test, holds)
    elif opcode == n.CALL and name_of(test[2]) == "isinstance" and len(test[3]) == 2:
        _narrow_type(frame, test[3][0], test[3][1], holds)


def _held_by(frame: Frame, node: Node, kind: int) -> Node:
    """The test or the length that a variable was given, if that still holds."""
    name = name_of(node) or ""
    if name not in frame.env or name in frame.entries or not frame.env[name].kind & kind:
        return node
    return temporaries.definition_of(frame, node)


def _is_unordered(frame: Frame, node: Node) -> bool:
    return bool(levels.of_order(frame.env.get(name_of(node) or "", v.ANYTHING).labels))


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


def _replace(frame: Frame, node: Node, change: Callable[[Value], Value]) -> None:
    """Know more about an expression in this branch, without changing its object."""
    node = node[2] if node[0] == n.NAMED else node
    name = name_of(node)
    if name is not None and name in frame.env:
        frame.env[name] = change(frame.env[name])
    elif node[0] == n.ATTRIBUTE and name_of(node[2]) in frame.env:
        old = places.peek(frame, node)
        if old.tainted:
            owner = frame.env[node[2][2]]
            prefix = "." if owner.field("." + node[3]) else "~"
            frame.env[node[2][2]] = v.with_field(owner, prefix + node[3], change(old))


def _narrow_type(frame: Frame, subject: Node, types: Node, holds: bool) -> None:
    name = name_of(subject)
    if name is None or name not in frame.env:
        return
    value = frame.env[name]
    alternatives = types[2] if types[0] == n.TUPLE else (types,)
    if types[0] == n.BINARY:
        alternatives = (types[2], *[operand for _, operand in types[3]])
    symbols = [(namespaces.static_symbols(frame, each) or [("?", "")])[0] for each in alternatives]
    forms = {
        (frame.models.annotations.get(frame.models.canonical(symbol[1])) or "?")
        if symbol[0] == "external"
        else symbol[0]
        for symbol in symbols
    }
    if value.refs and forms == {"class"} and (value.kind == v.OBJECT or not holds):
        frame.env[name] = _of_classes(frame, value, {symbol[1] for symbol in symbols}, holds)
    elif not holds:
        frame.env[name] = _excluding(value, forms) if value.notable else value
    elif forms == {"set"} and not value.kind & v.SET:
        made = containers.new_set(frame, items_of(value), subject, value.labels)
        frame.env[name] = v.part_of(made, value.parameters)
    elif forms <= _KINDS.keys():
        frame.env[name] = _restricted(value, sum(_KINDS[form] for form in forms))
    elif forms == {"?"} and value.kind == v.UNKNOWN and all(s[0] == "external" for s in symbols):
        frame.env[name] = v.changed(value, constant=v.FOREIGN.constant)
    elif forms == {"class"} and not value.refs and len(symbols) == 1:
        known = v.changed(
            value, kind=v.OBJECT, constant=VARIES, refs=((v.INSTANCE, symbols[0][1]),)
        )
        frame.env[name] = known if value.kind & v.UNKNOWN else v.NOTHING


_KINDS: Final = {
    "set": v.SET,
    "list": v.LIST,
    "tuple": v.TUPLE,
    "dict": v.DICT,
    "str": v.TEXT,
    "int": v.INT,
    "float": v.FLOAT,
    "bool": v.BOOL,
}


def _of_classes(frame: Frame, value: Value, classes: set[str], holds: bool) -> Value:
    def remains(tag: str, name: str) -> bool:
        if tag not in (v.EXACT, v.INSTANCE):
            return True
        is_one = not classes.isdisjoint(frame.ask((index.CLASS_FACTS, name))[0])
        return is_one == holds or (holds and tag == v.INSTANCE)

    refs = tuple([ref for ref in value.refs if remains(*ref)])
    if refs:
        return v.changed(value, refs=refs)
    rest = value.kind & ~v.OBJECT
    return v.changed(value, kind=rest, refs=(), constant=VARIES, fields=()) if rest else v.NOTHING


def _restricted(value: Value, kind: int) -> Value:
    if not value.kind & (kind | v.UNKNOWN | v.OBJECT):
        return v.NOTHING
    if not kind & v.CONTAINER:
        return v.make(kind, labels=levels.of_content(value.labels), parameters=value.parameters)
    labels = tuple(each for each in value.labels if each.level != levels.SET or kind & v.SET)
    kind = value.kind & (kind | v.DEFAULTING) or kind
    item = value.item or (v.ANYTHING if value.kind & (v.UNKNOWN | v.OBJECT) else None)
    return v.changed(value, kind=kind, labels=labels, item=item, refs=(), constant=VARIES)


def _excluding(value: Value, forms: set[str]) -> Value:
    kind = value.kind & ~sum(_KINDS.get(form, 0) for form in forms)
    if not kind & ~v.DEFAULTING:
        return v.NOTHING
    labels = tuple(each for each in value.labels if each.level != levels.SET or "set" not in forms)
    if not kind & (v.CONTAINER | v.OBJECT | v.UNKNOWN):
        return v.make(kind, labels=levels.of_content(labels), parameters=value.parameters)
    if ("dict" in forms or value.kind & v.CONTAINER) and not kind & (v.CONTAINER | v.OBJECT):
        value = v.changed(value, item=None, key=None, fields=())
    return v.changed(value, kind=kind, labels=labels)
