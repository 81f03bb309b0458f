"""Files that do not outlive the function or object that writes them, judged from its syntax."""

from typing import Final

from detlint.ir import nodes as n
from detlint.ir.module import Function
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import callee_name, contains, name_of, shape, walk
from detlint.machine.frame import Frame

_REMOVING: Final = ("remove", "unlink")
_LEAVING: Final = ("__exit__", "__aexit__")


def is_only_held(function: Function, path: Node) -> bool:
    """Like a lock: the function names the file only to write it and, in the end, to remove it."""
    removals = [call for call in _final_calls(function.body) if callee_name(call) in _REMOVING]
    if not any(call[1] > path[1] and contains(call, path) for call in removals):
        return False
    form = shape(path)
    bindings = [node[2] for node in function.body if node[0] == n.ASSIGN]
    return _count(function.body, form) - _count(tuple(bindings), form) == 2


def is_removed_on_leaving(frame: Frame, path: Node) -> bool:
    """`self.path`, in a context manager that removes it on the way out."""
    if path[0] != n.ATTRIBUTE or name_of(path[2]) != "self" or not frame.function.owner:
        return False
    calls = [call for name in _LEAVING for call in _final_calls(_method(frame, name))]
    for call in list(calls):
        if call[2][0] == n.ATTRIBUTE and name_of(call[2][2]) == "self":
            calls += _final_calls(_method(frame, call[2][3]))
    return any(callee_name(call) in _REMOVING and contains(call, path) for call in calls)


def _method(frame: Frame, name: str) -> Body:
    method = frame.world.function(f"{frame.path}::{frame.function.owner}.{name}")
    return method.body if method else ()


def _final_calls(body: Body) -> list[Node]:
    """Those that are made whatever happens before."""
    calls = []
    for statement in body:
        if statement[0] == n.EXPRESSION and statement[2][0] == n.CALL:
            calls.append(statement[2])
        elif statement[0] == n.TRY:
            calls += _final_calls(statement[-1])
    return calls


def _count(tree: Body, form: Node) -> int:
    return sum(node[0] == form[0] and shape(node) == form for node in walk(tree))
