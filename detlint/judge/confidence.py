"""A route's doubts and level, from what the analysis knows of its steps and its sink."""

from typing import Final

from detlint.domain import summary as sinks
from detlint.domain.labels import ORDER_CODES
from detlint.domain.trail import Route
from detlint.judge import asides, orders, purpose, state
from detlint.judge.syntax import Syntax
from detlint.rules import doubts as d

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
# Not a prompt, a definition or an output of the user's own, which are known to have to repeat.
_ORDINARY: Final = (
    "stdout", "stderr", "logging", "exceptions", "exit", "files", "network", sinks.FILE_NAME,
    sinks.DOCUMENT, sinks.HELP,
)  # fmt: skip
_OUT_OF_SIGHT: Final = (sinks.UNKNOWN_CODE, sinks.UNREAD, sinks.MANY_READERS)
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
    if orders.is_a_list_cut_off(route, syntax):
        return route._replace(label=label.doubted(d.LIST_NOT_FOLLOWED))
    has_to_repeat = route.sink.evidence == sinks.OUTPUT and route.sink.kind not in _ORDINARY
    if has_to_repeat or d.weight_of(doubts_of(route)) >= d.LOW_WEIGHT:
        return route
    doubts_on = orders.doubts_on if label.code in ORDER_CODES else purpose.doubts_on
    doubts = asides.doubts_on(route, syntax) | state.doubts_on(route, syntax)
    doubts |= doubts_on(route, syntax)
    return route._replace(label=label.doubted(doubts))


def doubts_of(route: Route) -> int:
    doubts, kind = route.label.doubts | _of_the_way_out(route), route.sink.kind
    if kind == sinks.MANY_READERS and _guesses_only_the_store(route):
        doubts &= ~d.ATTRIBUTE_BY_NAME  # it is left in that attribute, whatever the class
    # An exit status may be read from an error, whose text is what varies.
    if kind in _FOR_PEOPLE or (kind == "exit" and doubts & d.IN_AN_ERROR):
        return doubts
    return (doubts if kind == sinks.FILE_NAME else doubts & ~d.PASSING_NAME) | d.AS_DATA


def _of_the_way_out(route: Route) -> int:
    label, sink = route.label, route.sink
    jobs = d.JOBS * (label.code == "DET103" and sink.kind in _OUT_OF_SIGHT)
    is_digest = sink.kind == sinks.UNKNOWN_CODE and label.doubts & d.AS_DATA  # nothing reorders it
    if is_digest or (sink.kind == "network" and sink.evidence == sinks.ESCAPE):
        return jobs | d.CALLER_UNSEEN
    if label.doubts & d.LIST_NOT_FOLLOWED:
        return 0
    return jobs | _AT_SINK.get(sink.kind, 0)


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
