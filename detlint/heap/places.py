"""Changing the object that an expression names, and every alias of it that we know."""

from collections.abc import Callable, Sequence
from typing import Final

from detlint.domain import contents
from detlint.domain import values as v
from detlint.domain.shapes import bounded, shared, without_order
from detlint.domain.summary import GLOBAL_CELL, TOUCHED_CELL, Target
from detlint.domain.values import ANYTHING, Value
from detlint.heap import (
    accessors,
    cells,
    classes,
    exits,
    identity,
    latest,
    layout,
    namespaces,
    stores,
)
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of, shape
from detlint.machine.arguments import Argument
from detlint.machine.frame import GLOBAL_VIEW, Frame

_MAX_ALIAS_HOPS: Final = 4
MAX_TARGET_STEPS: Final = 3
_LOOKUPS: Final = ("setdefault", "get")


def as_place(node: Node) -> Node | None:
    """The node as a chain of attributes and subscripts, if it names an existing object."""
    opcode = node[0]
    if opcode in (n.LOCAL, n.GLOBAL, n.ATTRIBUTE):
        return node
    if opcode == n.SUBSCRIPT:
        return None if node[3][0] == n.SLICE else node
    if opcode == n.CALL and node[2][0] == n.ATTRIBUTE and node[2][3] in _LOOKUPS and node[3]:
        return (n.SUBSCRIPT, node[1], node[2][2], node[3][0])
    if opcode == n.NAMED:
        return as_place(node[2])
    if opcode == n.CALL and len(node[3]) == 2 and callee_name(node) == "cast":
        return as_place(node[3][1])
    return None


def located(frame: Frame, node: Node) -> Node | None:
    """Where the object lies that this call of a getter has handed out."""
    found = frame.located.get(node[1])
    return found[1] if found and found[0] is node else None


def handed_back(frame: Frame, node: Node, value: Value) -> Target | None:
    """An argument, or a collection or entry that the caller can reach in another way too."""
    name = name_of(node)
    if name in frame.entries and node[0] == n.LOCAL:
        return None if name in frame.rebound else (frame.entries[name], ())
    is_entry = node[0] in (n.SUBSCRIPT, n.CALL, n.LOCAL) and value.kind & v.OBJECT
    if not is_entry and not value.kind & (v.LIST | v.DICT):
        return None
    target = target_of(frame, node)
    is_under_a_key = target and target[1] and target[1][-1][0] == "#"
    return target if is_under_a_key or value.kind & (v.LIST | v.DICT) else None


def mirror_of(frame: Frame, node: Node) -> str | None:
    """The variable for the entry that a loop is at, if the node names that entry."""
    entry = frame.mirrors.get(shape(node) if node[0] == n.SUBSCRIPT else name_of(node))
    return entry if entry in frame.env else None


def note_entry(frame: Frame, node: Node, value: Value) -> None:
    if frame.mirrors and (entry := mirror_of(frame, node)):
        frame.env[entry] = value


def any_item(node: Node) -> Node:
    return (n.SUBSCRIPT, node[1], node, (n.OPAQUE, node[1]))


def peek(frame: Frame, node: Node) -> Value:
    """The value of something that is about to be changed, which is not a use of it."""
    read_before, copied = len(frame.cells_read), frame.copied
    value = frame.evaluate(node)
    del frame.cells_read[read_before:]
    if node[0] <= n.GLOBAL:
        frame.copied = copied
    return value


def update(frame: Frame, node: Node, change: Callable[[Value], Value]) -> None:
    old = peek(frame, node)
    new = change(old)
    if new is not old:
        mutate(frame, node, new)


