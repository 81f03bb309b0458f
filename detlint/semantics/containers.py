"""Building containers, iterating over them, and getting and setting their items."""

from typing import Final

from detlint.domain import contents, trail
from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import (
    DECLARED,
    SORTABLE,
    WALK,
    Label,
    Labels,
    frozen,
    new_label,
    normalise,
    of_comparison,
    of_content,
    of_order,
    union,
)
from detlint.domain.shapes import (
    bounded,
    is_comparable,
    is_numeric,
    items_of,
    keys_of,
    values_of,
    without_order,
    without_positions,
)
from detlint.domain.trail import Edge
from detlint.domain.values import ANYTHING, NOTHING, Value, changed, join, labelled, make
from detlint.heap import classes, learnt
from detlint.ir.nodes import CALL, OPAQUE, SUBSCRIPT, TUPLE, Node
from detlint.ir.walk import contains, name_of, names_in, shape
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame, Loop
from detlint.rules.doubts import MAYBE_INTS
from detlint.semantics import displays, effects, emptiness, integers

NUMBERING: Final = "<numbering>"  # the field of a dict that gives a new key the next number
_INSTANCES: Final = (v.INSTANCE, v.EXACT)


def new_set(frame: Frame, item: Value, node: Node, labels: Labels = ()) -> Value:
    made = new_label(levels.SET, "DET101", frame.site(node))
    return bounded(v.sequence(item, union((made,), of_content(labels)), v.SET))


def new_dict(frame: Frame, value: Value, node: Node) -> Value:
    """Under the strict reading, any dict's order is one that its output must not depend on."""
    if "DET105" not in frame.world.options.codes or of_order(value.labels):
        return value
    return labelled(value, (new_label(levels.ORDER, "DET105", frame.site(node)),))


def order_of(
    frame: Frame, value: Value, node: Node, sortable: bool = False, is_shown: bool = False
) -> Labels:
    """The labels on the order in which the value gives up its items. A set gets its order here."""
    if not value.labels:
        return ()
    found = []
    for label in value.labels:
        if label.level == levels.ORDER:
            found.append(label)
        elif label.level == levels.SET and _has_arbitrary_order(frame, value, node, is_shown):
            if emptiness.stays_empty(frame, node):
                continue
            item = items_of(value)
            is_record = bool(item.refs) and classes.hashes_as_numbers(frame, item)
            doubt = MAYBE_INTS * (is_record or integers.may_hold_ints(frame, item, node))
            found.append(_ordered(frame, label, node, sortable and is_comparable(item), doubt))
    return normalise(found)


def _has_arbitrary_order(frame: Frame, value: Value, node: Node, is_shown: bool) -> bool:
    item = items_of(value)
    frame.want(item, v.NUMBERS)
    is_mixed = value.kind & (v.NUMBER | v.TEXT | v.DICT) and (value.kind & ~v.NONE).bit_count() > 2
    if is_mixed and not (is_shown and _is_each_entry(frame, node)):
        return False  # one of the many things in a table of settings; hardly ever the set
    return value.constant != v.SINGLETON and not is_numeric(item)


def _is_each_entry(frame: Frame, node: Node) -> bool:
    """The loop does this with every entry of its table, and so with the set among them."""
    loop = frame.loops[-1] if frame.loops and not frame.guards else None
    if loop is None or loop.target is None:
        return False
    if node[0] == SUBSCRIPT:
        return bool(shape(node[3]) == shape(loop.target))
    return loop.target[0] == TUPLE and name_of(node) in names_in(loop.target[2][1:])


def _ordered(frame: Frame, label: Label, node: Node, sortable: bool, doubt: int) -> Label:
    site = frame.site(node)
    is_declared = label.detail == DECLARED and label.slot >= 0
    detail = DECLARED if is_declared else SORTABLE if sortable else ""
    ordered = label._replace(level=levels.ORDER, place=site, detail=detail, step=node[1])
    ordered = ordered.doubted(doubt)
    frame.trail.link(ordered, Edge(ordered.doubts, 0, trail.ORDERED, "", label))
    return ordered


