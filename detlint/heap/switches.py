"""Attributes that decide whether to sort or to read a source. An instance remembers those."""

from detlint.domain import values as v
from detlint.domain.summary import SWITCH_CELL, TOUCHED_CELL, Cell
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, walk
from detlint.machine.frame import Frame
from detlint.names import index


def note_test(frame: Frame, test: Node, branching: Node, has_read_a_source: bool) -> None:
    """Once the branches have been run."""
    test = test[3] if test[0] == n.UNARY else test
    test = root = frame.aliases.get(test[2], test) if test[0] == n.LOCAL else test
    while root[0] == n.ATTRIBUTE:
        root = root[2]
    if root is test or root[0] != n.LOCAL or root[2] not in frame.entries:
        return
    calls = (callee_name(each) for each in walk(branching) if each[0] == n.CALL)
    if has_read_a_source or any(name in ("sorted", "sort") for name in calls):
        frame.write(_cell(frame, test[3]), v.PRESENT)
        frame.might_want |= v.IDENTITY << frame.entries[root[2]] * v.WANT_BITS


def is_switch(frame: Frame, name: str) -> bool:
    return frame.world.cell(_cell(frame, name)) is not None


def of_class(frame: Frame, identifier: str, holder: str, name: str) -> Value | None:
    """As the class's body has set it, if no other code does."""
    held: tuple[object, ...] = (
        frame.ask((index.LITERAL, identifier, name)) if is_switch(frame, name) else ()
    )
    is_fixed = held and frame.world.cell((TOUCHED_CELL, holder, name)) is None
    return v.constant_value(held[0]) if is_fixed and type(held[0]) is bool else None


def _cell(frame: Frame, name: str) -> Cell:
    return SWITCH_CELL, frame.island, name
