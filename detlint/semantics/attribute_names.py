"""The names that `getattr(owner, name)` is given, where a loop takes them from a literal."""

from detlint.domain import values as v
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY, MODULE_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, shape, texts_among
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame
from detlint.names import index


def listed(frame: Frame, owner: Argument, name: Node) -> list[str]:
    loops = [each for each in frame.loops if each.target and shape(each.target) == shape(name)]
    source = loops[-1].source if loops else None
    if source is None:
        return []
    displays = [source]
    if source[0] == n.GLOBAL:
        displays = _assigned(frame, f"{frame.path}::{MODULE_BODY}", source[2])
    elif source[0] == n.ATTRIBUTE and shape(source[2]) == shape(owner.node):
        displays = _of_class(frame, owner, source[3])
    items = [item for each in displays if each[0] in (n.LIST, n.TUPLE) for item in each[2]]
    names = [text for text in texts_among(items) if text.isidentifier()]
    frame.want(owner.value, v.IDENTITY * bool(names))
    return names


def _of_class(frame: Frame, owner: Argument, name: str) -> list[Node]:
    frame.want(owner.value, v.IDENTITY)
    classes = [target for tag, target in owner.value.refs if tag in (v.INSTANCE, v.EXACT)]
    found = [each for target in classes for each in frame.ask((index.MEMBER, target, name))[0]]
    holders = [each[1] + CLASS_BODY for each in found if each[0] == "variable"]
    return [display for holder in holders for display in _assigned(frame, holder, name)]


def _assigned(frame: Frame, identifier: str, name: str) -> list[Node]:
    function = frame.world.function(identifier)
    statements = [each for each in (function.body if function else ()) if each[0] == n.ASSIGN]
    return [each[3] for each in statements if each[3] and name_of(each[2][0]) == name]
