"""Whether the outputs that a notebook was saved with bear a route out."""

from detlint.domain.labels import ORDER_CODES, Site
from detlint.domain.trail import Route
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY, SHOWED_INTS, SHOWED_NOTHING, is_notebook, path_of
from detlint.judge.syntax import Syntax
from detlint.rules.doubts import NOT_IN_SAVED_OUTPUT


def doubts_on(route: Route, syntax: Syntax) -> int:
    label, (function, _) = route.label, route.sink.site
    is_in_a_cell = function.endswith(MODULE_BODY) and is_notebook(path_of(function))
    if route.sink.kind != "stdout" or not is_in_a_cell:
        return 0
    shown = _shown_by(route, syntax)
    if shown == SHOWED_INTS and label.code in ORDER_CODES:
        # They are the set's own items, or an answer that a function works out by way of it. An
        # earlier cell may instead have numbered the items, and then the numbers vary.
        is_own = label.place[0] != function or _statement(syntax, label.place) == _statement(
            syntax, route.sink.site
        )
        return NOT_IN_SAVED_OUTPUT * is_own
    return NOT_IN_SAVED_OUTPUT * (shown == SHOWED_NOTHING)


def _statement(syntax: Syntax, site: Site) -> int:
    """The outermost one."""
    return int(next((each[1] for each in syntax.around(site)[::-1] if each[1] >= 0), -1))


def _shown_by(route: Route, syntax: Syntax) -> str:
    statement = _statement(syntax, route.sink.site)
    for last in syntax.body(route.sink.site)[-2:]:
        if last[0] == n.EXPRESSION and last[2][0] == n.TUPLE:
            listed = [each[2] for each in last[2][2] if each[0] == n.CONSTANT]
            if statement in listed[1:]:
                return str(listed[0])
    return ""
