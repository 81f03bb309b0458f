"""Evidence, short of a type, that a set holds ints. An item that has some is an int or unknown."""

import re
from functools import lru_cache
from itertools import islice
from typing import Any, Final, NamedTuple

from detlint.domain import values as v
from detlint.domain.shapes import items_of, parts
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.ir.module import unpack_function
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of, shape, walk
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.semantics import helpers, queries, temporaries
from detlint.semantics.emptiness import is_empty_display

_ARITHMETIC: Final = ("+", "-", "/", "//", "%", "**", "<<", ">>", "&", "|", "^")
_TAKING_INTS: Final = ("range", "chr", "hex", "oct", "bin", "divmod")
_SAME_ITEMS: Final = ("set", "frozenset", "list", "tuple", "sorted", "reversed", "iter")
_ONE_ITEM: Final = ("min", "max", "next", "sum")
_SET_METHODS: Final = (
    "union",
    "difference",
    "intersection",
    "update",
    "extend",
    "copy",
    "keys",
    "tolist",
)
_INT_FORMAT: Final = re.compile(r"[dxXob]$")
_PERCENT_FIELD: Final = re.compile(r"%[-+#\d.]*[a-zA-Z]")
_ITEMS: Final = "items of"
_ROUNDS: Final = 4
_MOST_ALIKE: Final = 64  # or a long script would look at all of its variables for each of them


class _Uses(NamedTuple):
    """Of one function's expressions, each by its shape."""

    used: set[Any]  # as a number
    alike: dict[Any, dict[Any, Node]]  # what is of the same type
    indexed: dict[Any, list[str]]  # the variables that it is an index into
    passed: dict[Any, list[Node]]  # the calls that it is an argument of
    read: dict[Any, dict[str, None]]  # the attributes that are taken from it


def as_member(frame: Frame, item: Value, node: Node) -> Value:
    """What a set holds once this is added to it."""
    if item.kind == v.TUPLE and node[0] == n.TUPLE and len(node[2]) == len(item.fields) < 10:
        cells = zip(item.fields, node[2], strict=True)
        fields = [(name, as_member(frame, cell, each)) for (name, cell), each in cells]
        return v.changed(item, fields=tuple(fields))
    if item.kind == v.UNKNOWN and _seems_int(frame, node, shape(node)):
        frame.want(item, v.CONSTANTS)
        return v.changed(item, kind=v.UNKNOWN | v.INT)
    return item


def may_hold_ints(frame: Frame, item: Value, collection: Node) -> bool:
    if item.kind & ~v.UNKNOWN:
        return _is_partly_int(item) or queries.is_row(frame, item)
    seems_so = _seems_int(frame, collection, (_ITEMS, shape(collection)))
    frame.want(item, v.CONSTANTS * seems_so)  # a caller may know better
    return seems_so


def _is_partly_int(item: Value) -> bool:
    """Some of what it may be is an int, and none is known to be anything else."""
    if item.kind & v.TUPLE and not item.kind & ~(v.TUPLE | v.UNKNOWN):
        return bool(parts(item)) and all(map(_is_partly_int, parts(item)))
    is_open = bool(item.kind & v.UNKNOWN) and not item.kind & ~(v.NUMBER | v.UNKNOWN | v.NONE)
    return bool(item.kind & v.INT) and (is_open or not item.kind & ~v.NUMBER)


def _seems_int(frame: Frame, node: Node, form: Any) -> bool:
    """By how the function uses it, or anything that must be of its type."""
    used, alike, indexed, passed, read = _uses(frame.ask((index.CODE, frame.identifier)))
    group = {form: node}
    for _ in range(_ROUNDS):
        for each in list(group):
            if len(group) < _MOST_ALIKE:
                group.update(islice(alike.get(each, {}).items(), _MOST_ALIKE))
    lists = (frame.env.get(name, v.ANYTHING) for each in group for name in indexed.get(each, ()))
    return (
        not used.isdisjoint(group)
        or any(each.kind in (v.LIST, v.TUPLE, v.TEXT) for each in lists)
        or any(_takes_a_number(frame, call, e) for e in group for call in passed.get(e, ()))
        or any(_is_said_to_be(frame, each, key[0] == _ITEMS) for key, each in group.items())
        or queries.are_fields(frame, (name for each in group for name in read.get(each, ())))
    )


def _takes_a_number(frame: Frame, call: Node, form: Any) -> bool:
    """Whether one of the project's functions declares or uses this argument as one."""
    callee = helpers.callee_of(frame, call, frame.identifier)
    if callee is None:
        return False
    identifier, function, arguments = callee
    used = _uses(frame.ask((index.CODE, identifier))).used
    return any(
        annotation == ("int", ()) or (n.LOCAL, name) in used
        for name, _, _, annotation, _ in function.parameters
        if name in arguments and shape(arguments[name]) == form
    )


def _is_said_to_be(frame: Frame, node: Node, are_items: bool) -> bool:
    """By its type, its namesakes' annotations, or a name such as `fd` or `row_indices`."""
    value = frame.env.get(name_of(node) or "", v.ANYTHING)
    if (items_of(value) if are_items else value).kind == v.INT:
        return True
    if not are_items and queries.is_key_or_row(frame, node):
        return True
    if (
        node[0] == n.ATTRIBUTE
        and not are_items
        and frame.ask((index.DECLARED_INT, frame.island, node[3]))
    ):
        return True
    if node[0] == n.SUBSCRIPT and node[3][0] == n.CONSTANT:
        name = str(node[3][2])
    else:
        name = "" if temporaries.is_local(frame, node) else temporaries.given_name(frame, node)
    word = name.rpartition("_")[2]
    is_own = node[0] == n.GLOBAL and frame.is_module  # a script's variables are its locals
    numbers = frame.models.words["numbers"]
    return not is_own and (word in numbers or word.removesuffix("s") in numbers)


