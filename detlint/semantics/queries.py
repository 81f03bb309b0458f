"""Rows of Django's ORM. A row hashes as its primary key, which is nearly always an int or a uuid.

So a set of rows has the same order in every run, and the analysis takes a row for a likely int.
"""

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
_OF_COLUMNS: Final = ("values", "values_list")
_RELATIONS: Final = ("ForeignKey", "OneToOneField")


def uses_django(frame: Frame) -> bool:
    return "django" in frame.ask((index.PACKAGES,))


def with_rows(frame: Frame, call: Call, result: Value) -> Value:
    """The result of a method that gives a query, if that is what its receiver is."""
    if result.kind != v.UNKNOWN or not uses_django(frame):
        return result
    node = call.node
    while node[0] == n.CALL and node[2][0] == n.ATTRIBUTE:
        if callee_name(node) in _OF_COLUMNS:
            return v.changed(result, item=_ROW if _selects_keys(node) else ANYTHING)
        node = node[2][2]
    known = call.receiver.value.item if call.receiver else None
    return v.changed(result, item=known or _ROW)


def _selects_keys(call: Node) -> bool:
    names = [str(each[2]) if each[0] == n.CONSTANT else "" for each in call[3]]
    return bool(names) and all(name.rpartition("_")[2] in ("id", "pk") for name in names)


def is_row(frame: Frame, item: Value) -> bool:
    """By its class."""
    return bool(item.refs) and all(
        tag in (v.INSTANCE, v.EXACT) and _hashes_as_key(frame, name) for tag, name in item.refs
    )


def _hashes_as_key(frame: Frame, owner: str) -> bool:
    bases = map(frame.models.canonical, frame.ask((index.CLASS_FACTS, owner))[1])
    is_model = any(f"{base}.<field>" in frame.models.calls for base in bases)
    return is_model and not frame.ask((index.MEMBER, owner, "__hash__"))[0]


def is_related_row(frame: Frame, node: Node) -> bool:
    """An attribute whose name the project's classes use for a foreign key as often as not."""
    if node[0] != n.ATTRIBUTE or not uses_django(frame):
        return False
    owners = frame.ask((index.DECLARERS, frame.island, node[3]))
    bodies = filter(None, [frame.world.function(owner + CLASS_BODY) for owner in owners])
    made = [
        each[3]
        for function in bodies
        for each in function.body
        if each[0] == n.ASSIGN and each[3] and name_of(each[2][0]) == node[3]
    ]
    fields = [callee_name(each) for each in made if each[0] == n.CALL]
    return 2 * sum(name in _RELATIONS for name in fields) >= max(len(fields), 1)