def mutate(frame: Frame, node: Node, value: Value, hops: int = _MAX_ALIAS_HOPS) -> None:
    """The object that the node names has become this value."""
    value = bounded(value)
    name = name_of(node)
    if hops == _MAX_ALIAS_HOPS or name is None:
        note_entry(frame, node, value)
    if name is None and hops == _MAX_ALIAS_HOPS:
        _update_other_names(frame, node, value)
    if node[0] == n.FUNCTION or name in frame.function.local_functions:
        _write_back_captures(frame, node, value)
    elif name is not None:
        _mutate_variable(frame, node, name, value, hops)
    elif frame.located and (source := located(frame, node)):
        mutate(frame, source, value, hops)
    elif node[0] == n.TUPLE:
        for position, part in enumerate(node[2]):
            after = value.field(f"#{position}")
            if after is not None and value.item is not None:  # it was changed as one of `*args`
                after = v.labelled(after, value.item.labels)
            if after is not None and after.unstable and after.kind & v.CONTAINER and as_place(part):
                mutate(frame, part, after, hops)
    elif node[0] == n.CONDITIONAL:
        for branch in filter(as_place, node[3:5]):
            mutate(frame, branch, v.join(peek(frame, branch), value), hops)
    elif (
        node[0] == n.ATTRIBUTE
        and (receiver := value.field(v.RECEIVER))
        and _is_method(value, node[3])
    ):
        mutate(frame, node[2], receiver, hops)
    elif place := as_place(node):
        (mutate if place[0] <= n.GLOBAL else put)(frame, place, value, hops)
    elif node[0] == n.CALL and node[1] in frame.parents:
        mutate(frame, frame.parents[node[1]], value, hops)
    elif node[0] == n.CALL and value.unstable and not (value.refs or value.addresses):
        if name_of(node[2]) == "globals":  # whose entries are looked up by name
            value = without_order(value)
        exits.hand_over(frame, value, node, "is added to the result of a call")


def _is_method(value: Value, name: str) -> bool:
    return any(target == name or target.endswith("." + name) for _, target in value.refs)


def put(frame: Frame, node: Node, value: Value, hops: int = _MAX_ALIAS_HOPS) -> None:
    """Store into an attribute or an item."""
    _put(frame, peek(frame, node[2]), node, value, hops)


def set_attribute(frame: Frame, target: Node, source: Argument) -> None:
    owner = Argument(peek(frame, target[2]), target[2])
    if not owner.value.refs or not accessors.run_setter(frame, owner, target, source):
        _put(frame, owner.value, target, source.value, _MAX_ALIAS_HOPS)


def _put(frame: Frame, owner: Value, node: Node, value: Value, hops: int) -> None:
    if node[0] == n.SUBSCRIPT:
        if (
            owner.refs
            and owner.refs[0][0] in (v.INSTANCE, v.EXACT)
            and classes.defines(frame, owner, "__getitem__")
        ):
            return  # where its items are kept is the class's business
        changed = contents.with_item(owner, peek(frame, node[3]), value)
        if owner.refs and owner.refs[0][0] == v.EXTERNAL:
            exits.hand_over(frame, value, node, f"is stored in `{owner.refs[0][1]}`")
            return
    elif owner.refs and owner.refs[0][0] == v.MODULE:
        frame.write((TOUCHED_CELL, "", node[3]), cells.TOUCHED)
        if value.notable:
            cells.write(frame, (GLOBAL_CELL, owner.refs[0][1], node[3]), value, node)
        return
    else:
        changed = stores.store(frame, owner, node[3], value, node)
    if changed is not owner:
        mutate(frame, node[2], changed, hops)


def _update_other_names(frame: Frame, node: Node, value: Value) -> None:
    """For an object that is changed where it lies in another, or as a call returned it."""
    for name, seen in identity.others(frame, value, None):
        _settle(frame, name, seen, hops=1)
    place = as_place(node) if frame.aliases and value.kind & v.CONTAINER else None
    for name in _named_after(frame, place) if place and value.tainted else ():
        frame.env[name] = v.changed(value, addresses=frame.env[name].addresses)
        frame.env.update(identity.others(frame, frame.env[name], name))