def iterate(frame: Frame, iterable: Argument) -> tuple[Value, Labels]:
    """Any item, and the labels on their order."""
    value = iterable.value
    if value.fields and learnt.class_of(value):
        value = learnt.iterator(frame, value, iterable.node)
    if value.refs and any(tag in _INSTANCES or tag == v.LIBRARY for tag, _ in value.refs):
        iterator = frame.call_special(iterable, "__iter__")
        iterator = iterator or frame.call_special(iterable, "__aiter__")
        iterator = _step_by_step(frame, iterable, iterator) or iterator
        if iterator is not None:
            value = (
                join(iterator, value)
                if value.kind & v.SET
                else labelled(iterator, of_content(value.labels))
            )
    if value.kind == v.UNKNOWN and value.parameters:
        frame.want(value, v.KEPT)
    item = items_of(value)
    if frame.unordered and value.labels:
        item = labelled(item, effects.so_far(frame, iterable.node))
    return item, order_of(frame, value, iterable.node, sortable=True)


def passes_over(frame: Frame, loop: Loop, iterable: Argument) -> tuple[Value, Labels]:
    """Like `iterate`. A loop over `range(len(items))` that reads `items[i]` is one over those."""
    node = iterable.node
    if node[0] == CALL and name_of(node[2]) == "range" and len(node[3]) == 1 and loop.target:
        size = node[3][0]
        counted = size[3][0] if size[0] == CALL and name_of(size[2]) == "len" and size[3] else node
        order = _of_sequence(frame.env.get(name_of(counted) or "", ANYTHING))
        if order and contains(loop.body, (SUBSCRIPT, 0, counted, loop.target)):
            loop.numbers = names_in(loop.target)
            return labelled(v.AN_INT, frozen(order)), order
    return iterate(frame, iterable)


def _step_by_step(frame: Frame, iterable: Argument, iterator: Value | None) -> Value | None:
    """What `__next__` or, for want of `__iter__`, `__getitem__` gives, as a list."""
    if iterator is not None:
        is_itself = iterator.refs == iterable.value.refs
        source = iterable if is_itself else Argument(iterator, (OPAQUE, iterable.node[1]))
        item = frame.call_special(source, "__next__") or frame.call_special(source, "__anext__")
    elif iterable.value.kind == v.OBJECT and iterable.value.offers & v.IDENTITY:
        position = Argument(v.AN_INT, (OPAQUE, iterable.node[1]))
        item = frame.call_special(iterable, "__getitem__", position)
    else:
        return None
    if item is None:
        return None
    # Each item is picked by its position, but all of them are.
    picks = [e for e in item.labels if e.level == levels.VALUE and e.code in levels.ORDER_CODES]
    rest = tuple([each for each in item.labels if each not in picks])
    return v.sequence(changed(item, labels=rest), levels.at_level(tuple(picks), levels.ORDER))


def listed(frame: Frame, iterable: Argument, kind: int = v.LIST) -> Value:
    item, order = iterate(frame, iterable)
    return v.sequence(item, union(order, of_content(iterable.value.labels)), kind)


def picked(frame: Frame, iterable: Argument) -> Value:
    """One item, chosen by its position."""
    item, order = iterate(frame, iterable)
    order = tuple(label for label in order if label.detail != WALK)  # the top folder is first
    return labelled(ANYTHING if item is NOTHING else item, frozen(order))


def item_at(frame: Frame, owner: Argument, index: Value) -> Value:
    value = owner.value
    if value.kind == v.UNKNOWN and value.parameters:
        frame.want(value, v.KEPT)
    name = contents.field_name(index) if value.fields else None
    found = value.field(name) if name else None
    if found is not None:
        result = v.part_of(labelled(found, of_content(value.labels)), value.parameters)
    elif name is not None and name[0] == "[":
        result = values_of(changed(value, fields=()))
        if result.kind & (v.NUMBER | v.TEXT) and result.kind & v.CONTAINER:
            result = without_order(result)  # the entry with an unstable order is another one
        elif result.kind & v.SET and any(field[0] == "[" for field, _ in value.fields):
            result = _without_set(result)  # in a record, a set under a computed key is another one
    else:
        result = values_of(value)
    if result is NOTHING:
        result = ANYTHING
    is_sequence = value.kind & (v.LIST | v.TUPLE) or index.kind & v.INT
    is_mapping = value.kind & v.DICT or index.kind == v.TEXT or not is_sequence
    if value.labels and not is_mapping and not (name == "#0" and value.field(v.HEAP)):
        result = labelled(result, frozen(_of_sequence(value)))
    if index.tainted:
        # A list of keys selects columns, in its order.
        result = labelled(result, union(of_comparison(index.labels), _selection(index)))
    return result


