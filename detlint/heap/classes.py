"""Questions about a value's class."""

import builtins
from functools import cache
from typing import Final

from detlint.domain import values as v
from detlint.domain.values import Value
from detlint.heap import namespaces
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY, Function
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.names.scopes import Symbols

_NUMBERS: Final = {(f"builtins.{name}", ()) for name in ("int", "float", "bool")}
ADDING: Final = frozenset({"append", "extend", "add", "update", "insert", "appendleft"})


@cache
def is_exception(bases: tuple[str, ...]) -> bool:
    return any(base.endswith(("Error", "Exception", "Warning", "Exit")) for base in bases)


def defines(frame: Frame, value: Value, name: str) -> bool:
    for tag, target in value.refs:
        if tag in (v.INSTANCE, v.EXACT) and frame.ask((index.MEMBER, target, name))[0]:
            return True
    return False


def next_in_line(frame: Frame, instance: Value, owner: str, name: str) -> Symbols:
    """What `super().name` finds in a method of the owner. That depends on the instance's class."""
    known = [target for tag, target in instance.refs if tag in (v.INSTANCE, v.EXACT)]
    actual = known[0] if len(known) == 1 else owner
    found: Symbols = frame.ask((index.INHERITED, owner, name, actual))
    return found


def is_record(frame: Frame, identifier: str) -> bool:
    """A dataclass or the like, whose annotations are its constructor's parameters."""
    _, bases, decorators, _ = frame.ask((index.CLASS_FACTS, identifier))
    records = frame.models.words["records"]
    return any(frame.models.canonical(name) in records for name in (*bases, *decorators))


def hashes_as_numbers(frame: Frame, value: Value) -> bool:
    """By its `__hash__`, or as a record of nothing but numbers, whose `eq=False` is not seen."""
    (tag, name), *others = value.refs
    if others or tag not in (v.INSTANCE, v.EXACT) or value.kind & ~(v.OBJECT | v.TUPLE):
        return False
    if defines(frame, value, "__hash__"):
        hashed = _hashed_attributes(frame, name)
        return bool(hashed) and all(_is_a_number(frame, name, each) for each in hashed)
    _, bases, decorators, fields = frame.ask((index.CLASS_FACTS, name))
    if (*bases, *decorators) not in (("typing.NamedTuple",), ("dataclasses.dataclass",)):
        return False
    return bool(fields) and all(_is_a_number(frame, name, each) for each in fields)


def _hashed_attributes(frame: Frame, owner: str) -> list[str]:
    """Those in `return hash((self.x, self.y))`; none if the method does anything else."""
    method = method_of(frame, owner, "__hash__")
    if method is None or len(method.body) != 1 or method.body[0][0] != n.RETURN:
        return []
    hashed: Node = method.body[0][2] or (n.OPAQUE,)
    if hashed[0] != n.CALL or name_of(hashed[2]) != "hash" or not hashed[3]:
        return []  # a bare attribute may be the hash of a text, kept for later
    parts = hashed[3][0][2] if hashed[3][0][0] == n.TUPLE else hashed[3]
    is_plain = all(each[0] == n.ATTRIBUTE and each[2][0] == n.LOCAL for each in parts)
    return [each[3] for each in parts] if is_plain else []


def _is_a_number(frame: Frame, owner: str, name: str) -> bool:
    if getter := method_of(frame, owner, name):
        return getter.returns is not None and (f"builtins.{getter.returns[0]}", ()) in _NUMBERS
    return frame.ask((index.MEMBER, owner, name))[3] in _NUMBERS


def method_of(frame: Frame, owner: str, name: str) -> Function | None:
    found = frame.ask((index.MEMBER, owner, name))[0]
    return frame.world.function(found[0][1][1]) if found and found[0][0] == "method" else None


def is_generic(frame: Frame, node: Node) -> bool:
    """Whether it names a class for which a subscript only gives the types of its items."""
    for sort, name, *_ in namespaces.static_symbols(frame, node):
        if sort == "class":
            bases = frame.ask((index.CLASS_FACTS, name))[1]
            return not any(base.startswith("enum.") for base in bases)
        if sort == "external":
            name = frame.models.canonical(name)
            return name in frame.models.annotations or name in frame.models.calls
    return False


def plain_member(frame: Frame, identifier: str, name: str) -> Value:
    """A class variable whose value tells nothing. In an enum, it matters which one it is."""
    bases = {*frame.ask((index.CLASS_FACTS, identifier))[1]}
    if bases & {"enum.IntEnum", "enum.IntFlag"} or {"builtins.int", "enum.Enum"} <= bases:
        return v.AN_INT  # it hashes as its number, and not as its name
    if bases.isdisjoint(("enum.Enum", "enum.StrEnum")):
        return v.ANYTHING
    return v.make(v.UNKNOWN, (v.MEMBER, identifier, name))


def is_builtin_exception(name: str) -> bool:
    return builtin_exception(name) is not None


def builtin_exception(name: str) -> type[BaseException] | None:
    found = getattr(builtins, name.removeprefix("builtins."), None)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None


def fields_with(frame: Frame, identifier: str, option: str, setting: bool) -> list[str]:
    """Those of a record that are declared with, say, `repr=False`."""
    owners = frame.ask((index.CLASS_FACTS, identifier))[0]
    bodies = filter(None, [frame.world.function(owner + CLASS_BODY) for owner in owners])
    return [
        name_of(node[2][0]) or ""
        for function in bodies
        for node in function.body
        if node[0] == n.ASSIGN and node[3] and node[3][0] == n.CALL
        if any(keyword == option and given[2:] == (setting,) for keyword, given in node[3][4])
    ]