def _named_after(frame: Frame, place: Node) -> list[str]:
    """The variables that were taken from just this place."""
    if place[0] == n.SUBSCRIPT and place[3][0] != n.CONSTANT:
        return []
    form = shape(place)
    aliases = frame.aliases.items()
    return [
        name
        for name, at in aliases
        if at[0] == place[0] and name in frame.env and shape(at) == form
    ]


def _mutate_variable(frame: Frame, node: Node, name: str, value: Value, hops: int) -> None:
    if node[0] == n.GLOBAL and not (frame.is_module and name in frame.env):
        set_global(frame, node, value)
        return
    addresses = frame.env.get(name, ANYTHING).addresses
    if addresses != value.addresses:
        value = v.changed(value, addresses=addresses)
    for other, seen in identity.others(frame, value, name) if addresses else ():
        _settle(frame, other, bounded(seen), min(hops, 1))
    _settle(frame, name, value, hops)


def _settle(frame: Frame, name: str, value: Value, hops: int) -> None:
    """A variable's object has changed, and with it whatever outside this call holds it."""
    position = frame.entries.get(name)
    old = frame.env.get(name, ANYTHING)
    if position is not None and old.parameters >> position * v.WANT_BITS & 1:
        value = v.part_of(value, old.parameters)
        if name not in frame.aliases:
            frame.mutated[name] = value
    frame.env[name] = value
    # The way to a holder may lead through a property that changes this same variable.
    if hops and (value.notable or old.notable) and name not in frame.settling:
        frame.settling += (name,)
        alias = frame.aliases.get(name)
        if alias is not None and not (value.addresses and name_of(alias) in frame.env):
            mutate(frame, alias, value, hops - 1)
        for holder in frame.holders.get(name, ()):
            mutate(frame, holder, value, min(hops - 1, 1))
        frame.settling = frame.settling[:-1]


def forget_paths(frame: Frame, target: Node) -> None:
    """Another object is put here, so the old one is no longer reached this way."""
    name = name_of(target)
    if name is not None:
        stale = [each for each, at in frame.aliases.items() if at[0] <= n.GLOBAL and at[2] == name]
    else:
        stale = _named_after(frame, target) if frame.aliases else []
    for each in stale:
        del frame.aliases[each]
    if name is None and frame.holders and not frame.branches:
        form = shape(target)
        for holders in frame.holders.values():
            holders[:] = [at for at in holders if at[0] != target[0] or shape(at) != form]


def set_global(frame: Frame, node: Node, value: Value) -> None:
    cell = namespaces.global_cell(frame, node)
    if cell is None:
        if any(tag == v.EXTERNAL for tag, _ in value.refs):
            exits.hand_over(frame, value, node, f"is stored in `{node[2]}`")
        return
    is_same = value.notable and cells.storable(value) is cells.storable(peek(frame, node))
    frame.env[node[2] if frame.is_module else GLOBAL_VIEW + node[2]] = value
    frame.want(value, v.KEPT)
    latest.note_write(frame, cell, value)
    if is_same:
        frame.write((TOUCHED_CELL, cell[1], cell[2]), cells.TOUCHED)
    elif value.notable:
        cells.write(frame, cell, value, node)


def _write_back_captures(frame: Frame, node: Node, closure: Value) -> None:
    for name, value in closure.fields:
        old = frame.env.get(name[1:])
        if name[0] == "^" and old is not None and old is not value:
            mutate(frame, (n.LOCAL, node[1], name[1:]), v.join(old, value), 1)


def remember_holder(frame: Frame, source: Node, holder: Node) -> None:
    """`source` now also lives at `holder`, which must see what is done to it later."""
    name = name_of(source)
    if name is not None and name not in frame.aliases:
        holders = frame.holders.setdefault(name, [])
        if holder not in holders and len(holders) < _MAX_ALIAS_HOPS:
            holders.append(holder)


