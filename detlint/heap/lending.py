"""Lists and buffers that are filled by the object, or the body of a `with`, that gets them."""

from detlint.domain import values as v
from detlint.domain.summary import YIELDED_CELL, Cell
from detlint.domain.values import Value
from detlint.heap import cells, layout
from detlint.ir import nodes as n
from detlint.ir.module import Function
from detlint.ir.nodes import Node
from detlint.ir.walk import assigned_pairs, name_of
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index


def note_loans(frame: Frame, instance: Value, identifier: str, call: Call) -> None:
    if not any(_is_lendable(each.value, each.node) for each in call.everything()):
        return
    for position, parameter, attribute in _kept_parameters(frame, identifier):
        given = call.find((position, (parameter,)))
        if given is not None and _is_lendable(given.value, given.node):
            frame.lent[given.node[2]] = layout.attribute_cells(frame, instance, attribute)[0]


def note_yield(frame: Frame, given: Argument) -> None:
    """A manager lends what it yields to the body of the `with`."""
    if _is_lendable(given.value, given.node) and not given.value.refs:
        frame.lent[given.node[2]] = yielded_cell(frame.identifier)


def yielded_cell(identifier: str) -> Cell:
    return YIELDED_CELL, identifier, identifier.rpartition("::")[2]


def _is_lendable(value: Value, node: Node) -> bool:
    """Something that is handed over empty is there to be filled."""
    is_empty = value.kind in (v.LIST, v.DICT) and not value.depth
    return name_of(node) is not None and (is_empty or any(_is_stream(*ref) for ref in value.refs))


def _is_stream(tag: str, name: str) -> bool:
    return tag == v.TOOL and name.startswith("stream.")


def _kept_parameters(frame: Frame, identifier: str) -> list[tuple[int, str, str]]:
    for definition in frame.ask((index.MEMBER, identifier, "__init__"))[0]:
        function = frame.world.function(definition[1][1]) if definition[0] == "method" else None
        if function is not None:
            return _assignments(function)
    fields = frame.ask((index.CLASS_FACTS, identifier))[3]
    return [(position, name, name) for position, name in enumerate(fields)]


def _assignments(constructor: Function) -> list[tuple[int, str, str]]:
    names = [parameter[0] for parameter in constructor.parameters[1:]]
    pairs: list[tuple[Node, Node]] = []
    for statement in constructor.body:
        if statement[0] == n.ASSIGN and statement[3] is not None:
            pairs += assigned_pairs(statement)
    return [
        (names.index(source[2]), source[2], target[3])
        for target, source in pairs
        if target[0] == n.ATTRIBUTE and name_of(source) in names
    ]


def with_returns(frame: Frame, value: Value, node: Node) -> Value:
    """A lent variable's value, with whatever the borrower's class puts into it."""
    filled = cells.read(frame, frame.lent[node[2]], node)
    if not filled.unstable:
        return value
    return v.changed(v.join(value, filled), kind=value.kind, refs=value.refs)
