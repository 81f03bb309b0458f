"""The label that each kind of source puts on its result."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain.labels import Labels, new_label
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import walk
from detlint.machine.frame import Frame
from detlint.names import index

_OPT_IN: Final = ("DET106", "DET207")
_LEVELS: Final = {
    "order": levels.ORDER,
    "value": levels.VALUE,
    "token": levels.TOKEN,
    "scratch": levels.SCRATCH,
}
_SOURCES: Final = {
    "DET101": ("order", "`{}` has a set's order"),
    "DET102": ("order", "`{}` lists in the file system's order"),
    "DET103": ("order", "`{}` gives results as they finish"),
    "DET104": ("order", "`{}` leaves ties"),
    "DET105": ("order", "`{}` has a dict's order"),
    "DET106": ("order", "`{}` has no ORDER BY"),
    "DET201": ("value", "`{}` is random"),
    "DET202": ("token", "`{}` makes a new uuid"),
    "DET203": ("value", "`{}` reads a clock"),
    "DET204": ("token", "`{}` is salted per process"),
    "DET205": ("token", "`{}` differs per process"),
    "DET206": ("value", "`{}` stamps the time"),
    "DET207": ("value", "`{}` depends on the machine"),
}


def source_labels(frame: Frame, code: str, node: Node, level: str = "") -> Labels:
    if code in _OPT_IN and code not in frame.world.options.codes:
        return ()
    if code == "DET203" and _honours_source_date_epoch(frame):
        return ()
    usual, note = _SOURCES.get(code, ("value", "`{}` is unstable"))
    return (new_label(_LEVELS[level or usual], code, frame.site(node), note),)


def _honours_source_date_epoch(frame: Frame) -> bool:
    """The function reads the clock only as a fallback for a pinned time."""
    if b"SOURCE_DATE_EPOCH" not in frame.ask((index.CODE, frame.identifier)).upper():
        return False
    for node in walk(frame.function.body):
        text = node[3] if node[0] == n.ATTRIBUTE else node[2] if node[0] <= n.GLOBAL else ""
        if type(text) is str and text.upper().strip("_") == "SOURCE_DATE_EPOCH":
            return True
    return False
