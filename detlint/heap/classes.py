"""Questions about a value's class."""

import builtins
from typing import Final

from detlint.domain import values as v
from detlint.domain.values import Value
from detlint.heap import namespaces
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.names.scopes import Symbols

_NUMBERS: Final = {(f"builtins.{name}", ()) for name in ("int", "float", "bool")}
ADDING: Final = frozenset({"append", "extend", "add", "update", "insert", "appendleft"})


def is_exception(bases: tuple[str, ...]) -> bool:
    return any(base.endswith(("Error", "Exception", "Warning", "Exit")) for base in bases)


def defines(frame: Frame, value: Value, name: str) -> bool:
    classes = [target for tag, target in value.refs if tag in (v.INSTANCE, v.EXACT)]
    return any(frame.ask((index.MEMBER, each, name))[0] for each in classes)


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
    """A named tuple or a dataclass with nothing but numbers. Its `eq=False` is not seen."""
    (tag, name), *others = value.refs
    if others or tag not in (v.INSTANCE, v.EXACT) or value.kind & ~(v.OBJECT | v.TUPLE):
        return False
    _, bases, decorators, fields = frame.ask((index.CLASS_FACTS, name))
    if (*bases, *decorators) not in (("typing.NamedTuple",), ("dataclasses.dataclass",)):
        return False
    types = {frame.ask((index.MEMBER, name, each))[3] for each in fields}
    return bool(types) and types <= _NUMBERS and not defines(frame, value, "__hash__")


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
