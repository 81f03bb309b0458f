"""Small functions of the project, written out where they are called so that they can be judged."""

from typing import Any, Final

from detlint.ir import nodes as n
from detlint.ir.module import STAR_ARGS, Function
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import name_of, walk
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.semantics import temporaries

_MAX_DEPTH: Final = 3
_MAX_STATEMENTS: Final = 6


def callee_of(
    frame: Frame, call: Node, caller: str
) -> tuple[str, Function, dict[str, Node]] | None:
    """The one function of the project that is called, and the argument for each parameter."""
    identifier, receiver = named(frame, call[2], caller)
    function = frame.world.function(identifier) if identifier else None
    if function is None or function.is_generator or any(each[0] == n.STARRED for each in call[3]):
        return None
    names = [each[0] for each in function.parameters if each[1] < STAR_ARGS]
    arguments = dict(zip(names, (*receiver, *call[3]), strict=False))
    return identifier, function, arguments | {name: node for name, node in call[4] if name}


def named(
    frame: Frame, callee: Node, caller: str, decorated: bool = False
) -> tuple[str, tuple[Node, ...]]:
    path, _, key = caller.rpartition("::")
    if callee[0] == n.ATTRIBUTE and callee[2][0] == n.LOCAL:
        return _own_method(frame, callee, caller)
    while callee[0] == n.LOCAL and key:
        if frame.world.function(f"{path}::{key}.{callee[2]}"):
            return f"{path}::{key}.{callee[2]}", ()
        key = key.rpartition(".")[0]
    root = callee[2] if callee[0] == n.ATTRIBUTE else callee
    symbols: Any = frame.ask((index.GLOBAL_NAME, path, root[2])) if root[0] == n.GLOBAL else ()
    if root is not callee:
        is_module = len(symbols) == 1 and symbols[0][0] == "module"
        symbols = frame.ask((index.MODULE_ATTRIBUTE, symbols[0][1], callee[3])) if is_module else ()
    sorts = ("function", "decorated") if decorated else ("function",)
    return (symbols[0][1] if len(symbols) == 1 and symbols[0][0] in sorts else ""), ()


def _own_method(frame: Frame, callee: Node, caller: str) -> tuple[str, tuple[Node, ...]]:
    method = frame.world.function(caller)
    while method is not None and not method.owner and "." in caller.rpartition("::")[2]:
        caller = caller.rpartition(".")[0]
        method = frame.world.function(caller)
    if not (method and method.owner and method.parameters):
        return "", ()
    owner = f"{caller.rpartition('::')[0]}::{method.owner}"
    if method.parameters[0][0] != callee[2][2]:
        return "", ()
    found, overrides = frame.ask((index.MEMBER, owner, callee[3]))[:2]
    if len(found) != 1 or overrides != () or found[0][0] != "method":
        return "", ()
    return found[0][1][1], () if found[0][2] == "static" else (callee[2],)


def written_out(frame: Frame, node: Node, caller: str = "", depth: int = _MAX_DEPTH) -> Node:
    """The node without its temporaries, and with what its helpers return in place of calls."""
    caller = caller or frame.identifier
    node = temporaries.resolved(frame, node, caller)
    return inlined(frame, node, caller, depth) if depth else node


def inlined(frame: Frame, tree: tuple[Any, ...], caller: str, depth: int = _MAX_DEPTH) -> Node:
    tree = tuple([inlined(frame, e, caller, depth) if type(e) is tuple else e for e in tree])
    callee = callee_of(frame, tree, caller) if tree and tree[0] == n.CALL else None
    if callee is None or len(callee[1].body) > _MAX_STATEMENTS:
        return tree
    result = _result(callee[1].body)
    result = result and written_out(frame, result, callee[0], depth - 1)
    return (result and in_caller(result, callee[1], callee[2])) or tree


def _result(body: Body) -> Node | None:
    """As one expression, if the body does nothing but choose what to return."""
    for position, statement in enumerate(body):
        if statement[0] == n.RETURN:
            return statement[2] or None
        if statement[0] == n.IF and len(statement[2]) == 1:
            test, branch = statement[2][0]
            then, otherwise = _result(branch), _result(statement[3] or body[position + 1 :])
            return then and otherwise and (n.CONDITIONAL, statement[1], test, then, otherwise)
        if statement[0] != n.ASSIGN or statement[2][0][0] != n.LOCAL:
            break
    return None


def in_caller(node: Node, callee: Function, arguments: dict[str, Node]) -> Node | None:
    """In terms of the arguments; None if it reads a variable that only the callee has."""
    defaults = {each[0]: each[2] for each in callee.parameters if each[2]}
    given = defaults | arguments
    own = {each[2] for each in walk(node) if each[0] == n.LOCAL} - {*given, *callee.free}
    rebound = {name_of(target) for target, _, _ in temporaries.bindings(callee.body)} & given.keys()
    if rebound or any("." not in name for name in own):
        return None
    return temporaries.replaced(
        node, lambda each: given.get(each[2], each) if each[0] == n.LOCAL else each
    )
