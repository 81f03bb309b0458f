"""Rows of Django's ORM. A row hashes as its primary key, which is nearly always an int or a uuid.

So a set of rows has the same order in every run, and the analysis takes a row for a likely int.
"""

from collections.abc import Iterable
from typing import Final

from detlint.domain import values as v
from detlint.domain.values import ANYTHING, Value
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.names import index

_ROW: Final = v.make(v.UNKNOWN | v.INT)
_DOTS: Final = ("attribute", "resolve")
_OF_COLUMNS: Final = ("values", "values_list")


def uses_django(frame: Frame) -> bool:
    return "django" in frame.ask((index.PACKAGES,))


def with_rows(frame: Frame, call: Call, result: Value) -> Value:
    """The result of a method that gives a query, if that is what its receiver is."""
    if result.kind != v.UNKNOWN or not uses_django(frame):
        return result
    node = call.node
    while node[0] == n.CALL and node[2][0] == n.ATTRIBUTE:
        if callee_name(node) in _OF_COLUMNS:
            return v.changed(result, item=_ROW if _selects_ints(frame, node) else ANYTHING)
        node = node[2][2]
    known = call.receiver.value.item if call.receiver else None
    return v.changed(result, item=known or _ROW)


def as_created(frame: Frame, call: Call, result: Value) -> Value:
    """What a manager makes from keywords is a row in which only those fields vary."""
    callee = call.node[2] if call.node[0] == n.CALL else call.node
    manager = callee[2] if callee[0] == n.ATTRIBUTE else callee
    is_a_manager = manager[0] == n.ATTRIBUTE and manager[3] == "objects"
    if not (result.labels and is_a_manager and uses_django(frame)) or call.star_keywords:
        return result
    fields = {f".{name}": each.value for name, each in call.keywords.items() if each.value.tainted}
    return v.make(v.UNKNOWN, fields=v.sorted_fields(fields))


def _selects_ints(frame: Frame, call: Node) -> bool:
    names = [str(each[2]) if each[0] == n.CONSTANT else "" for each in call[3]]
    return bool(names) and all(_hashes_as_int(frame, e.rpartition("__")[2]) for e in names)


def is_row(frame: Frame, item: Value) -> bool:
    """By its class."""
    return bool(item.refs) and all(
        tag in (v.INSTANCE, v.EXACT) and _hashes_as_key(frame, name) for tag, name in item.refs
    )


def _hashes_as_key(frame: Frame, owner: str) -> bool:
    bases = map(frame.models.canonical, frame.ask((index.CLASS_FACTS, owner))[1])
    is_model = any(f"{base}.<field>" in frame.models.calls for base in bases)
    return is_model and not frame.ask((index.MEMBER, owner, "__hash__"))[0]


def is_key_or_row(frame: Frame, node: Node) -> bool:
    return node[0] == n.ATTRIBUTE and uses_django(frame) and _hashes_as_int(frame, node[3])


def dot_in(node: Node) -> tuple[Node, str] | None:
    """The variable and the attribute in `row.title`, also as a template's dots are lowered."""
    if node[0] == n.ATTRIBUTE:
        return (node[2], node[3]) if name_of(node[2]) else None
    if not (_is_a_dot(node) and len(node[3]) == 2 and node[3][1][0] == n.CONSTANT):
        return None
    owner = node[3][0][3][0] if _is_a_dot(node[3][0]) and len(node[3][0][3]) == 1 else node[3][0]
    return (owner, str(node[3][1][2])) if name_of(owner) else None


def _is_a_dot(node: Node) -> bool:
    is_lowered = node[0] == n.CALL and node[2][0] == n.ATTRIBUTE and node[2][2][0] == n.IMPORT
    return is_lowered and node[2][3] in _DOTS


def are_fields(frame: Frame, names: Iterable[str]) -> bool:
    """Whether an object from which these attributes are taken seems to be a row."""
    return any(
        uses_django(frame)
        and (
            name in frame.models.library_words["django.keys"]
            or any(_hashes_as_key(frame, owner) for owner, _ in _declarations(frame, name))
        )
        for name in names
    )


def _hashes_as_int(frame: Frame, column: str) -> bool:
    """By the project's fields of that name, as often as not, or else by Django's own names."""
    words = frame.models.library_words
    fields = [made for _, made in _declarations(frame, column)]
    if not fields:
        return column.rpartition("_")[2] in words["django.keys"]
    return 2 * sum(each in words["django.int-fields"] for each in fields) >= len(fields)


def _declarations(frame: Frame, name: str) -> list[tuple[str, str]]:
    """Each class whose body makes this attribute with a call, and what it calls."""
    owners = frame.ask((index.DECLARERS, frame.island, name))
    bodies = [(owner, frame.world.function(owner + CLASS_BODY)) for owner in owners]
    return [
        (owner, callee_name(each[3]))
        for owner, function in bodies
        for each in (function.body if function else ())
        if each[0] == n.ASSIGN and each[3] and each[3][0] == n.CALL and name_of(each[2][0]) == name
    ]
