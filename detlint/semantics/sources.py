"""The label that each kind of source puts on its result."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain.labels import Labels, new_label
from detlint.heap.namespaces import static_symbols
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
_EPOCH: Final = ("constant", "SOURCE_DATE_EPOCH", "str")
_TOKENS: Final = ("DET202", "DET204", "DET205")


def source_labels(frame: Frame, code: str, node: Node, level: str = "", detail: str = "") -> Labels:
    if code in _OPT_IN and code not in frame.world.options.codes:
        return ()
    if code == "DET203" and _honours_source_date_epoch(frame):
        return ()
    frame.sources += code not in levels.ORDER_CODES
    usual = "order" if code in levels.ORDER_CODES else "token" if code in _TOKENS else "value"
    return (new_label(_LEVELS[level or usual], code, frame.site(node), detail),)


def _honours_source_date_epoch(frame: Frame) -> bool:
    """The function reads the clock only as a fallback for a pinned time."""
    code = frame.ask((index.CODE, frame.identifier))
    reads_environment = b"environ" in code or b"getenv" in code
    if b"SOURCE_DATE_EPOCH" not in code.upper() and not reads_environment:
        return False
    for node in walk(frame.function.body):
        if reads_environment and node[0] == n.GLOBAL and _EPOCH in static_symbols(frame, node):
            return True
        text = node[3] if node[0] == n.ATTRIBUTE else node[2] if node[0] <= n.GLOBAL else ""
        if type(text) is str and text.upper().strip("_") == "SOURCE_DATE_EPOCH":
            return True
    return False
