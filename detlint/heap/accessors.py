"""Attributes behind which a class runs code of its own: setters and `__getattr__`."""

from detlint.domain import values as v
from detlint.domain.values import Value
from detlint.ir.module import path_of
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


def is_getter(frame: Frame, identifier: str) -> bool:
    """A method under a descriptor of the project's own, which does what `property` does."""
    method = frame.world.function(identifier)
    if method is None or len(method.parameters) != 1 or len(method.decorators) != 1:
        return False
    decorator = frame.ask((index.TYPE, path_of(identifier), (method.decorators[0], ())))[0]
    if "::" not in decorator or frame.ask((index.MEMBER, decorator, "__call__"))[0]:
        return False
    return bool(frame.ask((index.MEMBER, decorator, "__get__"))[0])
