"""Whether a package that asks for a clock, a draw or an id means its output to vary.

Nobody chooses a set's order, but these are asked for by name. So they are taken to be meant, unless
they are rare in the package and go where a slip would.
"""

from itertools import pairwise
from typing import Final

from detlint.domain import labels
from detlint.domain import summary as sinks
from detlint.domain.labels import Label
from detlint.domain.trail import Route
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import assigned_pairs, contains
from detlint.judge.placing import functions_on
from detlint.judge.syntax import Syntax
from detlint.rules import doubts as d

_FEW_FUNCTIONS: Final = 2
_NEAR_A_FILE: Final = 3  # one reads the clock, one words the text and one writes it


def is_asked_for(label: Label) -> bool:
    if label.code == "DET205":
        return not label.detail  # `id()`, and not a default repr
    is_unasked = label.detail in (labels.IGNORED_SEED, labels.STAMPED, labels.UNPINNABLE)
    return label.code in ("DET201", "DET202", "DET203") and not is_unasked


def doubts_on(route: Route, syntax: Syntax) -> int:
    label, kind = route.label, route.sink.kind
    if route.sink.evidence != sinks.OUTPUT and kind != "network":
        return 0
    if label.detail == labels.DEFAULT_REPR:
        return d.STRAY_REPR * (kind != "files" or functions_on(route) > _FEW_FUNCTIONS)
    if not is_asked_for(label):
        return 0
    if _is_fallback(syntax.around(label.place)):
        return d.A_DEFAULT
    is_a_duration = label.doubts & d.ELAPSED_TIME
    if is_a_duration or label.level == labels.SCRATCH or label.detail == labels.SECRET:
        return d.ON_PURPOSE
    is_near = kind == "files" and functions_on(route) <= _NEAR_A_FILE
    if label.doubts & d.A_HABIT:
        is_slip = is_near and label.doubts & d.PINNED_ELSEWHERE and not label.doubts & d.AS_DATA
    else:
        is_direct = functions_on(route) <= _FEW_FUNCTIONS and kind != sinks.FILE_NAME
        is_slip = is_near or is_direct or label.detail.startswith(labels.UNSEEDED)
    return d.MAY_BE_MEANT if is_slip else d.ON_PURPOSE


def _is_fallback(around: list[Node]) -> bool:
    """`given or now()`, `given if given else now()` or `if given is None: given = now()`."""
    for inner, node in pairwise(around):
        if node[0] == n.BOOLEAN and node[2] == "or" and inner is not node[3][0]:
            return True
        if node[0] == n.CONDITIONAL and inner is not node[2]:
            given = node[4] if inner is node[3] else node[3]
            if given[0] != n.CONSTANT and contains(node[2], given):
                return True
        if node[0] == n.IF and inner[0] == n.ASSIGN and inner[3]:
            tests = tuple([test for test, branch in node[2] if inner in branch])
            pairs = assigned_pairs(inner)
            if any(contains(made, around[0]) and contains(tests, given) for given, made in pairs):
                return True
    return False
