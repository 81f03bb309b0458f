"""Which came last for a global: a function that left it unstable, or one that put that right.

A cell holds what any function wrote. Where one of them sorts or replaces a global that another
leaves unstable, each call is told which did so last, in the variable that also tells of seeds.
"""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.retention import remembered
from detlint.domain.shapes import every_label, keep_labels, map_labels
from detlint.domain.summary import MENDED_CELL, Cell
from detlint.domain.values import Value
from detlint.machine.frame import SEEDS, Frame
from detlint.rules.doubts import SORTED_ELSEWHERE

_STABLE: Final = v.constant_value(True)
_UNSORTED: Final = v.constant_value(False)  # though its cell says that it is sorted somewhere
_AS_IN_ITS_CELL: Final = v.A_BOOL


def note_write(frame: Frame, cell: Cell, value: Value) -> None:
    """The function knows the whole of the global's value now."""
    mended = (MENDED_CELL, *cell[1:])
    if not value.unstable:
        if not (frame.world.cell(cell) or v.NOTHING).unstable:
            return
        frame.write(mended, v.PRESENT)
        latest = _STABLE
    elif frame.world.cell(mended) is None:
        return
    else:
        held = every_label(frame.world.cell(cell) or v.NOTHING)
        is_sorted = any(label.doubts & SORTED_ELSEWHERE for label in held)
        latest = _UNSORTED if is_sorted else _AS_IN_ITS_CELL
    state = v.changed(frame.env.get(SEEDS, v.ANYTHING), kind=v.OBJECT)
    frame.env[SEEDS] = frame.mutated[SEEDS] = v.with_field(state, _field(cell), latest)


@remembered
def worth_telling(state: Value) -> Value:
    """Without the globals of which a callee's own reading of the cell says as much."""
    fields = tuple(
        [each for each in state.fields if each[0][0] != "." or each[1].constant is not v.VARIES]
    )
    if len(fields) == len(state.fields):
        return state
    return v.changed(state, fields=fields) if fields else v.ANYTHING


def as_left(frame: Frame, cell: Cell, value: Value) -> Value:
    """What is read from the global's cell, less what a later write has replaced."""
    if not value.unstable or frame.world.cell((MENDED_CELL, *cell[1:])) is None:
        return value
    frame.wants |= v.CONSTANTS << frame.entries[SEEDS] * v.WANT_BITS
    latest = frame.env.get(SEEDS, v.ANYTHING).field(_field(cell))
    if latest is None or latest.constant is v.VARIES:
        return value
    if latest.constant:
        return keep_labels(value, lambda label: label.level == levels.SET)
    return map_labels(
        value, lambda label: (label._replace(doubts=label.doubts & ~SORTED_ELSEWHERE),)
    )


def _field(cell: Cell) -> str:
    return f".{cell[1]}::{cell[2]}"
