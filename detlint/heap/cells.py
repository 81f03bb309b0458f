"""Reading and writing what outlives a call: attributes and globals."""

from collections.abc import Iterable
from functools import cache
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import stored
from detlint.domain.labels import UNSEEDED, Label
from detlint.domain.shapes import (
    bounded,
    keep_labels,
    map_labels,
    parts,
    portable,
    shared,
    traced,
    without_crowds,
)
from detlint.domain.summary import (
    ATTRIBUTE_CELL,
    GLOBAL_CELL,
    SEEDED_ANYWHERE,
    Cell,
    Store,
)
from detlint.domain.values import (
    ANYTHING,
    CONTAINER,
    DICT,
    LIST,
    NOTHING,
    OBJECT,
    PART,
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

_CELL_DEPTH: Final = 3
_ANY_SHAPE: Final = LIST | TUPLE | DICT | TEXT
# Written to a cell whose list is sorted in place somewhere: its readers are taken to come after.
_SORTED: Final = make(0, refs=((TOOL, "<sorted>"),))
TOUCHED: Final = make(OBJECT, refs=((TOOL, "<touched>"),))


def read(frame: Frame, cell: Cell, node: Node) -> Value:
    value = frame.world.cell(cell)
    if value is None:
        return NOTHING
    if value.unstable:
        frame.cells_read.append(cell)
        if cell[0] in (ATTRIBUTE_CELL, GLOBAL_CELL):
            value = _without_seeded_draws(frame, value)
    return traced(value, frame.site(node), f"read from `{cell[2]}`") if value.tainted else value


def _without_seeded_draws(frame: Frame, value: Value) -> Value:
    """Which call filled the cell is not known, so neither is whether the seeding came first."""
    seeds = frame.world.cell(SEEDED_ANYWHERE)
    if seeds is None:
        return value
    seeded = [UNSEEDED + name[1:] for name, _ in seeds.fields]
    return keep_labels(value, lambda label: label.detail not in seeded)


def write(frame: Frame, cell: Cell, value: Value, node: Node) -> None:
    if frame.depth and not (value.parameters or value.unstable or parts(value)):
        return  # the generic evaluation writes the same
    if value.tainted:
        site, note = frame.site(node), f"stored in `{cell[2]}`"
        # What a constructor is handed stays on that instance, unless it could escape from there.
        constructing = frame.key.endswith(("__init__", "__post_init__"))

        def kept(label: Label) -> Iterable[Label]:
            private = constructing and label.slot >= 0 and label.level > levels.SET
            if label.level == levels.CHOICE or (private and not label.can_escape):
                return ()
            return (label.via(site, note),)

        value = map_labels(value, kept)
    frame.write(cell, storable(value))


@cache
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
    return without_crowds(changed(value, item=_as_sorted(value.item)) if value.item else value)


def _as_sorted(value: Value) -> Value:
    if _SORTED.refs[0] not in value.refs:
        return value
    refs = tuple(ref for ref in value.refs if ref != _SORTED.refs[0])
    labels = levels.of_content(value.labels)
    return changed(value, refs=refs, labels=labels, kind=value.kind or UNKNOWN)


def abstract_writes(frame: Frame) -> tuple[Store, ...]:
    """Put stand-ins in what the function wrote, and return the labels behind them."""
    stores: list[Store] = []
    for cell, value in frame.writes.items():
        if value.tainted:
            frame.writes[cell], hidden = stored.abstract(cell, value)
            stores += hidden
    return tuple(stores)
