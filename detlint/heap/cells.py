"""Reading and writing what outlives a call: attributes and globals."""

from collections.abc import Iterable
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import stored, trail
from detlint.domain.labels import Label
from detlint.domain.retention import remembered
from detlint.domain.shapes import (
    bounded,
    every_label,
    keep_labels,
    map_labels,
    parts,
    portable,
    rebuild,
    shared,
    without_crowds,
)
from detlint.domain.summary import (
    ATTRIBUTE_CELL,
    CUT_OFF,
    ESCAPE,
    Cell,
    Sink,
    Store,
)
from detlint.domain.values import (
    ANYTHING,
    CONTAINER,
    DICT,
    EXACT,
    INSTANCE,
    LIST,
    NOTHING,
    OBJECT,
    PART,
    SET,
    TEXT,
    TOOL,
    TUPLE,
    UNKNOWN,
    VARIES,
    Value,
    changed,
    join_all,
    make,
)
from detlint.ir.nodes import Node
from detlint.machine.frame import Frame
from detlint.rules.doubts import (
    ATTRIBUTE_BY_NAME,
    CROWDED,
    GUESSES,
    MANY_GUESSES,
    SHARED_ONCE,
    SORTED_ELSEWHERE,
    TWO_GUESSES,
)

_CELL_DEPTH: Final = 3
_MANY_OWN: Final = 16
_ANY_SHAPE: Final = LIST | TUPLE | DICT | TEXT
# Written to a cell whose list is sorted in place somewhere: its readers are taken to come after.
_SORTED: Final = make(0, refs=((TOOL, "<sorted>"),))
TOUCHED: Final = make(OBJECT, refs=((TOOL, "<touched>"),))


def read(frame: Frame, cell: Cell, node: Node, guess: int = 0) -> Value:
    value = frame.world.cell(cell)
    if value is None:
        return NOTHING
    if not value.tainted:
        return value
    if value.unstable:
        frame.cells_read.append(cell)
    if cell[0] == ATTRIBUTE_CELL and not cell[1]:  # of any object at all
        guess = ATTRIBUTE_BY_NAME
    return frame.trail.step_all(value, node[1], trail.READ, cell[2], guess)


def write(frame: Frame, cell: Cell, value: Value, node: Node, guess: int = 0) -> None:
    if not frame.generic and not (value.parameters or value.unstable or parts(value)):
        return  # the generic evaluation writes the same
    if value.unstable:
        value = _without_its_own(cell, value)
    if value.tainted:
        # What a constructor is handed stays on that instance, unless it could escape from there.
        constructing = frame.key.endswith(("__init__", "__post_init__"))

        def kept(label: Label) -> Iterable[Label]:
            private = constructing and label.slot >= 0 and label.level > levels.SET
            if label.level == levels.CHOICE or (private and not label.can_escape):
                return ()
            return (frame.trail.step(label, node[1], trail.STORED, cell[2], guess),)

        value = map_labels(value, kept)
    frame.write(cell, storable(value))


@remembered
def _without_its_own(cell: Cell, value: Value) -> Value:
    """Adding to a large table writes back all that was read from it, which it holds already."""

    def is_own(label: Label) -> bool:
        return levels.SET < label.level == label.place[1] and stored.belongs_to(label.place, cell)

    if sum(map(is_own, every_label(value))) < _MANY_OWN:
        return value
    return keep_labels(value, lambda label: not is_own(label))


@remembered
def storable(value: Value) -> Value:
    value = shared(bounded(portable(value), _CELL_DEPTH))
    if value.constant == PART:  # other callers hand in other things
        return changed(value, kind=value.kind | UNKNOWN)
    return changed(value, constant=VARIES) if value.kind & CONTAINER else value


def mark_sorted(frame: Frame, cell: Cell, entries: bool) -> None:
    frame.write(cell, make(0, item=_SORTED) if entries else _SORTED)


def merge(written: list[Value]) -> Value:
    """A cell's content, from what each function wrote to it."""
    value = _as_sorted(join_all(written))
    if value.item and value.kind & LIST and value.item.kind & _ANY_SHAPE == _ANY_SHAPE:
        # A general container, whose users have nothing to do with one another.
        value = changed(value, item=ANYTHING)
    if value.key and value.key.kind & SET and value.key.kind & ~SET:
        # One user's keys are sets, which says little of another's.
        key = map_labels(value.key, lambda e: (e.doubted(CROWDED * (e.level == levels.SET)),))
        value = changed(value, key=key)
    return without_crowds(changed(value, item=_as_sorted(value.item)) if value.item else value)


def _as_sorted(value: Value) -> Value:
    if _SORTED.refs[0] not in value.refs:
        return value
    refs = tuple(ref for ref in value.refs if ref != _SORTED.refs[0])
    order = levels.doubted(levels.of_non_set(levels.of_order(value.labels)), SORTED_ELSEWHERE)
    labels = levels.union(order, levels.of_content(value.labels))
    return changed(value, refs=refs, labels=labels, kind=value.kind or UNKNOWN)


def abstract_writes(frame: Frame) -> tuple[Store, ...]:
    """Put stand-ins in what the function wrote, and return the labels behind them."""
    stores: list[Store] = []
    for cell, value in frame.writes.items():
        if not value.tainted:
            continue
        if cell[0] == ATTRIBUTE_CELL and value.unstable:
            value = _as_shared(value)
        for label in every_label(value):
            if label.is_far_fetched and levels.SET < label.level < levels.CHOICE:
                site = (frame.identifier, max(label.step, 0))
                frame.hit((label,), Sink(ESCAPE, site, f"is stored in `{cell[2]}`", CUT_OFF))
        value = keep_labels(value, lambda each: each.level == levels.SET or not each.is_far_fetched)
        frame.writes[cell], hidden = stored.abstract(cell, value)
        stores += hidden
    return tuple(stores)


@remembered
def _as_shared(value: Value) -> Value:
    """All instances of a class share its cells, and an unstable object soon taints a framework."""
    if not value.unstable:
        return value
    labels = []
    for label in value.labels:
        if label.level > levels.SET:
            label = label.doubted(SHARED_ONCE)
        if label.level > levels.ORDER and value.kind & (UNKNOWN | OBJECT):
            is_picked = label.code in levels.ORDER_CODES
            is_instance = bool(value.refs) and value.refs[0][0] in (INSTANCE, EXACT)
            if label.doubts & GUESSES & ~SHARED_ONCE or (is_picked and is_instance):
                label = label.doubted(MANY_GUESSES | TWO_GUESSES)
        labels.append(label)
    return rebuild(value, tuple(labels), _as_shared)
