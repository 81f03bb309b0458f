"""The values of names: locals, globals, imports and closures."""

from detlint.domain import values as v
from detlint.domain.shapes import bounded, shared
from detlint.domain.summary import GLOBAL_CELL, MODULE_CELL, TOUCHED_CELL
from detlint.domain.values import ANYTHING, Value, join
from detlint.heap import cells, declared, latest, lending, namespaces
from detlint.ir.module import CLASS_BODY
from detlint.ir.nodes import Node
from detlint.machine.frame import GLOBAL_VIEW, Frame
from detlint.names import index


def load_local(frame: Frame, node: Node) -> Value:
    value = frame.env.get(node[2])
    if value is None:  # a class's body then falls back on the module, as in `Parser = Parser`
        return load_global(frame, node) if frame.key.endswith(CLASS_BODY) else ANYTHING
    if value.addresses:
        frame.copied |= value.addresses
    if value.refs and node[2] in frame.function.local_functions:
        return _captured_now(frame, value)
    return lending.with_returns(frame, value, node) if node[2] in frame.lent else value


def load_global(frame: Frame, node: Node) -> Value:
    name = node[2]
    if frame.is_module:
        value = frame.env.get(name)
        if value is not None:
            frame.copied |= value.addresses
            if value.unstable:
                frame.cells_read.append((MODULE_CELL, frame.path, name))
            if name in frame.lent:
                value = lending.with_returns(frame, value, node)
            if value.offers & v.IDENTITY and frame.world.cell((TOUCHED_CELL, frame.path, name)):
                value = join(value, shared(value))
            cell = (GLOBAL_CELL, frame.path, name)
            stored = latest.as_left(frame, cell, cells.read(frame, cell, node))
            return v.changed(join(value, stored), addresses=value.addresses)
    elif GLOBAL_VIEW + name in frame.env:
        return frame.env[GLOBAL_VIEW + name]
    return namespaces.of_symbols(frame, frame.ask((index.GLOBAL_NAME, frame.path, name)), node)


def load_import(frame: Frame, node: Node) -> Value:
    return namespaces.of_symbols(frame, frame.ask((index.IMPORTED, frame.path, *node[2:])), node)


def declare_globals(frame: Frame) -> None:
    """Hand what a module's body leaves behind to the functions that read it."""
    for name, value in (frame.exit_env or {}).items():
        is_literal = value.constant not in (v.VARIES, v.PATCHY, "") and not value.tainted
        if "." in name or name[0] == "<" or is_literal:
            continue
        declaration = frame.ask((index.GLOBAL_TYPE, frame.path, name))
        if declaration is not None:
            value = declared.refine(
                value, declared.of_type(frame, declaration, (frame.identifier, 0))
            )
        if value is not ANYTHING:
            frame.write((MODULE_CELL, frame.path, name), cells.storable(value))


def make_closure(frame: Frame, node: Node) -> Value:
    identifier = f"{frame.path}::{node[2]}"
    frame.closures.setdefault(identifier, node)
    return _captured_now(frame, v.reference(v.FUNCTION, identifier))


def _captured_now(frame: Frame, closure: Value) -> Value:
    """Closures see variables, not values, so each use looks at them afresh."""
    fields = dict(closure.fields)
    for tag, identifier in closure.refs:
        function = frame.world.function(identifier) if tag == v.FUNCTION else None
        if function is None or not is_local_closure(frame, identifier):
            continue
        for name in function.free:
            if name in frame.env and name not in function.local_functions:
                fields[f"^{name}"] = frame.env[name]
    return bounded(v.changed(closure, fields=v.sorted_fields(fields))) if fields else closure


def is_local_closure(frame: Frame, identifier: str) -> bool:
    """Whether it was defined here or in a function that encloses this one."""
    parent = identifier.rpartition(".")[0]
    return frame.identifier == parent or frame.identifier.startswith(parent + ".")


def sibling_function(frame: Frame, name: str) -> Value:
    """A `def` of an enclosing function, which needs no caller to say what it is."""
    key = frame.key
    while key := key.rpartition(".")[0]:
        if frame.world.function(f"{frame.path}::{key}.{name}") is not None:
            return v.reference(v.FUNCTION, f"{frame.path}::{key}.{name}")
    return ANYTHING
