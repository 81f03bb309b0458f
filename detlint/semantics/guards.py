"""The tests that hold round a statement, in one form however they were spelt."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from detlint.ir import nodes as n
from detlint.ir.nodes import Body, Node
from detlint.machine.frame import Frame
from detlint.semantics import helpers
from detlint.semantics.emptiness import is_single_display

_PAIRS: Final = {"==": "!=", "is": "is not", "in": "not in", "<": ">=", ">": "<="}
_OPPOSITES: Final = _PAIRS | {second: first for first, second in _PAIRS.items()}


def assume(frame: Frame, test: Node, holds: bool = True) -> None:
    """What the test means only matters, and is only worked out, in an unordered loop."""
    if holds:
        frame.guards.append(test)
    if frame.unordered:
        frame.guards += [each for each in facts(frame, test, holds) if each != test]


def assume_otherwise(frame: Frame, test: Node) -> None:
    """In an `else`. That a key is new says little there, as the `if` deals with the others."""
    if frame.unordered:
        found = facts(frame, test, False)
        frame.guards += [each for each in found if not compares(each, ("not in",))]


def assume_rest_of_pass(frame: Frame, branching: Node) -> None:
    """After `if test: continue`, until the loop takes the guards back."""
    skipping = n.RETURN if frame.loops and frame.loops[-1].is_a_call else n.CONTINUE
    for test, body in branching[2]:
        if not body or body[-1][0] != skipping:
            return
        if len(body) == 1:
            assume(frame, test, holds=False)
        else:
            assume_otherwise(frame, test)


def facts(frame: Frame, test: Node, holds: bool = True) -> list[Node]:
    return _conjuncts(positive(helpers.written_out(frame, test), holds))


def compares(test: Node, symbols: tuple[str, ...]) -> bool:
    return bool(test[0] == n.COMPARE and len(test[3]) == 1 and test[3][0][0] in symbols)


def positive(test: Node, holds: bool) -> Node:
    """With `not` moved into the comparisons."""
    if test[0] == n.UNARY and test[2] == "not":
        return positive(test[3], not holds)
    if test[0] == n.NAMED:
        return positive(test[3], holds)
    if test[0] == n.BOOLEAN:
        symbol = "and" if (test[2] == "and") == holds else "or"
        return (n.BOOLEAN, test[1], symbol, tuple([positive(each, holds) for each in test[3]]))
    if test[0] == n.CONDITIONAL and test[3][0] == test[4][0] == n.CONSTANT:
        return positive(test[2], holds == bool(test[3][2]))
    if compares(test, ("in", "not in")) and is_single_display(among := test[3][0][1]):
        test = (*test[:3], (("==" if test[3][0][0] == "in" else "!=", among[2][0]),))
    if holds:
        return test
    if compares(test, tuple(_OPPOSITES)):
        return (*test[:3], ((_OPPOSITES[test[3][0][0]], test[3][0][1]),))
    return (n.UNARY, test[1], "not", test)


def _conjuncts(test: Node) -> list[Node]:
    if test[0] == n.BOOLEAN and test[2] == "and":
        return [part for each in test[3] for part in _conjuncts(each)]
    return [test]


@contextmanager
def of_callee(frame: Frame, call: Node) -> Iterator[None]:
    """The tests without which the function that is called does nothing."""
    known = len(frame.guards)
    is_wanted = frame.unordered and call[0] == n.CALL
    if callee := helpers.callee_of(frame, call, frame.identifier) if is_wanted else None:
        identifier, function, arguments = callee
        for test, holds in _gates(function.body):
            meant = helpers.written_out(frame, test, identifier)
            if given := helpers.in_caller(meant, function, _meant(frame, arguments)):
                frame.guards += [
                    each
                    for each in _conjuncts(positive(given, holds))
                    if compares(each, ("==", "is"))
                ]
    yield
    del frame.guards[known:]


def _meant(frame: Frame, arguments: dict[str, Node]) -> dict[str, Node]:
    return {name: helpers.written_out(frame, node) for name, node in arguments.items()}


def _gates(body: Body) -> Iterator[tuple[Node, bool]]:
    for position, statement in enumerate(body):
        if statement[0] == n.ASSIGN and statement[2][0][0] == n.LOCAL:
            continue
        if statement[0] != n.IF or len(statement[2]) != 1 or statement[3]:
            return
        test, branch = statement[2][0]
        if _only_leaves(branch):
            yield test, False
            continue
        if position == len(body) - 1 or _only_leaves(body[position + 1 :]):
            yield test, True
            yield from _gates(branch)
        return


def _only_leaves(body: Body) -> bool:
    is_return = len(body) == 1 and body[0][0] == n.RETURN
    return is_return and (body[0][2] is None or body[0][2][0] <= n.GLOBAL)
