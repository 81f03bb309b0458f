"""The values of the project's globals, and of names from outside it."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.summary import GLOBAL_CELL, MODULE_CELL, Cell
from detlint.domain.values import ANYTHING, NOTHING, Value, join, make
from detlint.heap import cells, latest, learnt
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.names.scopes import Symbols

_MAX_DOTS: Final = 6
_TAGS: Final = {
    "function": v.FUNCTION,
    "decorated": v.DECORATED,
    "class": v.CLASS,
    "module": v.MODULE,
}


def external(frame: Frame, name: str, node: Node) -> Value:
    models = frame.models
    value: Value | None = models.externals.get(name)
    if value is not None:
        return value
    canonical = models.canonical(name)
    if canonical in models.attributes:
        return frame.apply_model(models.attributes[canonical], Call(node, name, []))
    if models.leaves_open(canonical) and (held := learnt.variable(frame, canonical, node)):
        return held
    model = models.calls.get(canonical)
    ref = (v.MODELLED if model and model.is_followed else v.EXTERNAL, canonical)
    is_dull = name.count(".") > _MAX_DOTS or name in (
        "builtins.NotImplemented",
        "builtins.Ellipsis",
    )
    value = ANYTHING if is_dull else make(v.OBJECT | v.UNKNOWN, refs=(ref,))
    models.externals[name] = value
    return value


def library_attribute(
    frame: Frame, owner: Argument, type_name: str, name: str, node: Node
) -> Value:
    models = frame.models
    found = models.member(models.attributes, type_name, name)
    if found is not None:
        call = Call(node, name, [])
        call.receiver = owner
        return frame.apply_model(found[1], call)
    if type_name != "?" and models.member(models.calls, type_name, name):
        return v.reference(v.MODELLED, f"{type_name}.{name}", ((v.RECEIVER, owner.value),))
    if type_name == "?":
        return learnt.namesake_attribute(frame, owner.value, name, node) or ANYTHING
    return learnt.member(frame, (type_name,), name, node) or ANYTHING


def of_symbols(frame: Frame, symbols: Symbols, node: Node) -> Value:
    result = NOTHING
    for symbol in symbols:
        tag = symbol[0]
        if tag == "external":
            value = external(frame, symbol[1], node)
        elif tag == "variable":
            value = _global_variable(frame, symbol[1], symbol[2], node)
        elif tag == "constant":
            # A None here is a placeholder that outside code fills in.
            value = ANYTHING if symbol[1] is None else v.constant_value(symbol[1])
        else:
            value = v.reference(_TAGS[tag], symbol[1])
        result = value if result is NOTHING else join(result, value)
    return ANYTHING if result is NOTHING else result


def _global_variable(frame: Frame, path: str, name: str, node: Node) -> Value:
    value = cells.read(frame, (MODULE_CELL, path, name), node)
    cell = (GLOBAL_CELL, path, name)
    value = join(value, latest.as_left(frame, cell, cells.read(frame, cell, node)))
    return ANYTHING if value is NOTHING or value.kind == v.NONE else value


def global_cell(frame: Frame, node: Node) -> Cell | None:
    """The cell behind `name` or `module.name`, if that is one of the project's variables."""
    symbols = static_symbols(frame, node)
    return next(((GLOBAL_CELL, s[1], s[2]) for s in symbols if s[0] == "variable"), None)


def static_symbols(frame: Frame, node: Node) -> Symbols:
    found: Symbols = ()
    if node[0] == n.GLOBAL:
        found = frame.ask((index.GLOBAL_NAME, frame.path, node[2]))
    elif node[0] == n.ATTRIBUTE:
        for symbol in static_symbols(frame, node[2]):
            if symbol[0] == "module":
                found += frame.ask((index.MODULE_ATTRIBUTE, symbol[1], node[3]))
            elif symbol[0] == "external":
                found += (("external", frame.models.canonical(f"{symbol[1]}.{node[3]}")),)
    return found
