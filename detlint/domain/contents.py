"""What a container holds once something is put in it or taken out."""

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, of_comparison, union
from detlint.domain.retention import remembered
from detlint.domain.shapes import without_positions
from detlint.domain.values import NOTHING, Value, changed, labelled


def field_name(index: Value) -> str | None:
    if type(index.constant) is str:
        return "[" + index.constant
    return f"#{index.constant}" if type(index.constant) is int and index.kind == v.INT else None


def positions(value: Value) -> list[Value]:
    """The parts of a tuple or row whose length is known, and else none."""
    if value.labels or not (value.kind == v.LIST or (value.kind == v.TUPLE and not value.item)):
        return []
    found = [value.field(f"#{position}") for position in range(len(value.fields))]
    return [v.part_of(part, value.parameters) for part in found if part] if all(found) else []


def row(parts: list[Value]) -> Value:
    """A list that serves as a record. It keeps its positions until its items are moved."""
    return changed(v.record(*parts), kind=v.LIST, item=v.join_all(parts))


def rearranged(value: Value) -> Value:
    return without_positions(value) if value.fields and value.kind in (v.LIST, v.SET) else value


@remembered
def with_item(owner: Value, index: Value, value: Value) -> Value:
    name = field_name(index)
    if name is not None and (name[0] == "[" or owner.field(name) is not None):
        owner = v.with_field(owner, name, value)
        if name[0] == "[":
            return changed(owner, kind=owner.kind | v.DICT)
        return changed(owner, item=owner.item and v.join(owner.item, value))
    owner = changed(rearranged(owner), item=v.join_optional(owner.item, value))
    if owner.kind & v.LIST and not owner.kind & v.DICT:
        return labelled(owner, of_comparison(index.labels))
    if index.kind != v.INT:
        owner = changed(owner, kind=owner.kind | v.DICT)
    return changed(owner, key=v.join_optional(owner.key, changed(index, constant=v.VARIES)))


def with_element(owner: Value, element: Value, labels: Labels = ()) -> Value:
    item = v.join_optional(owner.item, None if element is NOTHING else element)
    labels = union(owner.labels, labels)
    return changed(rearranged(owner), item=item, labels=labels, constant=v.VARIES)


def merged(first: Value, second: Value) -> Value:
    """One dict updated with another."""
    fields = {**dict(first.fields), **dict(second.fields)}
    if second.constant == v.PATCHY:
        first = changed(first, constant=v.PATCHY)
        fields |= {name: v.join(part, fields[name]) for name, part in first.fields}
    return changed(
        first,
        labels=union(first.labels, second.labels),
        item=v.join_optional(first.item, second.item),
        key=v.join_optional(first.key, second.key),
        fields=v.sorted_fields(fields),
    )


def emptied(value: Value) -> Value:
    labels = tuple(label for label in value.labels if label.level == levels.SET)
    return v.changed(value, labels=labels, item=None, key=None, fields=())
