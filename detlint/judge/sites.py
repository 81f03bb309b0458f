"""What is worth telling of a Django site, whose product is its pages, mails and migrations.

Nothing outside calls a site's functions but Django, so a result or an argument that detlint loses
sight of is not some other programmer's input, as a library's would be.
"""

from typing import Final

from detlint.domain import labels, trail
from detlint.domain import summary as sinks
from detlint.domain.trail import Route
from detlint.ir import nodes as n
from detlint.ir.walk import callee_name, shape, walk
from detlint.judge.syntax import Syntax
from detlint.rules import doubts as d

_RESULTS: Final = (sinks.RESULT, sinks.PUBLIC_RESULT, sinks.PUBLIC_TEXT)
_OUT_OF_SIGHT: Final = (
    *_RESULTS, sinks.ARGUMENT, sinks.EXPORT, sinks.UNKNOWN_CODE, sinks.UNREAD, sinks.MANY_READERS,
    sinks.CUT_OFF,
)  # fmt: skip
_UNSURE: Final = d.THROUGH_UNKNOWN | d.CALL_BY_NAME | d.ATTRIBUTE_BY_NAME
_CONSOLE: Final = ("stdout", sinks.UNKNOWN_STREAM)


def doubts_on(route: Route, syntax: Syntax) -> int:
    label, kind = route.label, route.sink.kind
    # Once it is serialised or digested, it is a key for other code or a document for a pipe.
    is_data = label.doubts & d.AS_DATA and kind in (sinks.UNKNOWN_CODE, *_CONSOLE)
    if label.code not in labels.ORDER_CODES or is_data:
        return 0
    if kind in _CONSOLE and (label.code != "DET101" or label.doubts & _UNSURE):
        return d.OFF_THE_PAGE
    if kind in _CONSOLE:
        return d.PROGRESS * _prints_beside_its_work(route, syntax)
    if kind == sinks.TEMPLATE and _is_ordered_by_the_call(route, syntax):
        return d.OFF_THE_PAGE  # it is still a set, which a page mostly tests for members
    if kind in _RESULTS and label.code == "DET101" and _is_joined(route, syntax):
        return 0  # a text, which a template's filter or the admin shows
    return d.OFF_THE_PAGE * (kind in _OUT_OF_SIGHT)


def doubts_on_a_chore(route: Route) -> int:
    """A script that looks after a site talks to its operator. The files that it writes count."""
    is_kept = route.label.doubts & (d.AS_DATA | d.RENDERED)
    return d.OFF_THE_PAGE * (route.sink.kind in (*_CONSOLE, *_OUT_OF_SIGHT) and not is_kept)


def _is_ordered_by_the_call(route: Route, syntax: Syntax) -> bool:
    place = route.label.place
    return (
        route.label.code == "DET101" and (place[0], syntax.around(place)[1][1]) == route.sink.site
    )


def _is_joined(route: Route, syntax: Syntax) -> bool:
    holder = syntax.around(route.label.place)[1]
    return holder[0] == n.CALL and callee_name(holder) == "join"


def _prints_beside_its_work(route: Route, syntax: Syntax) -> bool:
    """The order is that of a loop round the call, which also calls something else for effect."""
    call, *holders = syntax.around(route.sink.site)
    loops = [each for each in holders if each[0] == n.FOR] * (call[0] == n.CALL)
    sites = [route.label.place, *[e.site for e in route.steps if e.kind == trail.LOOPED]]
    loops = [each for each in loops if (route.sink.site[0], each[3][1]) in sites]
    statements = [e[2] for loop in loops[:1] for e in walk(loop[4]) if e[0] == n.EXPRESSION]
    return any(each[0] == n.CALL and shape(each[2]) != shape(call[2]) for each in statements)
