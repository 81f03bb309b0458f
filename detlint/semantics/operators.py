"""Binary operators."""

import re
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import messages
from detlint.domain import values as v
from detlint.domain.labels import (
    ANCHORED,
    Labels,
    computed,
    frozen,
    normalise,
    of_content,
    of_non_set,
    union,
)
from detlint.domain.shapes import bounded, carried_labels, items_of, values_of
from detlint.domain.values import Value, join, make
from detlint.heap import classes
from detlint.ir.nodes import Node
from detlint.ir.walk import texts_among
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame
from detlint.rules.doubts import ELAPSED_TIME
from detlint.semantics import containers, frameworks, rendering

_SET_OPERATORS: Final = frozenset("|&-^")
_SPECIAL: Final = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
    "@": "matmul", "|": "or", "&": "and", "^": "xor", "<<": "lshift", ">>": "rshift",
}  # fmt: skip
_SEQUENCE: Final = v.LIST | v.TUPLE
_ANCHORING: Final = re.compile(r"(^|%s)\)(\$|\\Z|\\b)|\)(\$|\\Z|\\b)$")


def in_pattern(labels: Labels, parts: tuple[Node, ...]) -> Labels:
    """`"^(" + "|".join(words) + ")$"` matches the same in any order, as with `%` or an f-string."""
    if not labels or not any(map(_ANCHORING.search, texts_among(parts))):
        return labels
    return normalise(
        each._replace(detail=ANCHORED) if each.code == "DET101" else each for each in labels
    )


def apply(frame: Frame, symbol: str, left: Argument, right: Argument, node: Node) -> Value:
    first, second = left.value, right.value
    kinds = first.kind | second.kind
    if symbol in frameworks.OPERATORS and (
        found := frameworks.operate(frame, symbol, left, right, node)
    ):
        return found
    if (first.refs or second.refs) and symbol in _SPECIAL and not first.kind & v.SET:
        found = frame.call_special(left, f"__{_SPECIAL[symbol]}__", right)
        if found is None and not first.kind & (v.UNKNOWN | v.TEXT * (symbol == "%")):
            found = frame.call_special(right, f"__r{_SPECIAL[symbol]}__", left)
        if found is not None:
            return found
    if (
        symbol in _SET_OPERATORS
        and kinds & (v.SET | v.VIEW)
        and not kinds & (v.INT | v.FLOAT)
        and (not first.refs or first.kind & v.SET)
    ):
        return set_algebra(frame, symbol, first, [second], node)
    if (
        symbol in _SET_OPERATORS
        and first.kind == v.OBJECT
        and classes.defines(frame, first, "__iter__")
    ):
        return first  # a collection that inherits its operators
    if (symbol == "|" and kinds & v.DICT) or (symbol == "+" and kinds & v.DEFAULTING):
        copies = [containers.as_mapping(frame, side) for side in (left, right)]
        return containers.overridden(frame, copies[0], copies[1], second)
    if symbol == "%" and (first.kind & v.TEXT or second.kind & (v.TUPLE | v.DICT | v.TEXT)):
        labels = union(of_content(first.labels), rendering.percent_arguments(frame, first, right))
        return make(v.TEXT, labels=labels)
    if symbol == "+" and kinds & _SEQUENCE:
        labels = union(of_non_set(first.labels), of_non_set(second.labels))
        item = join(values_of(first), messages.added_to(first, values_of(second)))
        return bounded(v.sequence(item, labels, kinds & _SEQUENCE))
    if symbol == "*" and kinds & _SEQUENCE:
        labels = union(of_non_set(first.labels), of_non_set(second.labels))
        return v.sequence(values_of(first if first.kind & _SEQUENCE else second), labels)
    return _arithmetic(symbol, first, second)


def in_place(frame: Frame, symbol: str, left: Argument, right: Argument) -> Value | None:
    return frame.call_special(left, f"__i{_SPECIAL[symbol]}__", right)


def set_algebra(frame: Frame, symbol: str, first: Value, others: list[Value], node: Node) -> Value:
    item, labels = items_of(first), first.labels
    for other in others:
        theirs = items_of(other)
        labels = union(labels, other.labels)
        if symbol in "|^":
            item = join(item, theirs)
        else:
            labels = union(labels, levels.of_comparison(theirs.labels))
            item = theirs if symbol == "&" and item.kind & v.UNKNOWN and not item.tainted else item
            if item.kind == v.UNKNOWN and theirs.kind == v.INT:  # or it would take nothing away
                item = v.changed(item, kind=v.UNKNOWN | v.INT)
    made = containers.new_set(frame, item, node, labels)
    inherited = tuple(
        [label for label in first.labels if label.level == levels.SET and label.slot < 0]
    )
    return v.changed(made, labels=union(inherited, of_content(labels))) if inherited else made


def _arithmetic(symbol: str, first: Value, second: Value) -> Value:
    kinds = first.kind | second.kind
    labels: Labels = ()
    if first.unstable or second.unstable:
        labels = union(carried_labels(first), carried_labels(second))
        if symbol == "-" and all(_is_time(side) for side in (first, second)):
            # One duration is one cause, at the later reading.
            earlier = {each for each in second.labels if each.code == "DET203"} - set(first.labels)
            labels = normalise(
                each.doubted(ELAPSED_TIME) if each.code == "DET203" else each
                for each in labels
                if each not in earlier
            )
    library = [ref for ref in (*first.refs, *second.refs) if ref[0] == v.LIBRARY]
    if library:
        return make(v.OBJECT, refs=(library[0],), labels=labels)
    if kinds & v.TEXT:
        return make(v.TEXT if symbol in "+*" else v.UNKNOWN, labels=frozen(labels))
    if symbol not in ("/", "+", "^"):  # these keep a token unique
        labels = computed(labels)
    if kinds & v.FLOAT or (symbol == "/" and kinds & v.INT):
        kind = v.FLOAT
    elif kinds & (v.INT | v.BOOL) and (symbol != "*" or not kinds & v.UNKNOWN):
        kind = v.INT
    else:
        kind = v.UNKNOWN
    return make(
        kind, labels=labels, parameters=(first.parameters | second.parameters) * (kind == v.UNKNOWN)
    )


def _is_time(value: Value) -> bool:
    return any(label.code == "DET203" for label in value.labels)
