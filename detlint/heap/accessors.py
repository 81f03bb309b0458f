"""Attributes behind which a class runs code of its own: setters and `__getattr__`."""

from detlint.domain import values as v
from detlint.domain.values import Value
from detlint.ir.nodes import Node
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index


def run_setter(frame: Frame, owner: Argument, target: Node, source: Argument) -> bool:
    """False if the value is to be stored as it is."""
    refs, name = owner.value.refs, target[3]
    if len(refs) != 1 or refs[0][0] not in (v.INSTANCE, v.EXACT):
        return False
    definitions = frame.ask((index.MEMBER, refs[0][1], name))[0]
    if not definitions or definitions[0][0] != "method":
        return False
    setter = frame.ask((index.SETTER, refs[0][1], name))
    if setter:
        frame.invoke(setter, Call(target, name, [source]), owner)
    return bool(setter)


def forwarded(frame: Frame, owner: Argument, name: str, node: Node) -> Value | None:
    """What `__getattr__` makes of a name that the class lacks, if the instance is followed."""
    if name.endswith("__") or any(tag != v.EXACT for tag, _ in owner.value.refs):
        return None
    call = Call(node, "__getattr__", [])
    return frame.call_special(owner, "__getattr__", call=call.passing(v.constant_value(name)))
