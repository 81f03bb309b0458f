"""What a container holds once something is put in it or taken out."""

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, of_comparison, union
from detlint.domain.retention import remembered
from detlint.domain.values import NOTHING, Value, changed, labelled


def field_name(index: Value) -> str | None:
    if type(index.constant) is str:
        return "[" + index.constant
    return f"#{index.constant}" if type(index.constant) is int and index.kind == v.INT else None


def positions(value: Value) -> list[Value]:
    """The parts of a tuple whose length is known, and else none."""
    if value.kind != v.TUPLE or value.item or value.labels:
        return []
    found = [value.field(f"#{position}") for position in range(len(value.fields))]
    return [v.part_of(part, value.parameters) for part in found if part] if all(found) else []


@remembered
def with_item(owner: Value, index: Value, value: Value) -> Value:
    name = field_name(index)
    if name is not None and (name[0] == "[" or owner.field(name) is not None):
        owner = v.with_field(owner, name, value)
        return changed(owner, kind=owner.kind | v.DICT) if name[0] == "[" else owner
    owner = changed(owner, item=v.join_optional(owner.item, value))
    if owner.kind & v.LIST and not owner.kind & v.DICT:
        return labelled(owner, of_comparison(index.labels))
    if index.kind != v.INT:
        owner = changed(owner, kind=owner.kind | v.DICT)
    return changed(owner, key=v.join_optional(owner.key, changed(index, constant=v.VARIES)))


def with_element(owner: Value, element: Value, labels: Labels = ()) -> Value:
    item = v.join_optional(owner.item, None if element is NOTHING else element)
    return changed(owner, item=item, labels=union(owner.labels, labels), constant=v.VARIES)


def merged(first: Value, second: Value) -> Value:
    """One dict updated with another."""
    fields = {**dict(first.fields), **dict(second.fields)}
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
