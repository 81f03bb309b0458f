"""The literal, or the tuple, list or set display, that an expression stands for."""

from collections.abc import Callable
from typing import Final

from detlint.domain import values as v
from detlint.domain.shapes import values_of
from detlint.domain.values import Value
from detlint.heap import namespaces
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY, MODULE_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, texts_among
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame, Loop
from detlint.names import index
from detlint.semantics import temporaries

_MAX_KEYS: Final = 10
_COPYING: Final = ("frozenset", "set", "tuple", "list", "sorted")


def literal(frame: Frame, text: Argument) -> Value:
    """With its constant, if it is `self.name` and the class's body gives that a literal."""
    if text.value.constant is not v.VARIES or text.node[0] != n.ATTRIBUTE:
        return text.value
    written = _display(frame, text.node)
    return v.constant_value(written[2]) if written[0] == n.CONSTANT else text.value


def texts(frame: Frame, node: Node) -> list[str] | None:
    """Its elements, if all of them are literal texts."""
    return _texts_in(_display(frame, node))


def _texts_in(display: Node) -> list[str] | None:
    while display[0] == n.CALL and name_of(display[2]) in _COPYING and len(display[3]) == 1:
        display = display[3][0]
    if display[0] not in (n.TUPLE, n.LIST, n.SET):
        return None
    found = texts_among(display[2])
    return found if len(found) == len(display[2]) else None


def names(frame: Frame, node: Node) -> list[Node]:
    """Its elements, if all of them are this file's globals, as if they were written at the node."""
    if any(each[:2] != ("variable", frame.path) for each in namespaces.static_symbols(frame, node)):
        return []
    display = _display(frame, node)
    elements = display[2] if display[0] in (n.TUPLE, n.LIST) else ()
    is_plain = all(each[0] == n.GLOBAL for each in elements)
    return [(n.GLOBAL, node[1], each[2]) for each in elements] if is_plain else []


def choices(frame: Frame, variable: Node) -> list[str] | None:
    """The texts that the variable of an enclosing loop takes, if they are all written down."""
    loop = loop_of(frame, variable)
    return keys(frame, loop.source) if loop and loop.source else None


def keys(frame: Frame, node: Node) -> list[str] | None:
    """Like `texts`, but callers are asked if it is a parameter."""
    name = name_of(node) or ""
    if name not in frame.entries or name in frame.rebound or name not in frame.env:
        return texts(frame, node)
    value = frame.env[name]
    frame.want(value, v.CONSTANTS)
    found = [part.constant for _, part in value.fields]
    is_whole = value.kind in (v.LIST, v.SET) or (value.kind == v.TUPLE and value.item is None)
    return found if is_whole and found and all(type(each) is str for each in found) else None


def with_keys(frame: Frame, given: Argument) -> Value:
    """An argument with the texts that it is written with, in case they select from another."""
    value = given.value
    is_of_texts = value.kind in (v.LIST, v.SET, v.TUPLE) and values_of(value).kind == v.TEXT
    written = texts(frame, given.node) if is_of_texts and not value.parameters else None
    if not written or len(written) > _MAX_KEYS:
        return value
    return v.changed(value, fields=v.record(*map(v.constant_value, written)).fields)


def as_key(frame: Frame, key: Argument) -> Value:
    """With a constant if it is a class's, as in `table[Keys.NAME]`."""
    node = key.node
    if node[0] != n.ATTRIBUTE or type(key.value.constant) is str:
        return key.value
    for symbol in namespaces.static_symbols(frame, node[2]):
        held = frame.ask((index.LITERAL, symbol[1], node[3])) if symbol[0] == "class" else ()
        if held and type(held[0]) is str:
            return v.constant_value(held[0])
    return v.constant_value(repr(key.value.constant)) if v.is_member(key.value) else key.value


def loop_of(frame: Frame, variable: Node) -> Loop | None:
    name = name_of(variable)
    for loop in reversed(frame.loops) if name else ():
        if loop.target and name_of(loop.target) == name:
            return loop
    return None


def as_filter(frame: Frame, test: Node) -> Callable[[str], bool] | None:
    """Which texts pass a test such as `key in NAMES`, if all that is written down."""
    if test[0] == n.CALL:
        method, arguments = test[2][3] if test[2][0] == n.ATTRIBUTE else "", test[3]
        if method not in ("startswith", "endswith") or len(arguments) != 1:
            return None
        ends = tuple(texts_among(arguments) or texts(frame, arguments[0]) or ())
        return (lambda key: bool(getattr(key, method)(ends))) if ends else None
    symbol, operand = test[3][0]
    if symbol in ("==", "!="):
        among = texts_among((operand,))
    else:
        among = (keys(frame, operand) if symbol in ("in", "not in") else None) or []
    return (lambda key: (key in among) == (symbol in ("==", "in"))) if among else None


def of_classes(frame: Frame, owner: Value, name: str) -> list[str]:
    """The texts that the body of the owner's class lists under this name."""
    return [text for each in in_classes(frame, owner, name) for text in _texts_in(each) or ()]


def in_classes(frame: Frame, owner: Value, name: str) -> list[Node]:
    classes = [target for tag, target in owner.refs if tag in (v.INSTANCE, v.EXACT)]
    found = [each for target in classes for each in frame.ask((index.MEMBER, target, name))[0]]
    holders = [each[1] + CLASS_BODY for each in found if each[0] == "variable"]
    return list(filter(None, [_only_source(frame, holder, name) for holder in holders]))


def has_key(frame: Frame, node: Node, key: str) -> bool:
    """Whether it is a dict that is written with this key."""
    display = _display(frame, node)
    return display[0] == n.DICT and key in texts_among([each for each, _ in display[2] if each])


def _display(frame: Frame, node: Node) -> Node:
    node = temporaries.definition_of(frame, node)
    for symbol in namespaces.static_symbols(frame, node)[:1]:
        if symbol[0] == "variable":
            return _only_source(frame, f"{symbol[1]}::{MODULE_BODY}", symbol[2]) or node
    function = frame.function
    is_own = node[0] == n.ATTRIBUTE and function.owner and function.parameters
    if is_own and name_of(node[2]) == function.parameters[0][0]:
        owner = f"{frame.path}::{function.owner}"
        found, overrides = frame.ask((index.MEMBER, owner, node[3]))[:2]
        is_fixed = overrides == () and node[3] not in frame.ask((index.ATTRIBUTE_NAMES, owner))
        if is_fixed and len(found) == 1 and found[0][0] == "variable":
            return _only_source(frame, found[0][1] + CLASS_BODY, node[3]) or node
    return node


def _only_source(frame: Frame, identifier: str, name: str) -> Node | None:
    packed = frame.ask((index.CODE, identifier))
    return temporaries.only_sources(packed).get(name) if packed else None
