"""The `with` statement."""

from detlint.domain import values as v
from detlint.engine import assignment
from detlint.heap import cells, lending, places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.semantics import helpers


def run_with(frame: Frame, node: Node) -> None:
    managers = [_enter(frame, source, target) for source, target in node[2]]
    frame.execute(node[3])
    for (source, target), manager in zip(node[2], managers, strict=True):
        if manager is not None and not frame.dead:
            call = Call(source, "__exit__", [])
            call.star = call.made(v.sequence(v.ANYTHING))
            frame.call_special(
                Argument(places.peek(frame, manager), manager), "__exit__", call=call
            )
        elif target is not None and source[0] == n.CALL:
            _hand_back(frame, source, target)


def _enter(frame: Frame, source: Node, target: Node | None) -> Node | None:
    """Where the manager is, if it is an object that has to be left again."""
    manager, entered = Argument(frame.evaluate(source), source), None
    if manager.value.refs:
        if not places.as_place(source):  # so that what it does to itself is kept
            manager = Argument(manager.value, (n.LOCAL, source[1], f"<manager>{source[1]}"))
            frame.env[manager.node[2]] = manager.value
        call = Call((n.OPAQUE, source[1]), "__enter__", [])
        entered = frame.call_special(manager, "__enter__", call=call)
        entered = entered or frame.call_special(manager, "__aenter__", call=call)
    if target is None:
        return manager.node if entered else None
    is_part = entered is not None and places.located(frame, call.node) is not None
    origin = call.node if is_part else source
    assignment.bind(frame, target, Argument(entered or manager.value, origin))
    if entered is None:
        return None
    return target if entered.refs == manager.value.refs and target[0] <= n.GLOBAL else manager.node


def _hand_back(frame: Frame, source: Node, target: Node) -> None:
    """A generator that was a manager goes on with its list or dict as the body has left it."""
    value = frame.env.get(name_of(target) or "", v.ANYTHING)
    if value.unstable and value.kind & (v.LIST | v.DICT):
        callee = helpers.named(frame, source[2], frame.identifier, decorated=True)[0]
        function = frame.world.function(callee) if callee else None
        if function is not None and function.is_manager:
            cells.write(frame, lending.yielded_cell(callee), value, target)