def item_under(frame: Frame, owner: Argument, key: Argument) -> Value:
    """Of a record, only the entries that a loop over some of its keys asks for."""
    if frame.unordered and _is_own_position(frame, owner.value, key.node):
        return values_of(owner.value)
    if not owner.value.fields:
        return item_at(frame, owner, key.value)
    names = displays.choices(frame, key.node) if owner.value.tainted else None
    frame.want(key.value, v.CONSTANTS * bool(owner.value.unstable and owner.value.kind & v.DICT))
    keys = [labelled(v.constant_value(name), key.value.labels) for name in names or ()]
    return v.join_all(
        [item_at(frame, owner, each) for each in keys or [displays.as_key(frame, key)]]
    )


def _is_own_position(frame: Frame, items: Value, key: Node) -> bool:
    """The pass's number, in the list that the loop counts through or in one made from that."""
    order = {(label.slot, label.origin) for label in _of_sequence(items)}
    return (
        bool(order)
        and items.kind == v.LIST
        and any(
            name_of(key) in loop.numbers and order == {(e.slot, e.origin) for e in loop.labels}
            for loop in frame.unordered
        )
    )


def _of_sequence(value: Value) -> Labels:
    """What can be indexed is no set, whatever was guessed of it."""
    return tuple([label for label in value.labels if label.level == levels.ORDER])


def _selection(index: Value) -> Labels:
    if index.kind == v.TUPLE:
        return of_comparison(values_of(index).labels)
    return tuple(label for label in index.labels if label.level == levels.ORDER)


def sliced(frame: Frame, owner: Argument, bounds: Labels) -> Value:
    value = without_positions(owner.value)
    labels = levels.computed(frozen(union(of_content(value.labels), _of_sequence(value))))
    kind = value.kind if value.kind & (v.LIST | v.TUPLE | v.TEXT) else value.kind | v.UNKNOWN
    item = value.item if not value.parameters else values_of(value)
    return make(kind, refs=value.refs, labels=union(labels, bounds), item=item)


def as_mapping(frame: Frame, source: Argument) -> Value:
    """What `dict(source)` holds."""
    value = source.value
    if value.kind & v.DICT:
        value = v.with_field(value, v.NOT_PLAIN, None)
        return changed(value, kind=v.DICT, refs=(), parameters=0, item=_own_item(value))
    pair, order = iterate(frame, source)
    if value.kind & (v.UNKNOWN | v.OBJECT) and not pair.fields:
        return make(
            v.DICT, labels=union(order, of_content(value.labels)), item=pair, key=keys_of(value)
        )
    key, item = unpacked(frame, Argument(pair, source.node), 2)
    return make(v.DICT, labels=order, item=item, key=key)


def overridden(frame: Frame, record: Value, entries: Value, source: Value) -> Value:
    """The record with the source's entries. A caller may know that they replace unstable ones."""
    if record.unstable and record.fields:
        frame.want(source, v.CONSTANTS)
    return contents.merged(record, entries)


def _own_item(value: Value) -> Value | None:
    return values_of(changed(value, fields=())) if value.kind & v.UNKNOWN else value.item


def unpacked(frame: Frame, source: Argument, count: int) -> list[Value]:
    value = source.value
    if value.fields and not value.refs:
        positions = [value.field(f"#{position}") for position in range(count)]
        if all(positions):
            inherited = frozen(value.labels)
            if value.kind & v.LIST:  # whose items have been joined into every position
                positions = [part and _unless_mixed(part) for part in positions]
            return [
                v.part_of(labelled(part, inherited), value.parameters) for part in positions if part
            ]
    if count == 1:  # there is only one order for one item
        return [join(iterate(frame, source)[0], NOTHING)]
    if value.refs and value.kind & v.TUPLE:
        return [item_at(frame, source, v.constant_value(position)) for position in range(count)]
    return [_unless_mixed(picked(frame, source))] * count


def _unless_mixed(part: Value) -> Value:
    """One place in a list that serves as a record, of which only another may be the set."""
    if not part.kind & v.SET or not part.kind & ~(v.SET | v.NONE):
        return part
    return _without_set(part)


def _without_set(value: Value) -> Value:
    labels = levels.of_non_set(value.labels)
    return changed(value, kind=value.kind & ~v.SET | v.UNKNOWN, labels=labels)
