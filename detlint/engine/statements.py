"""Running statements, and joining the branches of `if`."""

from collections.abc import Callable
from typing import Final

from detlint.domain import trail
from detlint.domain import values as v
from detlint.domain.labels import union
from detlint.domain.values import join, labelled
from detlint.engine import (
    assignment,
    conditions,
    exceptions,
    loops,
    managers,
    narrowing,
    searches,
)
from detlint.heap import places, switches
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.machine.environments import Environment, merge
from detlint.machine.frame import Frame
from detlint.semantics import effects, guards, outputs, seeding


def _expression(frame: Frame, node: Node) -> None:
    if node[2][0] == n.IMPORT:
        seeding.run_import(frame, node[2])
    elif not frame.check_call(node[2]):
        frame.discarded = node[2]
        frame.evaluate(node[2])


def _return(frame: Frame, node: Node) -> None:
    value = v.NONE_VALUE
    if node[2] is not None:
        value = frame.evaluate(node[2])
        if frame.unordered:
            value = labelled(value, effects.item_labels(frame, node[2]))
            value = labelled(value, effects.cut_short(frame, node[2]))
            value = searches.with_route(frame, value, node[2])
    value = labelled(value, frame.condition)
    if value.tainted:
        where = node[2] or node
        value = frame.trail.step_all(value, where[1], trail.RETURNED)
        outputs.expose(frame, value, where, "is returned by")
    frame.returned.add(node[2] and places.handed_back(frame, node[2], value))
    frame.result = join(frame.result, value)
    if len(frame.result.refs) > 1 and frame.result.offers & v.CALLEE:
        frame.touched_unstable = True  # a factory, whose caller may know which it makes
    leave(frame)


def leave(frame: Frame) -> None:
    frame.exit_env = merge(frame.exit_env, frame.env)
    frame.dead = True


def _if(frame: Frame, node: Node) -> None:
    outer_condition, outer_guards = frame.condition, len(frame.guards)
    after: Environment | None = None
    skips_rest_of_pass = False
    frame.branches += 1
    sources = frame.sources
    for test, body in node[2]:
        tested = conditions.evaluate_test(frame, test)
        known = conditions.truth(frame, tested)
        if known is False or (tested.constant == 0 and conditions.is_switched_off(frame, test)):
            continue
        if tested.labels:
            frame.condition = union(frame.condition, conditions.choice(tested))
        otherwise = frame.env
        frame.env = otherwise.copy()
        narrowing.narrow(frame, test, True)
        earlier = len(frame.guards)
        guards.assume(frame, test)
        frame.execute(body)
        del frame.guards[earlier:]
        guards.assume_otherwise(frame, test)
        if not frame.dead:
            after = frame.env if after is None else merge(after, frame.env)
        skips_rest_of_pass |= bool(body) and body[-1][0] in (n.CONTINUE, n.BREAK)
        frame.env, frame.dead = otherwise, bool(known)
        if known:
            break
        narrowing.narrow(frame, test, False)
    else:
        frame.execute(node[3])
    frame.branches -= 1
    for test, _ in node[2] if frame.generic else ():
        switches.note_test(frame, test, node, frame.sources > sources)
    del frame.guards[outer_guards:]
    if frame.unordered:
        guards.assume_rest_of_pass(frame, node)
    if after is not None:
        frame.env = after if frame.dead else merge(after, frame.env)
        frame.dead = False
    if not skips_rest_of_pass:
        frame.condition = outer_condition


def _assert(frame: Frame, node: Node) -> None:
    frame.check_assertion(node[2])
    if node[3] is not None and node[3][0] != n.CONSTANT:
        env, frame.env = frame.env, frame.env.copy()
        frame.evaluate(node[3])  # so that what it calls counts as called
        frame.env = env
    narrowing.narrow(frame, node[2], True)


HANDLERS: Final[dict[int, Callable[[Frame, Node], None]]] = {
    n.EXPRESSION: _expression,
    n.ASSIGN: assignment.run_assign,
    n.AUGMENT: assignment.run_augment,
    n.RETURN: _return,
    n.IF: _if,
    n.FOR: loops.run_for,
    n.WHILE: loops.run_while,
    n.WITH: managers.run_with,
    n.TRY: exceptions.run_try,
    n.RAISE: exceptions.run_raise,
    n.ASSERT: _assert,
    n.DELETE: assignment.run_delete,
    n.BREAK: loops.run_break,
    n.CONTINUE: loops.run_continue,
}
