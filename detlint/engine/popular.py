"""What a costly function with many callers is told of their unstable arguments.

Each caller's data has a shape of its own, and evaluating the callee for each can cost many times
the rest of the project. So it is only told how deep in which containers the labels lie.
"""

from collections.abc import Callable
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Label
from detlint.domain.retention import remembered
from detlint.domain.shapes import all_labels, map_labels
from detlint.domain.summary import CALLED_CELL, LIGHT, Summary
from detlint.domain.values import Value
from detlint.heap import exits
from detlint.machine.arguments import CallSite
from detlint.machine.frame import Frame
from detlint.rules.doubts import COLLAPSED

_MANY_CALLERS: Final = 24


def note_call(frame: Frame, identifier: str, callee: Summary) -> None:
    if callee.weight > LIGHT and frame.generic:
        frame.writes[CALLED_CELL, identifier, ""] = v.PRESENT


def merge(calls: list[Value]) -> Value:
    return v.PRESENT if len(calls) > _MANY_CALLERS else v.NOTHING


def is_popular(frame: Frame, identifier: str, callee: Summary) -> bool:
    return callee.weight > LIGHT and frame.world.cell((CALLED_CELL, identifier, "")) is not None


def outlines(frame: Frame, site: CallSite, told: dict[int, Value]) -> dict[int, Value]:
    """Of the stable arguments, only flags, callbacks and seeds are left."""
    kept = {}
    for position, value in told.items():
        if value.tainted:
            node = site.entries[position].node
            value = exits.stop_following(frame, value, node, site.phrase, _side_effects_in(value))
            kept[position] = _outline(value)
        elif not value.kind & v.CONTAINER and (value.offers & v.KEPT or not value.refs):
            kept[position] = value
    return kept


@remembered
def _side_effects_in(value: Value) -> Callable[[Label], bool]:
    """What an order has chosen or numbered, in a value whose order is followed anyway."""
    orders = {label.code for label in all_labels(value) if label.level == levels.ORDER}
    return lambda label: (
        label.level == levels.CHOICE or (label.level > levels.ORDER and label.code in orders)
    )


@remembered
def _outline(value: Value) -> Value:
    if not value.tainted:
        return v.ANYTHING
    kind = value.kind & v.CONTAINER
    if kind == v.TUPLE or (value.refs and not kind):
        fields = [
            (name, _outline(part)) for name, part in value.fields if part.tainted or name[0] == "#"
        ]
        item = value.item and _outline(value.item)
        return v.changed(value, item=item, fields=tuple(fields))
    entries = [_as_any_entry(part) for name, part in value.fields if name[0] in "[#"]
    item = _outline(v.join_all([*entries, value.item or v.NOTHING]))
    key = _outline(value.key or v.ANYTHING)
    return v.make(
        kind or value.kind,
        labels=value.labels,
        item=item if kind or item.tainted else None,
        key=key if kind & v.DICT or key.tainted else None,
    )


def _as_any_entry(entry: Value) -> Value:
    return map_labels(entry, lambda label: (label.doubted(COLLAPSED),))