@lru_cache(maxsize=128)
def _uses(packed: bytes) -> _Uses:
    used, alike, indexed, passed, read = uses = _Uses(set(), {}, {}, {}, {})
    body = unpack_function(packed).body
    bound = [
        (name_of(target), takes_items) for target, _, takes_items in temporaries.bindings(body)
    ]
    # A loop's variable that is also assigned may well be used for two things.
    reused = {name for name, takes_items in bound if name and (name, not takes_items) in bound}
    for node in walk(body):
        used.update([shape(e) for e in _numeric_operands(node) if name_of(e) not in reused])
        if node[0] == n.SUBSCRIPT and (name := name_of(node[2])):
            indexed.setdefault(shape(node[3]), []).append(name)
        if (taken := queries.dot_in(node)) and name_of(taken[0]) not in reused:
            read.setdefault(shape(taken[0]), {})[taken[1]] = None
        for argument in node[3] if node[0] == n.CALL else ():
            if name_of(argument) and name_of(argument) not in reused:
                passed.setdefault(shape(argument), []).append(node)
        for pair in _of_one_type(node):
            if any(name_of(each) in reused and not items for each, items in pair):
                continue
            keys = [(_ITEMS, shape(each)) if items else shape(each) for each, items in pair]
            alike.setdefault(keys[0], {})[keys[1]] = pair[1][0]
            alike.setdefault(keys[1], {})[keys[0]] = pair[0][0]
    return uses


def _is_int(node: Node) -> bool:
    if node[0] == n.CALL:
        return name_of(node[2]) in ("len", "int", "ord")
    return bool(node[0] == n.CONSTANT and type(node[2]) is int)


def _numeric_operands(node: Node) -> list[Node]:
    """Those in whose place a text would fail."""
    opcode = node[0]
    if opcode == n.BINARY and node[2][0] == n.CONSTANT and type(node[2][2]) is str:
        given = node[3][0][1]
        fields = _PERCENT_FIELD.findall(node[2][2]) if node[3][0][0] == "%" else []
        shown = zip(fields, given[2] if given[0] == n.TUPLE else (given,), strict=False)
        return [each for field, each in shown if _INT_FORMAT.search(field)]
    if opcode in (n.BINARY, n.COMPARE):
        symbols = _ARITHMETIC if opcode == n.BINARY else ("<", "<=", ">", ">=")
        sides = [node[2], *[side for _, side in node[3]]]
        is_numeric = all(symbol in symbols for symbol, _ in node[3]) and any(map(_is_int, sides))
        return [side for side in sides if side[0] != n.CONSTANT] if is_numeric else []
    if opcode == n.AUGMENT:
        return [node[2]] if node[3] in _ARITHMETIC and _is_int(node[4]) else []
    if opcode == n.SLICE:
        return [bound for bound in node[2:] if bound and bound[0] != n.CONSTANT]
    if opcode == n.FIELD and node[4] and node[4][2] and node[4][2][-1][0] == n.CONSTANT:
        return [node[2]] if _INT_FORMAT.search(node[4][2][-1][2]) and "%" not in repr(node) else []
    if opcode == n.CALL and name_of(node[2]) in _TAKING_INTS:
        return list(node[3])
    return [node] if opcode == n.CALL and _is_int(node) else []


_Side = tuple[Node, bool]  # an expression, and whether its items are meant


def _of_one_type(node: Node) -> list[tuple[_Side, _Side]]:
    opcode = node[0]
    if (
        opcode == n.ASSIGN
        and node[3]
        and node[3][0] != n.CONSTANT
        and not is_empty_display(node[3])
    ):
        return [((node[2][0], items), (node[3], items)) for items in (False, True)]
    if opcode == n.CONDITIONAL:
        return [((node, False), (each, False)) for each in node[3:] if each[0] != n.CONSTANT]
    if opcode == n.FOR:
        return [((node[2], False), (node[3], True))]
    if opcode == n.COMPREHENSION:
        clauses = [((target, False), (source, True)) for target, source, _ in node[5]]
        return [((node, True), (node[3] or node[4], False)), *clauses]
    if opcode == n.COMPARE and node[3][0][0] in ("in", "not in") and node[2][0] != n.CONSTANT:
        return [((node[2], False), (node[3][0][1], True))]
    if opcode == n.BINARY and all(symbol in ("|", "&", "-", "^") for symbol, _ in node[3]):
        return [((node, True), (each, True)) for each in (node[2], *[e for _, e in node[3]])]
    return _joined_by_call(node) if opcode == n.CALL else []


def _joined_by_call(call: Node) -> list[tuple[_Side, _Side]]:
    name, first = callee_name(call), call[3][:1]
    if call[2][0] != n.ATTRIBUTE:
        is_known = name in _SAME_ITEMS or (name in _ONE_ITEM and len(call[3]) == 1)
        return [((call, name in _SAME_ITEMS), (each, True)) for each in first if is_known]
    receiver = (call[2][2], True)
    if name in _SET_METHODS:
        return [(receiver, (each, True)) for each in (call, *call[3])]
    members = first if name in ("add", "append", "discard", "remove") else ()
    return [(receiver, (each, False)) for each in members if each[0] != n.CONSTANT]
