"""The literal, or the tuple, list or set display, that an expression stands for."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.values import Value
from detlint.heap import namespaces
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY, MODULE_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, shape, texts_among
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.semantics import temporaries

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
    source = _looped_over(frame, variable)
    return texts(frame, source) if source else None


def attribute_names(frame: Frame, owner: Argument, variable: Node) -> list[str]:
    """The choices for `getattr(owner, variable)`. The owner's class may be what lists them."""
    source = _looped_over(frame, variable)
    if source is None:
        return []
    is_its_own = source[0] == n.ATTRIBUTE and shape(source[2]) == shape(owner.node)
    written = (
        _of_classes(frame, owner.value, source[3]) if is_its_own else [_display(frame, source)]
    )
    found = [text for each in written for text in _texts_in(each) or () if text.isidentifier()]
    frame.want(owner.value, v.IDENTITY * bool(found or is_its_own))
    return found


def _looped_over(frame: Frame, variable: Node) -> Node | None:
    name = name_of(variable)
    for loop in reversed(frame.loops) if name else ():
        if loop.target and loop.source and name_of(loop.target) == name:
            return loop.source
    return None


def _of_classes(frame: Frame, owner: Value, name: str) -> list[Node]:
    classes = [target for tag, target in owner.refs if tag in (v.INSTANCE, v.EXACT)]
    found = [each for target in classes for each in frame.ask((index.MEMBER, target, name))[0]]
    holders = [each[1] + CLASS_BODY for each in found if each[0] == "variable"]
    return list(filter(None, [_only_source(frame, holder, name) for holder in holders]))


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