def mark_sorted(frame: Frame, node: Node, entries: bool = False) -> None:
    node = resolved(frame, node)
    if node[0] == n.ATTRIBUTE:
        for cell in layout.attribute_cells(frame, peek(frame, node[2]), node[3]):
            cells.mark_sorted(frame, cell, entries)
    elif node[0] == n.SUBSCRIPT and node[3][0] != n.CONSTANT and frame.loops and not entries:
        frame.loops[-1].sorts_entries_of.append(node[2])
    elif node[0] == n.GLOBAL and (global_cell := namespaces.global_cell(frame, node)):
        cells.mark_sorted(frame, global_cell, entries)


def resolved(frame: Frame, node: Node) -> Node:
    for _ in range(_MAX_ALIAS_HOPS):
        alias = frame.aliases.get(name_of(node) or "") or located(frame, node)
        if alias is None:
            break
        node = alias
    return node


def target_of(frame: Frame, node: Node) -> Target | None:
    """How a caller would find the object, if it is one that outlives this call."""
    steps: list[str] = []
    while len(steps) <= 3 * MAX_TARGET_STEPS:
        place = as_place(resolved(frame, node))
        if place is None:
            return None
        if place[0] == n.LOCAL:
            position = frame.entries.get(place[2])
            if position is None:
                return None
            is_parameter = (
                frame.env.get(place[2], ANYTHING).parameters >> position * v.WANT_BITS & 1
            )
            return (position, tuple(reversed(steps))) if is_parameter else None
        if place[0] == n.GLOBAL:
            cell = namespaces.global_cell(frame, place)
            return cell and (cell, tuple(reversed(steps)))
        if place[0] == n.ATTRIBUTE:
            steps.append("." + place[3])
        elif place[3][0] == n.CONSTANT and type(place[3][2]) is str:
            steps.append("[" + place[3][2])
        elif place[3][0] == n.CONSTANT and type(place[3][2]) is int:
            steps.append(f"@{place[3][2]}")
        elif place[3][0] == n.LOCAL and place[3][2] in frame.entries:
            steps.append(f"#{frame.entries[place[3][2]]}")  # under the key that the caller gives
        else:
            return None  # which item it is may differ with each call
        node = place[2]
    return None


def follow(
    frame: Frame, node: Node, steps: tuple[str, ...], arguments: Sequence[Node] = ()
) -> Node:
    """The inverse of `target_of`: the node that these steps lead to."""
    for step in steps:
        is_closure = node[0] == n.FUNCTION or name_of(node) in frame.function.local_functions
        if step[:2] == ".^" and is_closure:
            node = (n.LOCAL, node[1], step[2:])
        elif step[1:] == v.RECEIVER and node[0] == n.ATTRIBUTE:
            node = node[2]
        elif step[0] == "@" and node[0] == n.TUPLE and 0 <= int(step[1:]) < len(node[2]):
            node = node[2][int(step[1:])]
        elif step[0] == "@":
            node = (n.SUBSCRIPT, node[1], node, (n.CONSTANT, node[1], int(step[1:])))
        elif step[0] == "#":
            node = (n.SUBSCRIPT, node[1], node, arguments[int(step[1:])])
        elif step[0] == ".":
            node = (n.ATTRIBUTE, node[1], node, step[1:])
        else:
            node = (n.SUBSCRIPT, node[1], node, (n.CONSTANT, node[1], step[1:]))
    return node


def release(frame: Frame, source: Argument) -> None:
    """Another object now holds this instance, and may change it where we do not see."""
    name = name_of(source.node)
    if name and source.value.offers & v.IDENTITY and name in frame.env:
        frame.env[name] = shared(frame.env[name])


def remove_key(frame: Frame, container: Node, key: Value) -> None:
    name = contents.field_name(key)
    if name is not None and name[0] == "[":
        update(frame, container, lambda value: v.with_field(value, name, None))
