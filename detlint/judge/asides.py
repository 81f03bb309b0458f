"""What a package prints beside its work: notes for debugging, and word of how that work goes."""

from itertools import pairwise, takewhile
from typing import Final

from detlint.domain import summary as sinks
from detlint.domain import trail
from detlint.domain.trail import Route
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, walk
from detlint.judge.syntax import Syntax
from detlint.rules import doubts as d

_PRINTED: Final = ("stdout", sinks.UNKNOWN_STREAM)
_ENVIRONMENT: Final = ("environ", "getenv")


def doubts_on(route: Route, syntax: Syntax) -> int:
    kinds, sink = [step.kind for step in route.steps], route.sink
    is_in_turn = kinds[-1:] == [trail.REPEATED]  # nothing that is written varies, but only when
    if sink.kind in _PRINTED and not sink.site[0].endswith(MODULE_BODY):
        is_in_a_callee = is_in_turn and route.steps[-1].site[0] != sink.site[0]
        if any(_is_a_switch(test, is_in_a_callee) for test in _gates(syntax.around(sink.site))):
            return d.DEBUG_OUTPUT
    if not is_in_turn:
        later = kinds[kinds.index(trail.REPEATED) :] if trail.REPEATED in kinds else []
        return d.SIDE_EFFECT * (trail.READ in later or trail.STORED in later)
    if route.label.code == "DET103":
        return d.AS_THEY_FINISH
    site = route.steps[-1].site
    around = syntax.around(site)
    if sink.kind in _PRINTED and site[0] != sink.site[0] and _is_for_its_result(around):
        return d.SIDE_EFFECT
    is_aside = _is_about_a_skipped_item(around) or (
        around[0][0] == n.CALL and _is_left_over(around)
    )
    return d.PROGRESS * (sink.kind == "stdout" and is_aside)


def _gates(around: list[Node]) -> list[Node]:
    """The tests of the plain `if`s round a node, without which nothing happens in its place."""
    return [
        node[2][0][0] for node in around if node[0] == n.IF and len(node[2]) == 1 and not node[3]
    ]


def _is_a_switch(test: Node, is_in_a_callee: bool) -> bool:
    """A global, or the environment. An attribute may be an option, except in a callee."""
    if test[0] == n.GLOBAL or (test[0] == n.ATTRIBUTE and is_in_a_callee):
        return True
    return test[0] != n.UNARY and any(each[-1] in _ENVIRONMENT for each in walk(test))


def _is_for_its_result(around: list[Node]) -> bool:
    is_dropped = around[1][0] in (n.EXPRESSION, n.AWAIT, n.COMPREHENSION, n.OPAQUE)
    return around[0][0] == n.CALL and not is_dropped


def _is_left_over(around: list[Node]) -> bool:
    """The loop sorts items into kinds, and its last `else` only says that one fits none."""
    statement, chain, loop = [*around, around[-1], around[-1]][1:4]
    is_last = chain[0] == n.IF and len(chain[2]) > 1 and chain[3] == (statement,)
    if not (is_last and loop[0] == n.FOR and loop[4][-1] is chain):
        return False
    return all(callee_name(e) != callee_name(around[0]) for e in walk(chain[2]) if e[0] == n.CALL)


def _is_about_a_skipped_item(around: list[Node]) -> bool:
    """`if unfit(item): print(...); continue`."""
    inside_loop = takewhile(lambda node: node[0] not in (n.FOR, n.WHILE), around)
    return any(
        inner in branch and branch[-1][0] == n.CONTINUE
        for inner, node in pairwise(inside_loop)
        if node[0] == n.IF
        for _, branch in node[2]
    )
