"""Which attributes an object has, and which cells hold them."""

from detlint.domain import values as v
from detlint.domain.summary import ATTRIBUTE_CELL, Cell
from detlint.domain.values import Value
from detlint.machine.frame import Frame
from detlint.names import index


def declared_names(frame: Frame, value: Value) -> list[str]:
    names: list[str] = []
    for tag, target in value.refs:
        if tag in (v.INSTANCE, v.EXACT):
            names += frame.ask((index.ATTRIBUTE_NAMES, target))
    names += [name[1:] for name, _ in value.fields if name[0] == "."]
    return [name for name in dict.fromkeys(names) if not name.endswith("__")]


def attribute_cells(frame: Frame, owner: Value, name: str) -> list[Cell]:
    holders: list[str] = []
    for tag, target in owner.refs:
        if tag in (v.INSTANCE, v.EXACT, v.CLASS):
            holders += frame.ask((index.MEMBER, target, name))[2] or [""]
    if not holders:
        candidates = frame.ask((index.OWNERS_OF, frame.island, name))
        holders += candidates if candidates and len(candidates) == 1 else [""]
    return [(ATTRIBUTE_CELL, holder, name) for holder in holders]
