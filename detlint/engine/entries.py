"""The entry of a table that a pass of a loop is at.

A test of the entry's key says which entries it may be. And what every pass takes out of its entry,
by sorting, replacing or deleting, is gone from the table once the loop has run to its end.
"""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import Label, of_content, of_order
from detlint.domain.shapes import every_label, keep_labels, rebuild, values_of
from detlint.domain.values import Value
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, shape, walk
from detlint.machine.frame import Frame, Loop, Table
from detlint.semantics import displays

_COPYING: Final = ("list", "tuple", "sorted", "reversed")


def begin_pass(frame: Frame, loop: Loop, item: Value) -> None:
    """Once the loop's variables are bound."""
    assert loop.target and loop.source
    found = _table_of(loop.target, loop.source)
    if found is None or not (_is_plain(found[0]) or (item.tainted and found[1])):
        return
    place, key, entry = found
    value = places.peek(frame, place)
    if not values_of(value).tainted or value.refs or value.kind & v.SET:
        return
    if key is None and value.kind & v.DICT and not _calls(loop.source, "values"):
        key, entry = entry, None
    elif value.kind & v.DICT and key is not None and _is_numbered(loop.source):
        return
    site = loop.source[1]
    table = loop.table = Table(
        place, name_of(key) if key else None, f"<entry>{site}", f"<entries>{site}"
    )
    frame.env[table.entry], frame.env[table.candidates] = values_of(value), value
    if entry is not None and (name := name_of(entry)):
        frame.mirrors[name] = table.entry
    if key is not None:
        frame.mirrors[shape((n.SUBSCRIPT, 0, place, key))] = table.entry


def _is_plain(place: Node) -> bool:
    return place[0] <= n.SUBSCRIPT and all(each[0] != n.CALL for each in walk(place))


def _is_numbered(source: Node) -> bool:
    return not _calls(source, "items") and not _calls(source, "keys")


def _calls(source: Node, method: str) -> bool:
    return any(each[0] == n.ATTRIBUTE and each[3] == method for each in walk(source))


def _table_of(target: Node, source: Node) -> tuple[Node, Node | None, Node | None] | None:
    """The table, and the targets that take a key and an entry. A dict itself gives its keys."""
    if source[0] != n.CALL:
        return source, None, target
    callee, arguments = source[2], source[3]
    is_pair = target[0] == n.TUPLE and len(target[2]) == 2
    if callee[0] == n.ATTRIBUTE and not arguments:
        if callee[3] == "items" and is_pair:
            return callee[2], target[2][0], target[2][1]
        roles = {"keys": (target, None), "values": (None, target)}.get(callee[3])
        return roles and (callee[2], *roles)
    name, inner = name_of(callee), arguments[0] if len(arguments) == 1 else None
    if inner is None:
        return None
    if name == "enumerate" and is_pair:
        return inner, target[2][0], target[2][1]
    if name == "range" and inner[0] == n.CALL and name_of(inner[2]) == "len" and inner[3]:
        return inner[3][0], target, None
    return _table_of(target, inner) if name in _COPYING else None


def narrow_key(frame: Frame, test: Node, holds: bool) -> None:
    subject = test[2][2] if test[0] == n.CALL and test[2][0] == n.ATTRIBUTE else test[2]
    name = name_of(subject)
    tables = [loop.table for loop in frame.loops if name and loop.table and loop.table.key == name]
    passes = (
        displays.as_filter(frame, test) if tables and tables[-1].candidates in frame.env else None
    )
    if passes is None:
        return
    table = tables[-1]
    before = frame.env[table.candidates]
    fields = [each for each in before.fields if each[0][0] != "[" or passes(each[0][1:]) == holds]
    after = frame.env[table.candidates] = v.changed(before, fields=tuple(fields))
    gone = _causes(values_of(before)) - _causes(values_of(after))
    mirrored = [each for each, entry in frame.mirrors.items() if entry == table.entry]
    for each in (table.entry, *mirrored) if gone else ():
        if each in frame.env:
            frame.env[each] = _without(frame.env[each], gone)


def for_each_kind(frame: Frame, table: Table, element: Node) -> Value:
    """Lists and dicts in turn, or the order of one would be taken for that of the other."""
    record = frame.env[table.candidates]
    kinds: dict[int, Value] = {}
    for part in [part for name, part in record.fields if name[0] in "[#"]:
        kinds[part.kind] = v.join(kinds.get(part.kind, v.NOTHING), part)
    has_order = any(part.kind & v.DICT and of_order(part.labels) for part in kinds.values())
    if not has_order or not any(kind & (v.LIST | v.TUPLE) for kind in kinds):
        return frame.evaluate(element)
    names = [each for each, entry in frame.mirrors.items() if entry == table.entry]
    result = v.NOTHING
    for part in [*kinds.values(), *filter(None, [record.item])]:
        part = v.part_of(v.labelled(part, of_content(record.labels)), record.parameters)
        frame.env.update({name: part for name in (table.entry, *names) if name in frame.env})
        result = v.join(result, frame.evaluate(element))
    return result


def end_loop(frame: Frame, loop: Loop) -> None:
    """On the way on which no pass has broken off."""
    table = loop.table
    assert table
    found = frame.env.get(table.candidates, v.NOTHING)
    left = leave(frame, table)
    if left is None or not _is_plain(table.place) or not _touches_only_its_entry(loop, table):
        return
    value = places.peek(frame, table.place)
    gone = _causes(values_of(found)) - _causes(left)
    if gone:
        cleaned = rebuild(value, value.labels, lambda part: _without(part, gone))
        places.mutate(frame, table.place, v.changed(cleaned, key=value.key))


def leave(frame: Frame, table: Table) -> Value | None:
    """What the passes have left in their entries."""
    for each in [each for each, entry in frame.mirrors.items() if entry == table.entry]:
        del frame.mirrors[each]
    frame.env.pop(table.candidates, None)
    return frame.env.pop(table.entry, None)


def _touches_only_its_entry(loop: Loop, table: Table) -> bool:
    form, nodes = shape(table.place), walk(loop.body)
    mentions = sum(each[0] == table.place[0] and shape(each) == form for each in nodes)
    return mentions == sum(
        each[0] == n.SUBSCRIPT and name_of(each[3]) == table.key and shape(each[2]) == form
        for each in (nodes if table.key else ())
    )


def _causes(value: Value) -> set[tuple[object, ...]]:
    return {_cause(label) for label in every_label(value)}


def _cause(label: Label) -> tuple[object, ...]:
    return (*label[:4], label.origin)


def _without(value: Value, gone: set[tuple[object, ...]]) -> Value:
    return keep_labels(value, lambda label: _cause(label) not in gone)
