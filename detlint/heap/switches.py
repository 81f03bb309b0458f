"""Attributes that decide whether a method sorts. An instance remembers how it was given those."""

from detlint.domain import values as v
from detlint.domain.summary import SWITCH_CELL, Cell
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of, walk
from detlint.machine.frame import Frame


def note_test(frame: Frame, test: Node, branching: Node) -> None:
    test = test[3] if test[0] == n.UNARY else test
    if test[0] != n.ATTRIBUTE or not frame.function.owner:
        return
    if frame.entries.get(name_of(test[2]) or "") != 0:
        return
    calls = [callee_name(each) for each in walk(branching) if each[0] == n.CALL]
    if "sorted" in calls or "sort" in calls:
        frame.write(_cell(frame, test[3]), v.PRESENT)
        frame.might_want |= v.IDENTITY  # of the first entry


def is_switch(frame: Frame, name: str) -> bool:
    return frame.world.cell(_cell(frame, name)) is not None


def _cell(frame: Frame, name: str) -> Cell:
    return SWITCH_CELL, frame.path, name
