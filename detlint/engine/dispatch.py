"""`functools.singledispatch`: which of the registered functions an argument can get to."""

from detlint.domain import values as v
from detlint.domain.values import Value
from detlint.engine import invocation, type_tests
from detlint.ir import nodes as n
from detlint.ir.module import DECORATION, POSITIONAL
from detlint.ir.nodes import Node, TypeRef
from detlint.ir.walk import callee_name, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index


def call(
    frame: Frame, base: str, registered: tuple[str, ...], given: Call, receiver: Argument | None
) -> Value:
    if not given.arguments or not given.arguments[0].value.tainted:
        choices = (base, *registered)
        return v.join_all([invocation.invoke(frame, each, given, receiver) for each in choices])
    first, *others = given.arguments
    result, rest = v.NOTHING, first.value
    for each in (*registered, base):
        forms = set() if each == base else _forms(frame, each, receiver is not None)
        taken = type_tests.of_forms(first.value, forms) if forms else rest
        rest = type_tests.excluding(rest, forms) if forms else rest
        if taken is not v.NOTHING:
            narrower = given.with_arguments([Argument(taken, first.node), *others])
            result = v.join(result, invocation.invoke(frame, each, narrower, receiver))
    return result


def _forms(frame: Frame, identifier: str, is_method: bool) -> set[str]:
    """The builtin types that it is registered for, by its decorators or else its annotation."""
    decoration = frame.world.function(identifier + DECORATION)
    calls = [each for each in walk(decoration.body if decoration else ()) if each[0] == n.CALL]
    written = [
        _as_type(each[3][0]) for each in calls if callee_name(each) == "register" and each[3]
    ]
    function = frame.world.function(identifier)
    for parameter in function.parameters[is_method:][:1] if function and not written else ():
        written += [parameter[3]] if parameter[3] and parameter[1] <= POSITIONAL else []
    types = [frame.ask((index.TYPE, identifier.rpartition("::")[0], each)) for each in written]
    names = [each[0] for name, inner in types for each in (inner if name == "|" else [(name,)])]
    return {frame.models.annotations.get(frame.models.canonical(name)) or "?" for name in names}


def _as_type(node: Node) -> TypeRef:
    if node[0] == n.ATTRIBUTE:
        return f"{_as_type(node[2])[0]}.{node[3]}", ()
    return node[2] if node[0] == n.GLOBAL else "?", ()
