"""Which values are the same object.

A mutable object gets an address when a variable is first bound to it. Every copy of the value
carries the address along, so that a change through one name is seen through all the others.
"""

from typing import Final

from detlint.domain import values as v
from detlint.domain.retention import remembered
from detlint.domain.shapes import rebuild
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame

SHARED_BY_ENTRIES: Final = v.ANOTHER << 1  # one object that is passed, or returned, twice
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
    if source.node[0] == n.DICT and value.fields:
        value = _with_named_entries(frame, value, source.node)
    return v.changed(value, addresses=_allocate(frame, source.node))


def _with_named_entries(frame: Frame, record: Value, display: Node) -> Value:
    """An empty list or dict in a record is there to be filled, and a shallow copy shares it."""
    for key, part in display[2]:
        name = "[" + key[2] if key and key[0] == n.CONSTANT and type(key[2]) is str else ""
        if part[0] in (n.LIST, n.DICT) and not part[2] and (entry := record.field(name)):
            address = _allocate(frame, part)
            frame.copied |= address
            record = v.with_field(record, name, v.changed(entry, addresses=address))
    return record


def for_callers(result: Value, portable: Value) -> Value:
    """Marks a list or dict that the result holds twice, as two closures over one variable do."""
    if not result.reach:
        return portable
    found = [each for each in _nested_addresses(result) if each.bit_count() == 1]
    twice = next((each for each in found if found.count(each) > 1), 0)
    return _marked(result, portable, twice) if twice else portable


def _nested_addresses(value: Value) -> list[int]:
    parts = [part for name, part in value.fields if part.reach and name[0] != "~"]
    own = [part.addresses for part in parts if part.kind & (v.LIST | v.DICT)]
    return own + [address for part in parts for address in _nested_addresses(part)]


def _marked(value: Value, portable: Value, address: int) -> Value:
    if value.addresses == address:
        return v.changed(portable, addresses=SHARED_BY_ENTRIES)
    fields = [
        (name, _marked(value.field(name) or v.NOTHING, part, address))
        for name, part in portable.fields
    ]
    return v.changed(portable, fields=tuple(fields))


def from_callee(frame: Frame, result: Value, call: Node) -> Value:
    """Gives what `for_callers` has marked an address in this function."""
    address = _allocate(frame, (n.OPAQUE, -1 - call[1]))
    frame.copied |= address
    return _readdressed(result, address)


def _readdressed(value: Value, address: int) -> Value:
    if value.addresses:
        return v.changed(value, addresses=address)
    return (
        rebuild(value, value.labels, lambda e: _readdressed(e, address)) if value.reach else value
    )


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


def as_argument(frame: Frame, value: Value, call: Node) -> Argument:
    """For a value that was bound earlier: as the variable that holds its object, if one does."""
    for name, held in frame.env.items() if value.addresses.bit_count() == 1 else ():
        if held.addresses == value.addresses:
            return Argument(held, (n.GLOBAL if frame.is_module else n.LOCAL, call[1], name))
    return Argument(value, (n.OPAQUE, call[1]))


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


@remembered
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


@remembered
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
