"""A route's doubts and level, from what the analysis knows of its steps and its sink."""

from typing import Final

from detlint.domain import summary as sinks
from detlint.domain.labels import ORDER_CODES
from detlint.domain.trail import Route
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY
from detlint.ir.walk import walk
from detlint.judge import orders, purpose
from detlint.judge.syntax import Syntax
from detlint.rules import doubts as d

_ENVIRONMENT: Final = ("environ", "getenv")
_AT_SINK: Final = {
    sinks.PUBLIC_RESULT: 0,
    sinks.PUBLIC_TEXT: 0,
    sinks.RESULT: d.CALLER_UNSEEN,
    sinks.ARGUMENT: d.CALLER_UNSEEN,
    sinks.EXPORT: d.CALLER_UNSEEN,
    sinks.DEMONSTRATION: d.DEBUG_OUTPUT,
    sinks.REPR: d.DEBUG_OUTPUT,
    sinks.UNKNOWN_CODE: d.ENDS_IN_UNKNOWN,
    sinks.UNKNOWN_STREAM: d.CALLER_UNSEEN,
    sinks.TEMPLATE: d.TEMPLATE_UNREAD,
    sinks.UNREAD: d.NO_READER,
    sinks.MANY_READERS: d.WIDELY_READ,
    sinks.CUT_OFF: d.NOT_FOLLOWED,
}
# Read by people, or by who knows whom. Whatever else is an output holds data.
_FOR_PEOPLE: Final = ("stdout", "stderr", "logging", "exceptions", sinks.HELP, *_AT_SINK)
# Most damaging first. The user's own outputs come before all of these.
_DAMAGE: Final = (
    "files", sinks.FILE_NAME, sinks.DOCUMENT, "network", "stdout", sinks.HELP, "exit",
    "stderr", "logging", "exceptions", sinks.UNKNOWN_STREAM, sinks.TEMPLATE, sinks.PUBLIC_TEXT,
    sinks.PUBLIC_RESULT, sinks.RESULT, sinks.EXPORT, sinks.ARGUMENT, sinks.UNKNOWN_CODE,
    sinks.REPR, sinks.UNREAD, sinks.DEMONSTRATION, sinks.MANY_READERS, sinks.CUT_OFF,
)  # fmt: skip


def weighed(route: Route, syntax: Syntax) -> Route:
    """With the doubts that the code along it raises. A script's output should simply repeat."""
    label = route.label
    if not label.doubts & d.OFFERED or route.sink.evidence == sinks.ASSERTION:
        return route
    if d.weight_of(doubts_of(route)) >= d.LOW_WEIGHT:
        return route
    if route.sink.kind == "stdout" and _is_behind_a_switch(route, syntax):
        label = label.doubted(d.DEBUG_OUTPUT)
    doubts_on = orders.doubts_on if label.code in ORDER_CODES else purpose.doubts_on
    return route._replace(label=label.doubted(doubts_on(route, syntax)))


def _is_behind_a_switch(route: Route, syntax: Syntax) -> bool:
    """A function prints it only if a global or a variable of the environment is set."""
    site = route.sink.site
    if site[0].endswith(MODULE_BODY):
        return False
    branchings = [node for node in syntax.around(site) if node[0] == n.IF and not node[3]]
    return any(
        test[0] == n.GLOBAL or any(each[-1] in _ENVIRONMENT for each in walk(test))
        for node in branchings
        for test, _ in node[2][:1]
        if len(node[2]) == 1 and test[0] != n.UNARY
    )


def doubts_of(route: Route) -> int:
    label, sink = route.label, route.sink
    doubts = label.doubts | _AT_SINK.get(sink.kind, 0)
    if label.code == "DET103" and sink.kind in (
        sinks.UNKNOWN_CODE,
        sinks.UNREAD,
        sinks.MANY_READERS,
    ):
        doubts |= d.JOBS
    if sink.kind == sinks.MANY_READERS and _guesses_only_the_store(route):
        doubts &= ~d.ATTRIBUTE_BY_NAME  # it is left in that attribute, whatever the class
    if sink.kind == sinks.UNKNOWN_CODE and doubts & d.AS_DATA:
        doubts = doubts & ~d.ENDS_IN_UNKNOWN | d.CALLER_UNSEEN  # nothing can reorder a digest
    if sink.kind == "network" and sink.evidence == sinks.ESCAPE:
        doubts |= d.CALLER_UNSEEN
    if sink.kind == "exit" and doubts & d.IN_AN_ERROR:
        return doubts  # a status that is read from the error, whose text is what varies
    if sink.kind not in (*_FOR_PEOPLE, sinks.FILE_NAME):
        doubts &= ~d.PASSING_NAME
    return doubts if sink.kind in _FOR_PEOPLE else doubts | d.AS_DATA


def _guesses_only_the_store(route: Route) -> bool:
    guesses = [step for step in route.steps if step.guess & d.ATTRIBUTE_BY_NAME]
    return len(guesses) == 1 and guesses[0].site == route.sink.site


def level_of(doubts: int) -> str:
    weight = d.weight_of(doubts)
    return "low" if weight >= d.LOW_WEIGHT else "medium" if weight else "high"


def rank(route: Route) -> tuple[object, ...]:
    """The surest level first; then a traced route, the most damaging sink, the shortest way."""
    doubts, kind = doubts_of(route), route.sink.kind
    weight = d.weight_of(doubts)
    return (
        min(weight, 1) + (weight >= d.LOW_WEIGHT),
        kind == sinks.CUT_OFF,
        d.weight_of(doubts & d.GUESSES),
        _DAMAGE.index(kind) if kind in _DAMAGE else -1,
        weight,
        not route.label.doubts & d.AS_DATA,
        len(route.steps),
        route,
    )
