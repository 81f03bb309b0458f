"""Which values are the same object.

A mutable object gets an address when a variable is first bound to it. Every copy of the value
carries the address along, so that a change through one name is seen through all the others.
"""

from functools import cache
from typing import Final

from detlint.domain import values as v
from detlint.domain.shapes import rebuild
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame

SHARED_BY_ENTRIES: Final = v.ANOTHER << 1  # one object that a caller passed twice
_COLLECTION: Final = v.LIST | v.SET | v.DICT
_MAY_BE_MUTABLE: Final = _COLLECTION | v.UNKNOWN | v.OBJECT


def bound(frame: Frame, source: Argument) -> Value:
    """The value that a variable gets."""
    value = source.value
    if value.addresses or not value.kind & _MAY_BE_MUTABLE:
        return value
    if name_of(source.node) in frame.env:
        return v.changed(value, addresses=of_variable(frame, source.node))
    is_followed = value.kind & _COLLECTION or (value.refs and value.refs[0][0] == v.EXACT)
    if not is_followed or source.node[0] == n.OPAQUE:  # the parts of one source share its site
        return value
    return v.changed(value, addresses=_allocate(frame, source.node))


def of_variable(frame: Frame, variable: Node) -> int:
    """Its object is about to get a second name. 0 if the node is no variable of this function."""
    name = name_of(variable)
    value = frame.env.get(name) if name else None
    if name is None or value is None or not value.kind & _MAY_BE_MUTABLE:
        return 0
    if not value.addresses:
        value = frame.env[name] = v.changed(value, addresses=_allocate(frame, variable))
    frame.copied |= value.addresses
    return value.addresses


def _allocate(frame: Frame, node: Node) -> int:
    """An address names the latest object from its site. Those of earlier passes lose it."""
    address = frame.allocated.setdefault(node[1], SHARED_BY_ENTRIES << 1 + len(frame.allocated))
    if address & frame.copied:
        for name, value in frame.env.items():
            if value.reach & address:
                frame.env[name] = _without(value, address)
    return address


def others(frame: Frame, changed: Value, through: str | None) -> list[tuple[str, Value]]:
    """The other variables that see an object change, each with its new value."""
    addresses = changed.addresses & frame.copied & ~v.ANOTHER
    if not addresses:
        return []
    seen = [
        name for name, value in frame.env.items() if value.reach & addresses and name != through
    ]
    updated = [(name, _replaced(frame.env[name], changed)) for name in seen]
    return [(name, value) for name, value in updated if value is not frame.env[name]]


@cache
def _replaced(tree: Value, changed: Value) -> Value:
    addresses = changed.addresses & ~v.ANOTHER
    if not tree.reach & addresses:
        return tree
    if not tree.addresses & addresses:
        return rebuild(tree, tree.labels, lambda part: _replaced(part, changed))
    if (
        tree.addresses == changed.addresses
        and addresses.bit_count() == 1
        and changed.addresses == addresses
    ):
        return v.changed(changed, parameters=tree.parameters, addresses=addresses)
    # One of them may be another object, which stays as it was.
    return v.changed(v.join(tree, changed), addresses=tree.addresses)


@cache
def _without(tree: Value, address: int) -> Value:
    if not tree.reach & address:
        return tree
    left = tree.addresses & ~address
    if left != tree.addresses:
        tree = v.changed(tree, addresses=left | v.ANOTHER if left & ~v.ANOTHER else 0)
    return rebuild(tree, tree.labels, lambda part: _without(part, address))


def anonymous(value: Value) -> Value:
    """For a deep copy."""
    return _without(value, value.reach) if value.reach else value
