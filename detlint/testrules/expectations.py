"""Which of a value's unstable parts a written expectation really pins down.

The analysis says what a value may be for any input. The expectation says what it is in this test:
a list of one item has one order, and a set of ints has the same order in every process.
"""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Final, NamedTuple

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Label
from detlint.domain.shapes import values_of
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import shape, walk
from detlint.testrules import vetting
from detlint.testrules.script import Script, last_name, text_of, texts_in

_MAX_DEPTH: Final = 4
_MAX_PATHS: Final = 50
_SMALLEST_ID: Final = 1000
_SEQUENCES: Final = (n.LIST, n.TUPLE)
_JOINED: Final = re.compile(r"[\w./-]+([,;|&\n] ?[\w./-]+)+\n?")  # "a,b", or one word a line
# What text must hold to have come from each source.
_TRACES: Final = {
    "DET202": re.compile(r"[0-9a-fA-F]{8}"),
    "DET203": re.compile(r"\d\d"),
    "DET204": re.compile(r"\d{4}"),
    "DET205": re.compile(r"\d{4}|0x[0-9a-fA-F]{4}"),
}
_TOKEN: Final = re.compile(r"(?=[\w-]*\d)[\w-]{8}")
_ANY: Final = re.compile(r".")
_VALUE_TYPES: Final = ("date", "datetime", "UUID")


class Pin(NamedTuple):
    label: Label
    expected: Node  # the part of the expectation that it has to match
    kind: str = vetting.PINNED


def pins(script: Script, actual: Value, expected: Node, depth: int = 0) -> Iterator[Pin]:
    if not actual.unstable or depth > _MAX_DEPTH:
        return
    # Code that we cannot see passes on the labels of all that it is given, used or not.
    for label in () if actual.kind & v.UNKNOWN else actual.labels:
        if _is_pinned(script, label, actual, expected):
            is_joined = label.level != levels.ORDER and label.code in levels.ORDER_CODES
            yield Pin(label, expected, vetting.PINNED_AS_JOINED if is_joined else vetting.PINNED)
    for part, written in _paired_parts(actual, expected):
        yield from pins(script, part, written, depth + 1)


def may_pin(expected: Node) -> bool:
    """False if `pins` finds nothing, whatever is compared with it."""
    if expected[0] in (*_SEQUENCES, n.SET):
        return (expected[0] != n.SET and len(expected[2]) > 1) or any(map(may_pin, expected[2]))
    if expected[0] == n.DICT:
        return any(may_pin(element) for _, element in expected[2])
    if expected[0] == n.CALL:
        return last_name(expected[2]) in _VALUE_TYPES
    is_number = expected[0] == n.CONSTANT and type(expected[2]) in (int, float)
    return text_of(expected) is not None or (is_number and expected[2] != 0)


def _paired_parts(actual: Value, expected: Node) -> Iterator[tuple[Value, Node]]:
    inside = v.changed(actual, labels=())
    if expected[0] in (*_SEQUENCES, n.SET):
        for position, element in enumerate(expected[2]):
            yield inside.field(f"#{position}") or values_of(inside), element
    elif expected[0] == n.DICT:
        for key, element in expected[2]:
            part = inside.field(f"[{text_of(key)}")
            # What any value of a dict may be says little about one of several.
            if part is None and not inside.fields and len(expected[2]) == 1:
                part = inside.item
            if key is not None and part is not None:
                yield part, element


def _is_pinned(script: Script, label: Label, actual: Value, expected: Node) -> bool:
    if label.level == levels.ORDER:
        is_sequence = actual.kind & (v.LIST | v.TUPLE) and not actual.kind & v.DICT
        return bool(is_sequence) and _has_several_orders(script, label, expected)
    if label.level in (levels.SET, levels.CHOICE, levels.SCRATCH):
        return False
    text = text_of(expected)
    if label.code in levels.ORDER_CODES:
        is_joined = actual.kind == v.TEXT and _JOINED.fullmatch(text or "")
        return bool(is_joined)
    if text is not None:
        is_token = label.code == "DET201" and label.level == levels.TOKEN
        return bool((_TOKEN if is_token else _TRACES.get(label.code, _ANY)).search(text))
    if expected[0] == n.CALL and last_name(expected[2]) in _VALUE_TYPES:
        return bool(expected[3]) and all(each[0] == n.CONSTANT for each in expected[3])
    # Zero, None and the booleans are what code gives when it has not drawn or measured at all.
    is_number = expected[0] == n.CONSTANT and type(expected[2]) in (int, float)
    if not is_number or expected[2] == 0 or actual.kind not in (v.INT, v.FLOAT):
        return False
    # An id or a hash is never a small number, though what is counted or looked up by it may be.
    return label.level != levels.TOKEN or abs(expected[2]) >= _SMALLEST_ID


def _has_several_orders(script: Script, label: Label, expected: Node) -> bool:
    if expected[0] not in _SEQUENCES or any(each[0] == n.STARRED for each in expected[2]):
        return False
    if any(last_name(each) == "ANY" for each in expected[2]):
        return False
    elements = [script.resolve(each) for each in expected[2]]
    if len({shape(each) for each in elements}) < 2:
        return False
    if label.code == "DET102":
        paths = ["/".join(texts_in(each)) for each in elements[:_MAX_PATHS]]
        return any(_are_siblings(*pair) for pair in combinations(paths, 2))
    # Only text is certain to be hashed differently by each process.
    return label.code != "DET101" or sum(map(_holds_text, elements)) >= 2


def _are_siblings(first: str, second: str) -> bool:
    """A walk gives a folder before what is in it, on any file system."""
    is_nested = second.startswith((f"{first}/", f"{first}.", f"{first}\\"))
    return first.count("/") == second.count("/") and not is_nested


def _holds_text(element: Node) -> bool:
    is_literal = all(node[0] in (n.CONSTANT, n.DICT, *_SEQUENCES) for node in walk(element))
    return element[0] == n.FORMAT or (is_literal and bool(texts_in(element)))
